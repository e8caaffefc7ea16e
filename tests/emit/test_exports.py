"""Exported functions work from C and C++, and refuse wrong arguments by name."""

import unittest

from building import BuildCase
from support import INCLUDE

LIBRARY = """
function scale!(Out::Matrix{Float64}, In::Matrix{Float64}, factor::Float64)
    Same = Out
    for i in 1:length(In)
        Same[i] = factor * In[i]
    end
    return Out[1, 1], length(In)
end
function squares(n::Int)
    A = zeros(Int, n)
    for i in 1:n
        A[i] = i * i
    end
    return A
end
greet(name::String) = println("hello, ", name)
"""

CALLER = r"""
#include "program.h"
#include <stdio.h>

static void show(stc_context *ctx, stc_status status) {
    const char *at = stc_context_error(ctx);
    for (; status != STC_OK && *at != '\n'; at++)
        putchar(*at);
    puts(status == STC_OK ? "fine" : "");
}

int main(void) {
    stc_context *ctx;
    stc_context_create(&ctx);
    double in[6] = {1, 2, 3, 4, 5, 6}, out[6] = {0}, corner;
    int64_t count, extents[] = {2, 3}, by_rows[] = {3, 1};
    stc_array In = stc_array_wrap_strided(in, STC_F64, 2, extents, by_rows), result;
    stc_array Out = stc_array_wrap(out, STC_F64, 2, extents), Locked = Out;
    stc_array Narrow = stc_array_wrap(in, STC_F32, 2, extents);
    stc_array Flat = stc_array_wrap(in, STC_F64, 1, extents);
    In.flags = Locked.flags = STC_READ_ONLY;
    show(ctx, program_scale(ctx, &Locked, &In, 1, &corner, &count));
    show(ctx, program_scale(ctx, &Out, &Narrow, 1, &corner, &count));
    show(ctx, program_scale(ctx, &Out, &Flat, 1, &corner, &count));
    show(ctx, program_scale(ctx, &Out, NULL, 1, &corner, &count));
    show(ctx, program_scale(ctx, &Out, &In, 1, &corner, NULL));
    show(ctx, program_greet(ctx, NULL));
    printf("%g\n", out[0]);
    show(ctx, program_scale(ctx, &Out, &In, 10, &corner, &count));
    printf("%g %g %g %d\n", corner, out[1], out[2], (int)count);
    program_squares(ctx, 4, &result);
    printf("%d %d\n", (int)result.extent[0], (int)((int64_t *)result.data)[3]);
    stc_array_release(&result);
    fflush(stdout);
    program_greet(ctx, "%s");
    stc_context_destroy(ctx);
    return 0;
}
"""


class Exports(BuildCase):
    def test_calls_from_c(self):
        self.emit_source(LIBRARY)
        self.build("program.c", self.write("caller.c", CALLER))
        lines = self.call("./program").stdout.splitlines()
        blamed = ["`Out`.*read-only", "`In`.*Float32", "`In`.*rank 1", "`In`", "result", "`name`"]
        for line, pattern in zip(lines, blamed, strict=False):
            self.assertRegex(line, r"^program.stc:\d+:\d+: error: .*" + pattern)
        self.assertEqual(lines[len(blamed) :], ["0", "fine", "10 40 20 6", "4 16", "hello, %s"])

    def test_header_suits_cxx(self):
        self.emit_source(LIBRARY + "pick(new::Bool, class::Int, this::Int) = new ? class : this\n")
        flags = ["-xc++", "-Wall", "-Wextra", "-Werror", "-fsyntax-only", f"-I{INCLUDE}"]
        self.call("clang", *flags, self.write("caller.c", CALLER))

    def test_same_bytes_each_time(self):
        self.assertEqual(self.emit_source(LIBRARY), self.emit_source(LIBRARY))


if __name__ == "__main__":
    unittest.main()

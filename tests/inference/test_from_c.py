"""Calls kernels with inferred types from C."""

import os
import unittest

import exporting
import support

KERNELS = """
@parallel_indices (i, j) function gather!(A, V, from, wet, n, p)
    if i <= n && wet[i, j]
        A[i, j] = V[1][from[i], j] * p.scale + V[2][j]
    end
    return
end

@parallel_indices (i, j) function mirror!(A)
    A[1, j] = A[2, j]
    return
end

@parallel_indices (i) function second!(A, C)
    A[i] = C[i][2]
    return
end

@parallel_indices (i) function total!(A, C)
    A[i] = sum(@index(C[k, i]) for k in cellaxes(C))
    return
end
"""

MAIN = r"""
#include "k.h"

#include <stdio.h>

static double a[2][3], u[2][3] = {{1, 2, 3}, {4, 5, 6}}, v[2] = {100, 200};

static void show(stc_context *ctx, stc_status status) {
    if (status != STC_OK)
        puts(stc_context_error(ctx));
    for (int k = 0; status == STC_OK && k < 6; k++)
        printf("%g%c", a[k / 3][k % 3], k < 5 ? ' ' : '\n');
}

int main(void) {
    int64_t from[3] = {3, 1, 2}, grid[] = {3, 2};
    bool wet[2][3] = {{true, true, true}, {false, true, true}};
    stc_array A = stc_array_wrap(a, STC_F64, 2, grid), U = stc_array_wrap(u, STC_F64, 2, grid);
    stc_array V = stc_array_wrap(v, STC_F64, 1, grid + 1);
    stc_array From = stc_array_wrap(from, STC_I64, 1, grid);
    stc_array Wet = stc_array_wrap(wet, STC_BOOL, 2, grid);
    stc_array Row = stc_array_wrap(a, STC_F64, 1, grid);
    stc_array Triples = stc_array_wrap(u, STC_F64, 2, (int64_t[]){2, 3});
    stc_context *ctx;
    if (stc_context_create(&ctx) != STC_OK)
        return 1;
    show(ctx, k_gather(ctx, &A, &U, &V, &From, &Wet, 2, 0.5));
    show(ctx, k_mirror(ctx, &A));
    show(ctx, k_second(ctx, &Row, &U));
    show(ctx, k_total(ctx, &Row, &U));
    stc_array Pair = stc_array_wrap(a, STC_F64, 1, grid + 1);
    show(ctx, k_total(ctx, &Pair, &Triples));
    show(ctx, k_second(ctx, &Row, &Triples));
    stc_context_destroy(ctx);
    return 0;
}
"""


class FromC(exporting.Case):
    def test_inferred_kernels_compute(self):
        self.export(KERNELS)
        self.write("main.c", MAIN)
        self.call(
            os.environ.get("STENCILC_CC", "cc"),
            *support.STRICT_C,
            *support.sanitizer_flags(),
            "-fopenmp",
            f"-I{support.INCLUDE}",
            "main.c",
            "k.c",
            support.BUILD / "runtime" / "libstencilc.a",
            "-lm",
        )
        lines = self.call("./a.out").stdout.splitlines()
        self.assertEqual(
            lines[:3], ["101.5 100.5 0 0 202 0", "100.5 100.5 0 202 202 0", "4 5 6 202 202 0"]
        )
        self.assertEqual(lines[3:5], ["5 7 9 202 202 0", "9 12 9 202 202 0"])
        self.assertIn("must hold the 2 components", lines[5])


if __name__ == "__main__":
    unittest.main()

"""Past each limit comes a clear error, in bounded memory. Large programs below them compile."""

import resource
import unittest

from support import IS_SANITIZED, Case

PREAMBLE = """
using ParallelStencil, ParallelStencil.FiniteDifferences3D
@init_parallel_stencil(Threads, Float64, 3)
"""

BEYOND = {
    "nest": "x = " + "(1 + " * 5000 + "1" + ")" * 5000,
    "nests in itself": "macro m(x) :(1 + @m($x)) end\nx = @m 1",
    "calls of `grow` nest": "grow(x) = grow(Val(typeof(x)))\ngrow(1)",
    "includes? itself": 'include("program.stc")',
    "parts": "double(x) = (x, x)\nx = " + "double(" * 40 + "1" + ")" * 40,
    "never returns": "function f(x)\n    return f(x + 1) + 1\nend\nprintln(f(1))",
    "to compile": "macro m()\nx = :a\nfor i in 1:99\nx = :($x + $x)\nend\nx\nend\n@m",
}


def many_kernels(count):
    kernel = "@parallel function k{0}!(B, A, c)\n@inn(B) = {0}c*@d2_xi(A) + @av(A)\nend\n"
    launches = "".join(f"    @parallel k{n}!(B, A, 0.5)\n" for n in range(count))
    main = f"function main()\n    A, B = @ones(9, 9, 9), @zeros(9, 9, 9)\n{launches}end\nmain()\n"
    return PREAMBLE + "".join(kernel.format(n) for n in range(count)) + main


class Limits(Case):
    def tearDown(self):
        if not IS_SANITIZED:  # whose shadow memory is not ours
            kilobytes = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
            self.assertLess(kilobytes, 2 << 20)

    def test_each_limit_is_named(self):
        for message, text in BEYOND.items():
            with self.subTest(message):
                self.write("program.stc", text)
                result = self.stencilc("check", "program.stc", status=1)
                self.assertRegex(result.stderr, rf"^program.stc:\d+:\d+: error: .*{message}")

    def test_many_kernels_compile(self):
        count = 200 if IS_SANITIZED else 2000
        self.emit_source(many_kernels(count))
        self.assertIn(f"program_k{count - 1}_in(", self.read("program.h"))

    def test_a_long_chain_of_on_the_fly_arrays_compiles(self):
        step = "@all(q{1}) = @d2_xi(q{0}) + @d2_yi(q{0}) + @d2_zi(q{0})\n"
        chain = "".join(step.format(k, k + 1) for k in range(8))
        kernel = f"@parallel function deep!(B, q0)\n{chain}@all(B) = @all(q8)\nend\n"
        self.write("program.stc", PREAMBLE + kernel)
        ir = self.stencilc("program.stc", "--emit=ir").stdout
        self.assertEqual(ir.count("= load"), 833)  # the points within 8 steps of one

    def test_deep_code_within_the_limits_runs(self):
        branches = "".join(f"    elseif n == {k}\n        return {k * k}\n" for k in range(1, 200))
        choice = f"function square(n)\nif n == 0\nreturn 0\n{branches}end\nreturn -1\nend\n"
        chain = "".join(f"f{k}(x) = f{k + 1}(x) + 1\n" for k in range(150)) + "f150(x) = x\n"
        loops = "".join(f"for i{k} in 1:n\n" for k in range(12)) + "s += 0.5\n" + "end\n" * 12
        total = f"function total(n)\ns = 0\n{loops}return s\nend\n"
        calls = 'for n in 12:12\nprintln(square(n), " ", f0(n), " ", total(n - 10))\nend'
        self.assertEqual(self.run_source(choice + chain + total + calls).stdout, "144 162 2048.0\n")


if __name__ == "__main__":
    unittest.main()

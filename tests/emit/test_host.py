"""Emitted host code has no undefined behaviour, and its errors say where and what."""

import unittest

from building import BuildCase

# Keeps the compiler from folding what a test wants computed.
ZERO = "zero_at_run_time = length(ARGS)\n"


class Arithmetic(BuildCase):
    def test_integers_wrap(self):
        result = self.run_built(
            ZERO
            + """
function f(zero)
    most, least = typemax(Int) + zero, typemin(Int) + zero
    println(most + 1, " ", least - 1, " ", most * 2, " ", -least, " ", abs(least), " ", most << 1)
    small = Int32(2147483647 + zero)
    println(small + Int32(1), " ", UInt16(65535 + zero) * UInt16(65535) == 1)
    println(least % (zero - 1))
    for i in most-2:most
        print(most - i)
    end
    for i in least+4:-2:least
        print(i - least)
    end
    println()
end
f(zero_at_run_time)
"""
        )
        most, least = 2**63 - 1, -(2**63)
        wanted = [least, most, -2, least, least, -2, -(2**31), "true", 0, "210420"]
        self.assertEqual(result.stdout.split(), [str(word) for word in wanted])

    def test_no_flag_fuses_host_arithmetic(self):
        text = ZERO + "x = 1 + 2.0^-30 + zero_at_run_time\nprintln(x * x - (1 + 2.0^-29))\n"
        result = self.run_built(text, "-O2", "-march=native", "-std=gnu11")
        self.assertEqual(result.stdout, "0.0\n")

    def test_long_and_deep_code(self):
        terms = 480
        total = "x" + "".join(f" * 1.0001 - {n}.5 + x" for n in range(terms))
        choice = "".join(f"elseif n == {n}\nprintln({2 * n})\n" for n in range(1, terms))
        result = self.run_built(
            f"{ZERO}x = 0.0 + zero_at_run_time\nprintln({total})\n"
            f"n = {terms - 1} + zero_at_run_time\nif n == 0\n{choice}end\n",
            "-O0",
        )
        self.assertEqual(result.stdout.split(), [str(-(terms**2) / 2), str(2 * terms - 2)])


class Errors(BuildCase):
    def first_lines(self, text):
        return self.run_built(ZERO + text, status=1).stderr.splitlines()

    def test_access_names_the_array(self):
        lines = self.first_lines("Pf = zeros(3, 4)\nprintln(Pf[2, 5 + zero_at_run_time])\n")
        self.assertRegex(lines[0], r"^program.stc:3:9: error: .*\[2, 5\].*`Pf`.*3.4")
        self.assertIn("println(Pf[2, 5 + zero_at_run_time])", lines[1])
        self.assertIn("^~~", lines[2])

    def test_failure_quotes_the_source(self):
        lines = self.first_lines("println(div(7, zero_at_run_time))\n")
        self.assertRegex(lines[0], r"^program.stc:2:9: error: .*zero.*`div\(7, zero_at_run_time\)`")

    def test_runaway_recursion(self):
        lines = self.first_lines("f(n) = n < 0 ? 0 : 1 + f(n + 1)\nprintln(f(zero_at_run_time))\n")
        self.assertRegex(lines[0], r"^program.stc:2:\d+: error: .*stack.*`f\(n \+ 1\)`")


if __name__ == "__main__":
    unittest.main()

"""Whatever a user calls a thing, or writes in a string, stays text in the emitted C."""

import unittest

from building import BuildCase

AWKWARD = (
    "int double y0 I errno main ctx status sites cleanup stc_add STC_OK threadIdx NULL NAN class "
    "_Bool __LINE__ _dx M_PI INT64_MAX int64_t fabs sqrtf linux t1 x x_2 τ tau ∇V ρ₁ x′ x̄ 変数 a!b "
    "bool result more do_f"
)
NAMES = AWKWARD.split()


class Text(BuildCase):
    def test_names_of_variables(self):
        lines = [f"{name} = n + {number}" for number, name in enumerate(NAMES)]
        body = "\n".join([*lines, *(f"println(abs({name} - 0.5), {name})" for name in NAMES)])
        result = self.run_built(f"function f(n)\n{body}\nend\nf(length(ARGS) + 1)\n")
        wanted = [f"{number + 0.5}{number + 1}" for number in range(len(NAMES))]
        self.assertEqual(result.stdout.split(), wanted)
        for spelt in "nabla_V", "rho1", "x_prime", "x_bar", " _dx":
            self.assertIn(spelt, self.read("program.c"))

    def test_names_of_functions(self):
        names = ["free", "memcpy", "printf", "int", "stc_main"]
        text = "".join(f"{name}(n) = n < 1 ? 0 : n + {name}(n - 1)\n" for name in names)
        text += "".join(f"println({name}(length(ARGS) + 4))\n" for name in names)
        self.assertEqual(self.run_built(text).stdout.split(), ["10"] * len(names))

    def test_strings(self):
        strings = {
            r"100% %s %n */ /* // ??/ ??) \\": "100% %s %n */ /* // ??/ ??) \\",
            r"a\x00" + r"1\"\$\t\u202e é": 'a\x001"$\t\u202e é',
            "long, " * 3000: "long, " * 3000,
        }
        result = self.run_built("".join(f'println("{written}")\n' for written in strings))
        self.assertEqual(result.stdout, "".join(meant + "\n" for meant in strings.values()))

    def test_docstrings(self):
        self.emit_source(r'''
            """
            Ends */ a comment, opens /* one, has a trigraph ??/
            and a splice *\\
            / and 100%s. \\
            """
            twice(x::Float64) = 2x
            ''')
        self.assertIn("a comment, opens", self.read("program.h"))
        self.assert_clean("program.c")

    def test_file_names(self):
        for stem, prefix in (
            ("3d", "k3d"),
            ("""a "b" $c??'""", "a_b_c_prime"),
            ("wärme", "warme"),
        ):
            with self.subTest(stem):
                self.write(stem + ".stc", "ratio(a::Int, b::Int) = a ÷ b\n")
                self.stencilc(stem + ".stc", "-o", stem + ".c")
                self.assertIn(f" {prefix}_ratio(", self.read(stem + ".h"))
                self.assert_clean(stem + ".c")

    def test_exports_that_collide(self):
        self.write("twins.stc", "τ(x::Int) = x\ntau(x::Int) = -x\n")
        error = self.stencilc("twins.stc", "-o", "twins.c", status=1).stderr
        self.assertRegex(error, r"^twins.stc:\d:\d+: error: .*`twins_tau`")
        self.assertFalse((self.folder / "twins.c").exists())


if __name__ == "__main__":
    unittest.main()

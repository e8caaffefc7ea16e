"""How a file is saved and named changes nothing, or gives a message that names the cause."""

import unicodedata
import unittest

from support import Case

PROGRAM = '''using ParallelStencil, ParallelStencil.FiniteDifferences1D
@init_parallel_stencil(Threads, Float64, 1)
"""
Scales by é.
"""
@parallel function scale!(B, A, é)
    @all(B) = é * @d(A) +
              1.0
    return
end
B = @zeros(2)
@parallel scale!(B, [1.0, 2.0, 4.0], 3.0)
println(B)
'''


class Untidy(Case):
    def ir_of(self, data, status=0):
        (self.folder / "program.stc").write_bytes(data)
        return self.stencilc("program.stc", "--emit=ir", status=status)

    def test_other_ways_of_saving_give_the_same_program(self):
        tidy = self.ir_of(PROGRAM.encode()).stdout
        variants = {
            "CRLF": PROGRAM.replace("\n", "\r\n"),
            "BOM": "\ufeff" + PROGRAM,
            "tabs": PROGRAM.replace("    ", "\t"),
            "no-break spaces": PROGRAM.replace(" ", "\u00a0"),
            "decomposed": unicodedata.normalize("NFD", PROGRAM),
            "no last newline": PROGRAM.rstrip(),
        }
        for name, text in variants.items():
            with self.subTest(name):
                self.assertEqual(self.ir_of(text.encode()).stdout, tidy)

    def test_other_encodings_are_named(self):
        damaged = {
            "UTF-16": PROGRAM.encode("utf-16"),
            "Latin-1": PROGRAM.encode("latin-1"),
            "curly": (PROGRAM + "println(\u201cdone\u201d)").encode(),
        }
        for cause, data in damaged.items():
            with self.subTest(cause):
                self.assertIn(cause, self.ir_of(data, status=1).stderr)

    def test_any_file_name_will_do(self):
        name = '3 "d" it\'s $HOME.jl'
        self.write(name, PROGRAM)
        self.assertEqual(self.stencilc("run", name).stdout, "[4.0, 7.0]\n")


if __name__ == "__main__":
    unittest.main()

"""The C that is made from the sample programs draws no warning from gcc or clang."""

import unittest

from support import INCLUDE, ROOT, STRICT_C, Case

PROGRAMS = [
    *sorted(record.with_suffix(".stc") for record in ROOT.glob("tests/conformance/*/*.out")),
    *sorted(ROOT.glob("examples/*.stc")),
]


class Warnings(Case):
    def test_emitted_c_is_clean(self):
        self.assertTrue(PROGRAMS)
        sources = [f"{program.parent.name}_{program.stem}.c" for program in PROGRAMS]
        for program, source in zip(PROGRAMS, sources, strict=True):
            self.stencilc(program, "-o", source)
        for compiler in "gcc", "clang":
            with self.subTest(compiler):
                flags = [*STRICT_C, "-O2", "-fopenmp", "-fsyntax-only", f"-I{INCLUDE}"]
                self.call(compiler, *flags, *sources)


if __name__ == "__main__":
    unittest.main()

"""Emitted C draws no warning. The tests of programs show that for clang and this processor, so
these add gcc, and the other versions of the vector code."""

import unittest

from support import INCLUDE, ROOT, STRICT_C, Case

CONFORMANCE = sorted(file.with_suffix(".stc") for file in ROOT.glob("tests/conformance/*/*.out"))
EXAMPLES = sorted([*ROOT.glob("examples/*.stc"), *ROOT.glob("bench/*.stc")])


class Warnings(Case):
    def assert_clean(self, programs, *command):
        self.assertTrue(programs)
        sources = [f"{program.parent.name}_{program.stem}.c" for program in programs]
        for program, source in zip(programs, sources, strict=True):
            self.stencilc(program, "-o", source)
        flags = [*STRICT_C, "-O2", "-fopenmp", "-fsyntax-only", f"-I{INCLUDE}"]
        self.call(*command, *flags, *sources)

    def test_portable_vectors(self):
        self.assert_clean(CONFORMANCE, "gcc", "-DSTC_NATIVE")

    def test_every_instruction_set(self):
        for compiler in "gcc", "clang":
            with self.subTest(compiler):
                self.assert_clean(EXAMPLES, compiler)


if __name__ == "__main__":
    unittest.main()

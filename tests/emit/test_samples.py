#!/usr/bin/env python3
"""The C for each samples/NAME.stc is the reviewed text beside it.

After a change to the emitter, `tests/emit/test_samples.py --refresh` rewrites those texts. Read the
difference before committing it.
"""

import sys
import unittest
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
from support import Case

SAMPLES = Path(__file__).resolve().parent / "samples"
REFRESHES = "--refresh" in sys.argv


class Samples(Case):
    maxDiff = None

    def test_emitted_text_is_as_reviewed(self):
        programs = sorted(SAMPLES.glob("*.stc"))
        self.assertTrue(programs)
        for program in programs:
            self.write(program.name, program.read_text())
            self.stencilc(program.name, "-o", program.stem + ".c")
            for name in program.stem + ".c", program.stem + ".h":
                with self.subTest(name):
                    expected = SAMPLES / (name + ".expected")
                    if REFRESHES:
                        expected.write_text(self.read(name))
                    self.assertEqual(self.read(name), expected.read_text())


if __name__ == "__main__":
    unittest.main(argv=[word for word in sys.argv if word != "--refresh"])

"""The examples, and the program in the README, give the answers that they should."""

import re
import unittest

from support import ROOT, Case


class Examples(Case):
    def test_heat_matches_the_exact_solution(self):
        printed = self.stencilc("run", ROOT / "examples/heat3d.stc", "--", "41", "60").stdout
        found = re.search(r"centre +(\S+) +exact (\S+)", printed)
        self.assertLess(float(found[2]), 0.9)
        self.assertAlmostEqual(float(found[1]), float(found[2]), delta=2e-4)

    def test_the_readme(self):
        readme = (ROOT / "README.md").read_text()
        source, record = re.search(r"(?s)```julia\n(.*?)```.*?\$ .*?\n(.*?)```", readme).groups()
        self.assertEqual(self.run_source(source).stdout, record)


if __name__ == "__main__":
    unittest.main()

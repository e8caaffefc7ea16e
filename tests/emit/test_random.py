"""Random host code prints the same from the emitted C as from an interpreter of the IR.

STENCILC_SEEDS=N tries N programs instead of two.
"""

import os
import unittest

from building import BuildCase
from support import BUILD


class RandomPrograms(BuildCase):
    def test_emitted_c_agrees_with_the_interpreter(self):
        for seed in range(int(os.environ.get("STENCILC_SEEDS", "2"))):
            with self.subTest(seed=seed):
                wanted = self.call(BUILD / "tests/emit/random_program", seed, 14, "random.c").stdout
                self.assertGreater(wanted.count("\n"), 40)
                self.assert_clean("random.c")
                self.build("random.c", "-O0")
                self.assertEqual(self.call("./program").stdout, wanted)


if __name__ == "__main__":
    unittest.main()

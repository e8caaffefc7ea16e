"""The runner of sample programs fails those that do not keep to their records and marks."""

import sys
import unittest

from support import ROOT, STENCILC, Case

LATE_ERROR = "A = zeros(2)\nprintln(A[3 + length(ARGS)])"


class Runner(Case):
    def test_each_kind_of_fault_is_seen(self):
        faulty = {
            "wrong_record": "println(1)",
            "wrong_word": "println(absent)  # error: other",
            "wrong_line": "x = 1  # error: absent\nprintln(absent)",
            "second_mark": "println(absent)  # error: absent\nx = 1  # error: x",
            "too_late": f"{LATE_ERROR}  # error: A",
            "no_warning": "println(1)  # warning: println",
        }
        for name, source in {**faulty, "good": f"{LATE_ERROR}  # fails: A"}.items():
            self.write(f"set/{name}.stc", source + "\n")
        self.write("set/wrong_record.out", "2\n")
        report = self.call(sys.executable, ROOT / "tests/run.py", STENCILC, "set", status=1).stdout
        for name in faulty:
            self.assertIn(f"FAIL set/{name}.stc", report)
        self.assertTrue(report.endswith(f"1 passed, {len(faulty)} failed\n"), report)


if __name__ == "__main__":
    unittest.main()

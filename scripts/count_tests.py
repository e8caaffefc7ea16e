"""Add up the last test results of Meson build folders: count_tests.py FOLDER..."""

import json
import sys
from collections import Counter
from pathlib import Path

results = Counter(
    json.loads(line)["result"]
    for folder in sys.argv[1:]
    for line in Path(folder, "meson-logs/testlog.json").read_text().splitlines()
)
passed, skipped = results["OK"], results["SKIP"]
failed = results.total() - passed - skipped
print(f"{passed} passed, {failed} failed" + (f", {skipped} skipped" if skipped else ""))

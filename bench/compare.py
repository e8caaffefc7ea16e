#!/usr/bin/env python3
"""Time a benchmark solver beside its plain C twin, in turns, and print the median ratio.

usage: compare.py STENCILC NAME [--size N] [--steps N] [--runs N] [--at-least RATIO] [-- FLAG...]

Rates are million grid points per second of time stepping. Both programs must agree on their
`check` line. The flags after `--` go to `stencilc build`.
"""

import argparse
import math
import re
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path


def measure(program: Path) -> tuple[float, list[float]]:
    output = subprocess.run([program], check=True, capture_output=True, text=True).stdout
    rows = {line.split()[0]: line.split()[1:] for line in output.splitlines()}
    return float(rows["rate"][0]), [float(word) for word in rows["check"]]


def set_constant(source: str, name: str, value: int | None) -> tuple[str, int]:
    pattern = re.compile(rf"^const {name} = (\d+)$", re.MULTILINE)
    value = value or int(pattern.findall(source)[0])
    return pattern.sub(f"const {name} = {value}", source), value


def main() -> int:
    words = [*sys.argv[1:], "--"]
    split = words.index("--")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stencilc")
    parser.add_argument("name")
    parser.add_argument("--size", type=int)
    parser.add_argument("--steps", type=int)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--at-least", type=float, default=0)
    args = parser.parse_args(words[:split])
    flags = words[split + 1 : -1]

    here = Path(__file__).resolve().parent
    stem = here / args.name
    source, size = set_constant(stem.with_suffix(".stc").read_text(), "N", args.size)
    source, steps = set_constant(source, "STEPS", args.steps)
    with tempfile.TemporaryDirectory() as scratch:
        solver, ours, plain = (Path(scratch) / name for name in ("solver.stc", "ours", "plain"))
        solver.write_text(source)
        subprocess.run([args.stencilc, "build", solver, "-o", ours, *flags], check=True)
        subprocess.run(
            [
                "gcc",
                "-O3",
                "-march=native",
                "-fopenmp",
                f"-DN={size}",
                f"-DSTEPS={steps}",
                f"-I{here}",
                stem.with_suffix(".c"),
                "-o",
                plain,
            ],
            check=True,
        )
        pairs = [(measure(ours), measure(plain)) for _ in range(args.runs)]

    for (_, got), (_, want) in pairs:
        if not all(math.isclose(a, b, rel_tol=1e-9) for a, b in zip(got, want, strict=True)):
            print(f"{stem.name}: wrong result: {got}, not {want}")
            return 1
    ratio = statistics.median(a[0] / b[0] for a, b in pairs)
    rates = [statistics.median(pair[side][0] for pair in pairs) for side in (0, 1)]
    print(f"{stem.name} {size}: {rates[0]:.0f} Mpt/s, plain C {rates[1]:.0f}: {ratio:.2f}x")
    return 0 if ratio >= args.at_least else 1


if __name__ == "__main__":
    sys.exit(main())

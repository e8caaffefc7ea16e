#!/usr/bin/env python3
"""Time a benchmark solver beside its plain C twin, in turns, and print the median ratio.

Rates are million grid points per second of time stepping. Both programs must agree on their
`check` lines. Flags after `--` go to `stencilc build`.
"""

import argparse
import sys
import tempfile
from functools import partial
from pathlib import Path

import contest


def compare(args: argparse.Namespace, flags: list[str], scratch: Path) -> bool:
    source = contest.read_source(args.name)
    size = args.size or int(contest.find_constant(source, "N")[1])
    steps = args.steps or max(int(contest.find_constant(source, "STEPS")[1]), 2 * args.test_every)
    case = contest.Case(args.name, size, steps, args.test_every, args.float32)
    entries = {"ours": partial(contest.build_stencilc, case, scratch, args.stencilc, *flags)}
    standings = contest.race(case, contest.build_plain(case, scratch), entries, args.runs)
    if standings.failures:
        raise contest.Failure(standings.failures["ours"])
    ours, plain = standings.rate("ours"), standings.rate(contest.PLAIN)
    ratio = standings.ratio("ours")
    print(f"{case.name} {size}: {ours:.0f} Mpt/s, plain C {plain:.0f}: {ratio:.2f}x")
    return ratio >= float(args.at_least)


def main() -> int:
    words = [*sys.argv[1:], "--"]
    split = words.index("--")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stencilc")
    parser.add_argument("name", help="heat3d, wave3d, stokes2d or acoustic3d")
    parser.add_argument("--size", type=int)
    parser.add_argument("--steps", type=int)
    parser.add_argument(
        "--test-every", type=int, default=0, metavar="STEPS", help="test for convergence so often"
    )
    parser.add_argument("--float32", action="store_true", help="for acoustic3d")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--at-least", type=float, default=0, metavar="RATIO")
    args = parser.parse_args(words[:split])
    with tempfile.TemporaryDirectory() as scratch:
        try:
            return 0 if compare(args, words[split + 1 : -1], Path(scratch)) else 1
        except contest.Failure as failure:
            print(f"{args.name}: {failure}")
            return 1


if __name__ == "__main__":
    sys.exit(main())

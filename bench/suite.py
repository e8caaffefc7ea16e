#!/usr/bin/env python3
"""Run the benchmarks, and print their results as Markdown tables.

parts:
  peers     stencilc beside Devito, pystencils, Halide and the bandwidth limit
  solvers   odd sizes, sizes that fit in cache, and convergence tests
  sizes     heat3d from 32³ to 512³, with a plot

Each figure is a median over rounds in which the contestants run in turns. The exit status is 1 if
one of them is missing, fails or disagrees with plain C.
"""

import argparse
import json
import math
import platform
import re
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import contest
import rivals
from contest import HERE, PLAIN, Case, Contestant, Failure, Standings

BLOCKED, UNBLOCKED = "stencilc -O2", "stencilc -O1"
LIMIT = "bandwidth limit of one sweep per step"

PEER_CASES = (
    Case("heat3d", 384, 24),
    Case("wave3d", 320, 16),
    Case("acoustic3d", 320, 24),
    Case("acoustic3d", 320, 24, float32=True),
)
SOLVER_CASES = (
    Case("stokes2d", 3071, 24),
    Case("heat3d", 383, 24),
    Case("wave3d", 317, 16),
    Case("heat3d", 320, 50, test_every=50),
    Case("wave3d", 256, 50, test_every=50),
    Case("stokes2d", 2047, 50, test_every=50),
    Case("heat3d", 64, 2000),
    Case("wave3d", 48, 2000),
    Case("stokes2d", 255, 2000),
)
SIZES = (32, 48, 64, 96, 128, 192, 256, 384, 512)
UPDATES_PER_SIZE = 400_000_000

# How many arrays one sweep must read, and how many more it must both read and write. An array
# that is only written costs as much as updating one that is read anyway.
TRAFFIC = {"heat3d": (1, 1), "wave3d": (0, 4), "acoustic3d": (2, 1)}

PEERS = {
    f"Devito {rivals.version_of('devito')}": ("devito",),
    f"pystencils {rivals.version_of('pystencils')}": ("pystencils",),
    f"Halide {rivals.version_of('halide')}": ("halide",),
}
HAND_BLOCKED = {"Halide, time-blocked by hand": ("halide", "--fused")}


@dataclass
class Suite:
    stencilc: str
    rounds: int
    cache: Path
    plot: Path
    is_quick: bool
    scratch: Path
    failures: list[str] = field(default_factory=list)

    def sized(self, cases: Iterable[Case]) -> list[Case]:
        if not self.is_quick:
            return list(cases)
        return [
            case._replace(size=16 + case.size // 8, steps=min(case.steps, 64)) for case in cases
        ]

    def ours(self, case: Case, *names: str) -> dict[str, Callable[[], Contestant]]:
        build = partial(contest.build_stencilc, case, self.scratch, self.stencilc)
        return {name: partial(build, name.split()[1]) for name in names}

    def race(self, case: Case, entries: Mapping[str, Callable[[], Contestant]]) -> Standings:
        began = time.monotonic()
        plain = contest.build_plain(case, self.scratch)
        standings = contest.race(case, plain, entries, self.rounds, unchecked=[LIMIT])
        for name, reason in standings.failures.items():
            self.fail(f"{name} on {label(case)}", reason)
        print(f"{label(case)} took {time.monotonic() - began:.0f} s", file=sys.stderr)
        return standings

    def fail(self, what: str, reason: str) -> None:
        print(f"{what}: {reason}", file=sys.stderr)
        self.failures.append(f"{what}: {reason.strip().splitlines()[-1]}")

    def install(self) -> None:
        try:
            rivals.install(self.cache)
        except Failure as failure:
            self.fail("installing the peers", str(failure))


def cpu_name() -> str:
    info = Path("/proc/cpuinfo").read_text()
    names = re.findall(r"^model name\s*: (.+)$", info, re.MULTILINE)
    name = str(names[0]) if names else platform.machine()
    return f"{name} with AVX-512" if "avx512f" in info else name


def label(case: Case) -> str:
    text = f"`{case.name}` {case.size}{'²³'[case.rank - 2]}"
    if case.float32:
        text += ", Float32"
    return f"{text}, tested every {case.test_every} steps" if case.test_every else text


def print_table(caption: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    print(f"\n{caption}\n\n| {' | '.join(header)} |\n{'|---' * len(header)}|")
    for row in rows:
        print(f"| {' | '.join(row)} |")
    sys.stdout.flush()


def rate_cell(standings: Standings, name: str) -> str:
    return f"{standings.rate(name):.0f}" if standings.rates.get(name) else "failed"


def ratio_cell(standings: Standings, name: str, others: Iterable[str] = (PLAIN,)) -> str:
    """The ratio to the fastest of the others, with its range over the rounds."""
    if any(each in standings.failures for each in (name, *others)):
        return "failed"
    other = max(others, key=standings.rate)
    ratios = standings.ratios(name, other)
    return f"{standings.ratio(name, other):.2f} ({min(ratios):.2f}–{max(ratios):.2f})"


def race_peers(suite: Suite, case: Case, settings: dict[str, str]) -> Standings:
    read, updated = TRAFFIC[case.name]
    constants = {"POINTS": case.size**3, "STEPS": 8, "READ": read, "UPDATED": updated}
    with ExitStack() as stack:

        def start(name: str, words: Sequence[str]) -> Contestant:
            peer = stack.enter_context(rivals.Peer(suite.cache, case, *words))
            settings[name] = peer.tune()
            return peer

        entries = suite.ours(case, BLOCKED, UNBLOCKED)
        for name, words in (PEERS | HAND_BLOCKED).items():
            entries[name] = partial(start, name, words)
        entries[LIMIT] = partial(
            contest.build_c, "bandwidth", suite.scratch, FLOAT=case.c_type, **constants
        )
        return suite.race(case, entries)


def show_peers(suite: Suite) -> None:
    suite.install()
    cases = suite.sized(PEER_CASES)
    settings: dict[Case, dict[str, str]] = {case: {} for case in cases}
    results = [race_peers(suite, case, settings[case]) for case in cases]
    header = ["", *map(label, cases)]
    rows = [["plain C, million points/s", *(rate_cell(each, PLAIN) for each in results)]]
    for name in (BLOCKED, UNBLOCKED, *PEERS, *HAND_BLOCKED, LIMIT):
        rows.append([name, *(ratio_cell(each, name) for each in results)])
    print_table("Speed as a ratio to plain C:", header, rows)
    rows = [
        [title, *(ratio_cell(each, BLOCKED, others) for each in results)]
        for title, others in (
            ("the fastest peer that sweeps once per step", PEERS),
            ("the fastest peer of all", PEERS | HAND_BLOCKED),
        )
    ]
    print_table(f"Speed of {BLOCKED} as a ratio to:", header, rows)
    rows = [
        [name, *(settings[case].get(name, "failed") for case in cases)]
        for name in (*PEERS, *HAND_BLOCKED)
    ]
    print_table("The settings that won each peer's tuning, which is not timed:", header, rows)


def show_solvers(suite: Suite) -> None:
    rows = []
    for case in suite.sized(SOLVER_CASES):
        result = suite.race(case, suite.ours(case, BLOCKED))
        rows.append([label(case), rate_cell(result, PLAIN), ratio_cell(result, BLOCKED)])
    header = ["solver", "plain C, million points/s", f"{BLOCKED}, as a ratio"]
    print_table("Other sizes, and loops that test for convergence:", header, rows)


def show_sizes(suite: Suite) -> None:
    cases = suite.sized(Case("heat3d", n, max(16, UPDATES_PER_SIZE // n**3)) for n in SIZES)
    results = [suite.race(case, suite.ours(case, BLOCKED, UNBLOCKED)) for case in cases]
    names = (BLOCKED, UNBLOCKED, PLAIN)
    header = ["", *(f"{case.size}³" for case in cases)]
    rows = [[name, *(rate_cell(each, name) for each in results)] for name in names]
    print_table("`heat3d` at each size, in million points per second:", header, rows)

    data = {
        "title": f"heat3d, Float64, {rivals.thread_count()} threads\n{cpu_name()}",
        "sizes": [case.size for case in cases],
        "rates": {
            name: [each.rate(name) if each.rates.get(name) else math.nan for each in results]
            for name in names
        },
    }
    suite.install()
    try:
        python = suite.cache / "venv/bin/python"
        contest.call(python, HERE / "plot.py", suite.plot, json.dumps(data))
        print(f"\n![The speed of heat3d at each size]({suite.plot.name})")
    except Failure as failure:
        suite.fail("drawing the plot", str(failure))


PARTS = {"peers": show_peers, "solvers": show_solvers, "sizes": show_sizes}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("stencilc")
    parser.add_argument("parts", nargs="*", metavar="part", help="by default, all")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument(
        "--cache",
        type=Path,
        default=HERE.parent / "build-peers",
        help="the folder for the peers' packages and compiled code; by default build-peers/",
    )
    parser.add_argument("--plot", type=Path, help="an SVG or PNG file; by default docs/sizes.svg")
    parser.add_argument(
        "--quick", action="store_true", help="use tiny grids, only to see that everything works"
    )
    args = parser.parse_intermixed_args()
    for part in args.parts:
        if part not in PARTS:
            parser.error(f"there is no part `{part}`; choose from {', '.join(PARTS)}")
    if args.rounds < 1:
        parser.error("--rounds must be at least 1")
    return args


def main() -> int:
    args = parse_arguments()
    cache = args.cache.resolve()
    plot = args.plot or (cache if args.quick else HERE.parent / "docs") / "sizes.svg"
    print(f"Measured on {rivals.thread_count()} threads of an {cpu_name()}.", end=" ")
    print(f"Figures are medians of {args.rounds} rounds, with their range in brackets.")
    with tempfile.TemporaryDirectory() as scratch:
        suite = Suite(args.stencilc, args.rounds, cache, plot, args.quick, Path(scratch))
        for part in args.parts or PARTS:
            try:
                PARTS[part](suite)
            except Failure as failure:
                suite.fail(f"the part `{part}`", str(failure))
    if suite.failures:
        print("\nThese failed:\n\n" + "\n".join(f"- {line}" for line in suite.failures))
    return 1 if suite.failures else 0


if __name__ == "__main__":
    sys.exit(main())

"""The solvers in pystencils: OpenMP, the widest intrinsics, aligned rows and fixed sizes.

Loop blocking, and non-temporal stores for an array that is only written, are chosen by trial.
"""

from collections.abc import Sequence
from typing import Any

import pystencils as ps  # type: ignore[import-not-found]
import sympy  # type: ignore[import-not-found]
from peer import HAS_AVX512, UNITS, WEIGHTS, Array, Problem, Solver, Variant, aligned_zeros, serve

Block = tuple[int, int, int] | None
BLOCKS: Sequence[Block] = (None, (32, 8, 0), (32, 16, 0), (32, 32, 0), (32, 64, 0))


def at(field: Any, unit: Sequence[int], distance: int) -> Any:
    return field[tuple(distance * part for part in unit)]


def make_arrays(problem: Problem, names: str, size: int, margin: int) -> tuple[Any, list[Array]]:
    arrays = [aligned_zeros((size,) * 3, problem.dtype, margin) for _ in names.split()]
    pairs = zip(names.split(), arrays, strict=True)
    return [ps.Field.create_from_numpy_array(name, array) for name, array in pairs], arrays


def make_kernel(
    problem: Problem,
    updates: dict[Any, Any],
    margin: int,
    block: Block,
    streams: bool = False,
    may_overrun: bool = True,
) -> Any:
    """A kernel that may overrun ends each row with a whole vector, not with a scalar loop."""
    config = ps.CreateKernelConfig(
        data_type=problem.dtype,
        default_number_float=problem.dtype,
        ghost_layers=margin,
        cpu_openmp=True,
        cpu_blocking=block,
        cpu_vectorize_info={
            "instruction_set": "avx512" if HAS_AVX512 else "best",
            "assume_aligned": True,
            "assume_inner_stride_one": True,
            "assume_sufficient_line_padding": may_overrun,
            "nontemporal": streams,
        },
    )
    assignments = [ps.Assignment(place, value) for place, value in updates.items()]
    return ps.create_kernel(assignments, config=config).compile()


def describe(block: Block, streams: bool = False) -> str:
    blocks = f"blocks {block[0]}, {block[1]}" if block else "no blocks"
    return f"{blocks}, non-temporal stores" if streams else blocks


def swapping(settings: str, kernel: Any, arrays: Sequence[Array]) -> Variant:
    def advance(steps: int) -> Array:
        now, other, medium = arrays
        for _ in range(steps):
            kernel(now=now, other=other, medium=medium)
            now, other = other, now
        return now

    return Variant(settings, advance)


def heat3d(problem: Problem) -> Solver:
    (now, other, kappa), arrays = make_arrays(problem, "now other medium", problem.size, 1)
    arrays[2][...] = problem.kappa()
    curvature = sum(
        factor * (at(now, unit, -1) - 2 * now.center + at(now, unit, 1))
        for unit, factor in zip(UNITS, problem.heat_factors(), strict=True)
    )
    step = {other.center: now.center + kappa.center * curvature}
    variants = [
        swapping(describe(block, streams), make_kernel(problem, step, 1, block, streams), arrays)
        for block in BLOCKS
        for streams in (False, True)
    ]
    start = problem.start()
    return Solver([(array, start) for array in arrays[:2]], variants)


def wave3d(problem: Problem) -> Solver:
    """The far face of each velocity lies in a ghost layer, and the near one is put back to zero."""
    (p, *velocities), arrays = make_arrays(problem, "p vz vy vx", problem.size + 2, 1)
    parts = list(zip(velocities, UNITS, problem.wave_factors(), strict=True))
    faster = {
        v.center: v.center - factor * (p.center - at(p, unit, -1)) for v, unit, factor in parts
    }
    outflow = sum(factor * (at(v, unit, 1) - v.center) for v, unit, factor in parts)
    pressure, vz, vy, vx = arrays
    inner = pressure[1:-1, 1:-1, 1:-1]

    def variant(block: Block) -> Variant:
        accelerate = make_kernel(problem, faster, 1, block, may_overrun=False)
        compress = make_kernel(problem, {p.center: p.center - outflow}, 1, block, may_overrun=False)

        def advance(steps: int) -> Array:
            for _ in range(steps):
                accelerate(p=pressure, vz=vz, vy=vy, vx=vx)
                vz[1] = vy[:, 1] = vx[:, :, 1] = 0
                compress(p=pressure, vz=vz, vy=vy, vx=vx)
            return inner

        return Variant(describe(block), advance)

    starts = [(inner, problem.start()), (vz, 0), (vy, 0), (vx, 0)]
    return Solver(starts, [variant(block) for block in BLOCKS])


def acoustic3d(problem: Problem) -> Solver:
    (now, old, courant), arrays = make_arrays(problem, "now other medium", problem.size, 4)
    arrays[2][...] = problem.courant()
    # Naming the sums keeps SymPy from multiplying each of their terms by the weight.
    shells = sympy.symbols("shell1:5")
    step = {
        shell: sum(at(now, unit, -r) + at(now, unit, r) for unit in UNITS)
        for r, shell in enumerate(shells, 1)
    }
    laplacian = sum(w * term for w, term in zip(WEIGHTS, (now.center, *shells), strict=True))
    step[old.center] = 2 * now.center - old.center + courant.center * laplacian
    variants = [
        swapping(describe(block), make_kernel(problem, step, 4, block), arrays) for block in BLOCKS
    ]
    start = problem.start()
    return Solver([(array, start) for array in arrays[:2]], variants)


if __name__ == "__main__":
    serve({"heat3d": heat3d, "wave3d": wave3d, "acoustic3d": acoustic3d})

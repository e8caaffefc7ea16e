"""The solvers in Halide, scheduled by hand: vectors along x, and tiles in y that slide along z.

With `--fused`, one pipeline takes several steps, and keeps those between in folded buffers. Halide
has no time loop, so this is time blocking that its user writes out. Tiles overlap, and
more steps per call than those below gained nothing. A tile's rows are chosen by trial.
"""

import math
import os
import sys
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import halide as hl  # type: ignore[import-not-found]
from peer import UNITS, WEIGHTS, Array, Problem, Solver, Variant, aligned_zeros, serve

X, Y, Z = hl.Var("x"), hl.Var("y"), hl.Var("z")
PADDING = (8, 8, 32)  # around each array, for the overlap of the tiles and for whole vectors
INNER = tuple(slice(width, -width) for width in PADDING)
ROWS = (16, 32, 64)

# A step maps the fields and the medium to the next fields, as functions of x, y and z.
Step = Callable[[Problem, Sequence[Any], Any], list[Any]]


def at(field: Any, unit: Sequence[int] = (0, 0, 0), distance: int = 0) -> Any:
    return field[X + distance * unit[2], Y + distance * unit[1], Z + distance * unit[0]]


def define(value: Any) -> Any:
    function = hl.Func()
    function[X, Y, Z] = value
    return function


def number(problem: Problem, value: float) -> Any:
    return hl.f32(value) if problem.dtype == "float32" else hl.f64(value)


def heat_step(problem: Problem, fields: Sequence[Any], kappa: Any) -> list[Any]:
    (now,) = fields
    z, y, x = (
        number(problem, factor) * (at(now, unit, -1) - 2 * at(now) + at(now, unit, 1))
        for unit, factor in zip(UNITS, problem.heat_factors(), strict=True)
    )
    return [define(at(now) + at(kappa) * (x + y + z))]


def wave_step(problem: Problem, fields: Sequence[Any], _: Any) -> list[Any]:
    p, *velocities = fields
    faster, outflow = [], number(problem, 0)
    for v, axis, unit, factor in zip(
        velocities, (Z, Y, X), UNITS, problem.wave_factors(), strict=True
    ):
        scale = hl.select((axis > 0) & (axis < problem.size), number(problem, factor), 0)
        faster.append(define(at(v) - scale * (at(p) - at(p, unit, -1))))
        outflow += number(problem, factor) * (at(faster[-1], unit, 1) - at(faster[-1]))
    return [define(at(p) - outflow), *faster]


def acoustic_step(problem: Problem, fields: Sequence[Any], courant: Any) -> list[Any]:
    now, old = fields
    laplacian = number(problem, WEIGHTS[0]) * at(now)
    for r in range(1, 5):
        z, y, x = (at(now, unit, -r) + at(now, unit, r) for unit in UNITS)
        laplacian += number(problem, WEIGHTS[r]) * (x + y + z)
    return [define(2 * at(now) - at(old) + at(courant) * laplacian), now]


def make_buffer(array: Array, margins: Sequence[int] = (0, 0, 0)) -> Any:
    buffer = hl.Buffer(array)
    buffer.set_min([-margin for margin in reversed(margins)])
    return buffer


def make_pipeline(problem: Problem, step: Step, count: int, depth: int) -> tuple[Any, int]:
    """Compiles `depth` steps of `count` fields. Returns it with the number of fields it writes."""
    kind = number(problem, 0).type()
    inputs = [hl.ImageParam(kind, 3, f"field{n}") for n in range(count)]
    medium, rows = hl.ImageParam(kind, 3, "medium"), hl.Param(hl.Int(32), "rows")
    levels = [inputs]
    for _ in range(depth):
        levels.append(step(problem, levels[-1], medium))
    written = [field for field in levels[-1] if not isinstance(field, hl.ImageParam)]
    output = define(tuple(at(field) for field in written))

    target = hl.get_host_target()
    lanes = target.natural_vector_size(kind)
    y_tile, z_tile, tile = hl.Var("y_tile"), hl.Var("z_tile"), hl.Var("tile")
    guard = hl.TailStrategy.GuardWithIf
    for axis in (X, Y, Z):
        output.bound(axis, 0, problem.size)
    output.split(Y, y_tile, Y, rows, guard)
    threads = int(os.environ.get("HL_NUM_THREADS", os.cpu_count() or 1))
    output.split(Z, z_tile, Z, math.ceil(problem.size / threads), guard)
    output.reorder(X, Y, Z, y_tile, z_tile).fuse(y_tile, z_tile, tile).parallel(tile)
    output.vectorize(X, lanes, guard)
    planes = 16 if step is acoustic_step else 4
    stored = {f.name(): f for level in levels[1:-1] for f in level if isinstance(f, hl.Func)}
    for field in stored.values():
        field.store_at(output, tile).compute_at(output, Z).fold_storage(Z, planes)
        field.align_bounds(X, lanes).align_storage(X, lanes).vectorize(X, lanes)
    return output.compile_to_callable([rows, medium, *inputs], target), len(written)


def make_solver(
    problem: Problem, step: Step, starts: Sequence[Array], medium: Array, depth: int
) -> Solver:
    shape = [problem.size + 2 * width for width in PADDING]
    count = len(starts)
    arrays = [aligned_zeros(shape, problem.dtype) for _ in range(2 * count + 1)]
    arrays[-1][INNER] = medium
    whole = [make_buffer(array, PADDING) for array in arrays]
    inner = [make_buffer(array[INNER]) for array in arrays]

    pipeline, written = make_pipeline(problem, step, count, depth)

    def advance(rows: int, steps: int) -> Array:
        now, spare = list(range(count)), list(range(count, 2 * count))
        for _ in range(steps // depth):
            # Where a step passes a field on unchanged, it overwrites the oldest one in place.
            kept = count - written
            targets = now[kept:] if kept else spare
            pipeline(rows, whole[-1], *(whole[n] for n in now), *(inner[n] for n in targets))
            now, spare = targets + now[:kept], now
        return arrays[now[0]][INNER]

    steps = f", {depth} steps a call" if depth > 1 else ""
    variants = [Variant(f"{rows} rows{steps}", partial(advance, rows), depth) for rows in ROWS]
    views = [array[INNER] for array in arrays[:-1]]
    return Solver(list(zip(views, [*starts, *starts], strict=True)), variants)


def heat3d(problem: Problem, is_fused: bool) -> Solver:
    return make_solver(problem, heat_step, [problem.start()], problem.kappa(), 4 if is_fused else 1)


def wave3d(problem: Problem, is_fused: bool) -> Solver:
    return make_solver(problem, wave_step, [problem.start(), 0, 0, 0], 0, 4 if is_fused else 1)


def acoustic3d(problem: Problem, is_fused: bool) -> Solver:
    return make_solver(
        problem, acoustic_step, [problem.start()] * 2, problem.courant(), 2 if is_fused else 1
    )


if __name__ == "__main__":
    fused = "--fused" in sys.argv
    if fused:
        sys.argv.remove("--fused")
    solvers = (heat3d, wave3d, acoustic3d)
    serve({solver.__name__: partial(solver, is_fused=fused) for solver in solvers})

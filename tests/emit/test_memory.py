"""Host code gives back every array and string, on every path, and as early as it can."""

import unittest
from pathlib import Path

from building import BuildCase
from support import BUILD

HARNESS = Path(__file__).resolve().parent / "failing_allocations.c"
WRAPS = [f"-Wl,--wrap={name}" for name in ("malloc", "calloc", "realloc", "free", "stc_main")]


class Memory(BuildCase):
    def measure(self, text=None):
        """Returns how many allocations could be made to fail, and the peak in bytes."""
        if text:
            self.emit_source(text + "\nwork()\n")
        self.build("program.c", HARNESS, *WRAPS, "-O0")
        return [int(word) for word in self.call("./program").stdout.split()[-2:]]

    def test_every_allocation_may_fail(self):
        failures, _ = self.measure("""
function grow(A, n)
    n == 0 && return A
    B = zeros(length(A) + 1)
    B[1] = A[1] + 1
    return grow(B, n - 1)
end
function work()
    A, B, label = zeros(3), ones(4), "start"
    kept = A
    for round in 1:4
        C = grow(A, 2)
        round == 2 && continue
        label = string(label, round)
        if round == 3
            A, B = B, A
        else
            A, B = C, A
        end
        length(C) > 7 && break
    end
    v = Float64[]
    for i in 1:40
        push!(v, i)
    end
    println(label, sum(view(v, 2:5)) + A[1] + B[1] + kept[1])
    return
end""")
        self.assertGreater(failures, 20)

    def test_random_programs(self):
        self.call(BUILD / "tests/emit/random_program", 100, 12, "program.c")
        self.assertGreater(self.measure()[0], 50)

    def test_dead_arrays_go_at_once(self):
        size = 8 * 2000
        _, peak = self.measure("""
function work()
    A = zeros(2000)
    for round in 1:3
        B = zeros(2000)
        B[1] = A[1] + 1
        A = B
    end
    first = A[1]
    C, D = zeros(2000), zeros(2000)
    println(first + C[1] + D[1])
    return
end""")
        self.assertGreater(peak, 2 * size)
        self.assertLess(peak, 3 * size)


if __name__ == "__main__":
    unittest.main()

"""Arrays of more than 2^31 elements. It needs 9 GB of memory, so it runs only when asked to."""

import os
import sys
import unittest

from support import SKIPPED, Case

START = """\
    using ParallelStencil
    using ParallelStencil.FiniteDifferences3D
    @init_parallel_stencil(Threads, Float32, 3)
"""


class Large(Case):
    def test_a_cube(self):
        n, place = 1300, 2**31 + 5
        source = f"""{START}
    @parallel_indices (i, j, k) function number!(A)
        A[i, j, k] = i + 2 * j + 3 * k
        return
    end
    @parallel function double!(A)
        @inn(A) = 2 * @inn(A)
        return
    end
    A = @zeros({n}, {n}, {n})
    @parallel number!(A)
    @parallel double!(A)
    println(length(A), " ", A[end, end, end], " ", A[{place}], " ", maximum(A), " ", sum(A))
"""
        *exact, total = map(float, self.run_source(source).stdout.split())
        i, j, k = ((place - 1) // n**axis % n + 1 for axis in range(3))
        self.assertEqual(exact, [n**3, 6 * n, 2 * (i + 2 * j + 3 * k), 12 * (n - 1)])
        self.assertAlmostEqual(total / (3 * (n + 1) * (n**3 + (n - 2) ** 3)), 1, delta=1e-6)

    def test_one_long_axis(self):
        n = 2**31 + 1001
        source = f"""{START}
    @parallel_indices (i) function number!(A)
        A[i] = Int8(i % 100)
        return
    end
    A = zeros(Int8, {n})
    @parallel (1:length(A)) number!(A)
    println(A[end], " ", sum(A))
"""
        total = n // 100 * sum(range(100)) + sum(range(n % 100 + 1))
        for level in "-O0", "-O2":
            self.assertEqual(self.run_source(source, level).stdout, f"{n % 100} {total}\n")


if __name__ == "__main__":
    if os.environ.get("STENCILC_LARGE_TESTS") != "1":
        print("skipped: set STENCILC_LARGE_TESTS=1")
        sys.exit(SKIPPED)
    unittest.main()

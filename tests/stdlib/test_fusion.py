"""Array expressions become one kernel each, and make no array that they do not return."""

import re
import unittest

from support import Case

PREAMBLE = """
using LinearAlgebra, Statistics
function compute(A::Matrix{Float64}, B::Matrix{Float64}, mask::Matrix{Bool})
    %s
end
"""


class Fusion(Case):
    def counts(self, code):
        """How many arrays the code allocates, and how many kernels it has."""
        text = self.emit_source(PREAMBLE % code)
        patterns = r"\bstc_array_(?:new|reserve)\(", r"\bconst stc_kernel \w+ ="
        return tuple(len(re.findall(pattern, text)) for pattern in patterns)

    def test_reductions_allocate_nothing(self):
        for code in (
            "maximum(abs.(A))",
            "maximum(abs.(Array(A)))",
            "norm(A .- B)",
            "sum(A[2:end, :] .* B[1:end-1, :])",
            "mean(abs2, A)",
            "dot(A, B)",
            "any(isnan.(A))",
            "count(A .> B)",
            "maximum(abs.(diff(A[:, 2:end-1], dims=1)))",
        ):
            with self.subTest(code):
                self.assertEqual(self.counts(f"return {code}"), (0, 1))

    def test_assignments_allocate_nothing(self):
        for code in (
            "A .= 2 .* B .+ sin.(A)",
            "@. A[2:end-1, :] += B[3:end, :] - B[1:end-2, :]",
            "A[2:end, 2:end] .-= diff(B[:, 2:end], dims=1) ./ 2 .+ diff(B[2:end, :], dims=2)",
            "A[mask] .= 0",
            "A[mask] .*= 2",
        ):
            with self.subTest(code):
                self.assertEqual(self.counts(f"{code}; return"), (0, 1))

    def test_a_result_is_the_only_array(self):
        for code in ("sqrt.(A .^ 2 .+ B .^ 2)", "diff(A; dims=2)", "circshift(A, (1, -1))"):
            with self.subTest(code):
                self.assertEqual(self.counts(f"return {code}"), (1, 1))


if __name__ == "__main__":
    unittest.main()

"""What is known at compile time leaves no trace in the IR."""

import re
import unittest

from support import Case

PREAMBLE = """
using ParallelStencil, ParallelStencil.FiniteDifferences2D
@init_parallel_stencil(Threads, Float64, 2)
"""

FLAT = """
@parallel_indices (i, j) function step!(B, A, hx, hy)
    B[i, j] = hx * (A[i + 1, j] - A[i, j]) + hy * (A[i, j + 1] - A[i, j])
    return
end
@parallel (1:3, 1:3) step!(@zeros(4, 4), @ones(4, 4), 0.5, 0.25)
"""

LAYERED = """
struct Grid{N}
    h::NTuple{N,Float64}
end
shifted(I::NTuple{N,Int}, ::Val{D}) where {N,D} = ntuple(d -> d == D ? I[d] + 1 : I[d], Val(N))
slope(A::AbstractArray, I, axis) = A[shifted(I, axis)...] - A[I...]
slope(::Nothing, I, axis) = 0.0
macro summed(f, n)
    terms = [:($(esc(f))($d)) for d in 1:n]
    return Expr(:call, :+, terms...)
end
@parallel_indices (I...) function step!(fields, grid::Grid)
    (; B, A) = fields
    term(d) = grid.h[d] * slope(A, I, Val(d))
    B[I...] = @summed(term, 2)
    return
end
@parallel (1:3, 1:3) step!((B=@zeros(4, 4), A=@ones(4, 4)), Grid((0.5, 0.25)))
"""


class Specialisation(Case):
    def ir_of(self, text):
        self.write("program.stc", PREAMBLE + text)
        return self.stencilc("program.stc", "--emit=ir").stdout

    def kernel_of(self, text):
        kernel = re.search(r"kernel step!.*?\n\n", self.ir_of(text), re.DOTALL).group()
        return re.sub(r"\w*%", "%", kernel)

    def test_helpers_tuples_and_structs_give_the_flat_kernel(self):
        flat = self.kernel_of(FLAT)
        self.assertEqual(flat.count("load"), 3)
        self.assertEqual(self.kernel_of(LAYERED), flat)

    def test_a_reduction_of_an_expression_makes_no_array(self):
        ir = self.ir_of("A = @ones(4, 4)\nprintln(maximum(abs.(A)), sum(abs2, A .- 1))")
        self.assertEqual(ir.count("stc_array_new"), 1)
        self.assertNotIn("stc_array_unalias", ir)


if __name__ == "__main__":
    unittest.main()

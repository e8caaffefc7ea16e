"""Cells, complex numbers and operators in kernels: their loops, their exports, and threads."""

import unittest

from support import Case

PREAMBLE = """
using ParallelStencil, ParallelStencil.FiniteDifferences2D
using LinearAlgebra, StaticArrays, Stencilc.Operators
@init_parallel_stencil(Threads, Float32, 2)
"""


class SmallValues(Case):
    def test_kernels_vectorise(self):
        source = self.emit_source(
            PREAMBLE
            + """
const Vectors, Matrices = Matrix{SVector{3,Float32}}, Matrix{SMatrix{3,3,Float32,9}}
@parallel cells!(W::Vectors, M::Matrices, V::Vectors) = @inn(W) = @inn(M) \\ (@d_xi(V) × @inn(V))
@parallel ratio!(Z::Matrix{ComplexF32}, Y::Matrix{ComplexF32}) = @all(Z) = 1//3 * @all(Y) / @all(Z)
@parallel_indices (i, j) function advect!(B, A, U)
    @interior(B, 3) && (B[i, j] = @weno5(A, 1, U[i, j]) + @difference(A, 2, order=6))
end
@parallel_indices (i, j) function powers!(B, A)
    m = @MVector zeros(Float32, 3)
    for k in 1:3
        m[k] = A[i, j]^k
    end
    B[i, j] = sum(m)
end
""",
            "--kernels-only",
            "-Werror",
        )
        for kernel in ("cells", "ratio", "advect", "powers"):
            self.assertIn(f"STC_VECTOR_SWEEP({kernel}_vectors", source)
        self.assertNotIn("STC_SCRATCH", source)

    def test_named_tuples_take_their_fields_from_use(self):
        self.emit_source(
            PREAMBLE
            + """
@parallel mix!(V::Data.Fields.VectorField, C::Data.NamedArrayTuple{2}) = @all(V.x) = @all(C.a)
""",
            "--kernels-only",
        )
        for parameter in ("stc_array *V_x", "stc_array *C_a"):
            self.assertIn(parameter, self.read("program.h"))

    def test_a_cells_size_is_never_guessed(self):
        self.write("cells.stc", PREAMBLE + "@parallel twice!(A::Data.CellArray) = @all(A) *= 2")
        result = self.stencilc("check", "cells.stc", "--kernels-only", status=1)
        self.assertIn("A::Array{SVector", result.stderr)

    def test_unknown_name_does_not_settle_the_number_type(self):
        self.emit_source(
            "plot()" + PREAMBLE + "@parallel set!(A, x::Data.Number) = @all(A) = x",
            "--kernels-only",
        )
        self.assertIn("float x", self.read("program.h"))

    def test_random_arrays_and_their_sums_ignore_the_thread_count(self):
        program = PREAMBLE + "Z = @rand(700, 300, eltype=ComplexF64); println(sum(Z), Z[end])"
        one, three = (
            self.run_source(program, env={"OMP_NUM_THREADS": count}).stdout for count in "13"
        )
        self.assertIn("im", one)
        self.assertEqual(one, three)


if __name__ == "__main__":
    unittest.main()

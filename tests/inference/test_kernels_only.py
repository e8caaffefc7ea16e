"""`--kernels-only` on files that are mostly something else."""

import textwrap
import unittest

import exporting

SCALE = """
@parallel_indices (i) function scale!(A)
    A[i] *= factor(A[i])
    return
end
"""


def before_scale(text):
    return textwrap.dedent(text) + SCALE


class KernelsOnly(exporting.Case):
    def test_host_code_does_not_matter(self):
        exports = self.export('''
            using Plots, Widgets.Gears
            import Widgets: Bolt
            theme(:dark; size=(1, 2))
            const GPU = get(ENV, "A_VARIABLE_THAT_IS_NOT_SET", "no") == "yes"
            @eval @init_parallel_stencil($(Widgets.backend), GPU ? Float64 : Float32, 2)
            @cached struct Nut <: Bolt
                size::Widgets.Size = 3
            end
            for name in (:a, :b)
                @eval $name(x) = x
                min = 1
            end
            table = Dict(1 => 2)
            error("stop")
            """
            Scales by $(Widgets.DOC).
            """
            @parallel function clip!(A, top)
                @all(A) = min(@all(A), top)
                return
            end
            try plot(main()) catch end
        ''')
        self.assertEqual(exports, {"clip": "A::Matrix{Float32}, top::Float32"})
        self.assertEqual(self.warnings, "")

    def test_a_launch_gives_the_types_even_among_failing_statements(self):
        self.export("""
            @init_parallel_stencil(Threads, Float64, 2)
            @parallel function fill_up!(A, value)
                @all(A) = value
                return
            end
            function main()
                movie = Animation()
                @parallel fill_up!(@zeros(3, 3), Int32(1))
                gif(movie)
            end
            main()
        """)
        self.assertIn("const stc_array *A, int32_t value)", self.header)

    def test_what_is_needed_and_missing_is_named(self):
        for text, message in [
            ("", "`factor` is not defined"),
            ("using Gears: factor", "`Gears` is a package that is not supported"),
            ("const factor = Gears.ratio", "no value at compile time: `Gears` is not defined"),
            ("factor(x) = 1\n@cached factor(x::Float64) = 2", "`@cached` is not defined"),
            ("if Gears.on; c = 1 else c = 2 end\nfactor(x) = c", "depends on a condition"),
            ("c = 1\nreset() = global c = 2\nfactor(x) = c", "a global that the program changes"),
            ("const c = rand()\nfactor(x) = c", "pass that as an argument"),
        ]:
            with self.subTest(text):
                self.assertIn(message, self.refusal(before_scale(text)))

    def test_what_is_assumed_is_a_warning(self):
        for text, message in [
            ('include("gone.jl")\nfactor(x) = 2', "cannot read `gone.jl`"),
            ("@init_parallel_stencil(Threads, REAL, 1)\nfactor(x) = 2", "number type is Float64"),
            ("if on; factor(x) = 1 else factor(x) = 2 end", "all branches are taken"),
            ("factor(x) = 2\n@eval @parallel function $f(A) end", "this kernel is not exported"),
        ]:
            with self.subTest(text):
                self.assertEqual(list(self.export(before_scale(text))), ["scale"])
                self.assertIn(message, self.warnings)

    def test_a_file_without_kernels_is_a_warning(self):
        self.assertEqual(self.export("x = 1"), {})
        self.assertIn("no kernel", self.warnings)

    def test_an_unknown_annotation_is_inferred(self):
        exports = self.export("""
            @parallel_indices (i) function shift!(A::DeviceArray, box::Grids.Box)
                A[i] += box.width
                return
            end
        """)
        self.assertEqual(exports, {"shift": "A::Vector{F}, box::NamedTuple{(:width,), Tuple{F}}"})
        self.assertIn("the type `Grids.Box` is not known", self.warnings)

    def test_an_unknown_annotation_of_a_helper_is_inferred(self):
        unused = "spare(x::Gears.Nut) = 1\n"
        exports = self.export(before_scale(unused + "factor(x::Gears.Ratio) = 2x"))
        self.assertEqual(exports, {"scale": "A::Vector{F}"})
        self.assertIn("the type `Gears.Ratio` is not known", self.warnings)
        self.assertNotIn("Nut", self.warnings)
        rivals = "factor(x::Gears.Ratio) = 2\nfactor(x::Gears.Nut) = 3"
        self.assertIn("`Gears` is not defined", self.refusal(before_scale(rivals)))

    def test_a_misspelling_in_a_function_that_is_never_called_is_a_warning(self):
        self.write("k.jl", "area(radius) = pi * raduis^2\nprintln(1)\n")
        self.assertIn("`raduis` is not defined", self.stencilc("check", "k.jl").stderr)

    def test_kernels_inside_host_code(self):
        exports = self.export("""
            function prepare!(A, width)
                height, x = Gears.measure(A)
                bell(x) = exp(-x^2)
                @parallel_indices (i) function prepare!(A)
                    x = i / width
                    A[i] = height[i] * bell(x)
                    return
                end
                @parallel prepare!(A)
            end
            let
                @static if false
                    @parallel_indices (i) function dead!(A) A[i] = nowhere end
                else
                    @parallel_indices (i) function live!(A) A[i] = 1 end
                end
            end
            one_way() = @parallel_indices (i) function set!(A) A[i] = 1 end
            another() = @parallel_indices (i) function set!(A) A[i] = 2 end
        """)
        self.assertEqual(
            exports,
            {
                "prepare": "A::Vector{F}, width::F, height::Vector{F}",
                "live": "A::Vector{F}",
                "set_one_way": "A::Vector{F}",
                "set_another": "A::Vector{F}",
            },
        )

    def test_each_module_has_its_own_dimensions(self):
        module = """
            module Flow{0}D
            using ParallelStencil.FiniteDifferences{0}D
            @parallel function smooth!(A, B) @inn(A) = @av(B) end
            end
        """
        exports = self.export(module.format(2) + module.format(3))
        self.assertEqual(list(exports), ["smooth_f64x2", "smooth_f64x3"])

    def test_the_macros_decide_the_dimensions(self):
        copy = "@parallel function copy_to!(A, B) @all(A) = @all(B) end\n"
        slope = "@parallel function slope!(A, B) @all(A) = @{}(B) end\n"
        self.assertEqual(len(self.export(copy)), 3)
        for macro, types in [("d", "Vector{F}"), ("d_za", "Array{F, 3}")]:
            both = f"A::{types}, B::{types}"
            exports = self.export(copy + slope.format(macro))
            self.assertEqual(exports, {"copy_to": both, "slope": both})
        self.assertEqual(list(self.export(slope.format("d_xa"))), ["slope_f64x2", "slope_f64x3"])
        self.assertIn("`@d_wa` is not defined", self.refusal(slope.format("d_wa")))

    def test_a_race_is_still_an_error(self):
        text = "@parallel_indices (i) function smooth!(A) A[i+1] = A[i] + A[i+2] end"
        self.assertIn("race on `A`", self.refusal(text))

    def test_slices_that_may_overlap_are_refused(self):
        text = "@parallel_indices (j) function shift!(A) A[2:end, j] = A[1:end-1, j] end"
        self.assertIn("slices that may overlap", self.refusal(text))

    def test_many_kernels(self):
        """Each refinement evaluates a kernel again, which must stay within the limits on work."""
        names = [f"A{k}" for k in range(6)]
        total = " + ".join(f"{name}[i + s, j]" for name in names)
        text = "".join(
            f"@parallel_indices (i, j) function f{k}!(B, s, {', '.join(names)})\n"
            f"B[i, j] = {total}\nend\n"
            for k in range(300)
        )
        self.assertEqual(len(self.export(text)), 300)


if __name__ == "__main__":
    unittest.main()

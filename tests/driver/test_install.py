"""The installed product works after it is moved, and uses nothing of the checkout."""

import shlex
import shutil
import unittest

from support import BUILD, ROOT, STRICT_C, Case


class Installed(Case):
    def setUp(self):
        super().setUp()
        self.call(
            "meson", "install", "-C", BUILD, "--no-rebuild", "--destdir", self.folder / "first"
        )
        self.root = (self.folder / "first").rename(self.folder / "moved")
        (package,) = self.root.rglob("stencilc.pc")
        self.search = {"PKG_CONFIG_PATH": package.parent}
        (self.command,) = self.ask("--variable=stencilc")

    def ask(self, *questions):
        return shlex.split(self.call("pkg-config", *questions, "stencilc", env=self.search).stdout)

    def test_a_c_program_calls_a_kernel(self):
        shutil.copytree(ROOT / "tests/consumer", self.folder, dirs_exist_ok=True)
        self.call(self.command, "heat.stc", "-o", "heat.c")
        flags = self.ask("--cflags", "--libs")
        for flag in self.command, *(flag[2:] for flag in flags if flag[:2] in ("-I", "-L")):
            self.assertTrue(flag.startswith(str(self.root)), flag)
        for compiler in "gcc", "clang":
            with self.subTest(compiler):
                self.call(compiler, *STRICT_C, "-O2", "-fopenmp", "main.c", "heat.c", *flags, "-lm")
                self.assertEqual(self.call("./a.out").stdout, "0 wrong points\n")

    def test_run_and_build_through_a_link(self):
        (self.folder / "linked").symlink_to(self.command)
        report = self.call("./linked", "doctor").stdout
        self.assertIn(f"headers     {self.root}/", report)
        self.assertIn(f"library     {self.root}/", report)
        program = ROOT / "tests/programs/swap_in_time_loop.stc"
        record = program.with_suffix(".out").read_text()
        ran = self.call("./linked", "run", program, env={"STENCILC_CACHE": "cache"})
        self.assertEqual(ran.stdout, record)
        self.call("./linked", "build", program, "-o", "solver", "--cc=gcc")
        shutil.rmtree(self.root)
        self.assertEqual(self.call("./solver").stdout, record)

    def test_a_missing_library_is_named(self):
        (library,) = self.root.rglob("libstencilc.a")
        library.unlink()
        self.assertIn("libstencilc.a", self.call(self.command, "doctor", status=1).stderr)


if __name__ == "__main__":
    unittest.main()

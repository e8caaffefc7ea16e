"""`run`, `build` and `doctor`: the choice of C compiler, the cache, and what comes out."""

import os
import shlex
import shutil
import signal
import subprocess
import unittest

from support import INCLUDE, ROOT, STENCILC, STRICT_C, Case, sanitizer_flags

ANSWER = "println(6 * 7)\n"
REAL_CC = shutil.which(os.environ.get("STENCILC_CC", "cc"))


class WithFakeCompilers(Case):
    """The PATH begins with a `clang` that counts its uses and hands on to a real compiler."""

    def setUp(self):
        super().setUp()
        self.cache = self.folder / "cache"
        (self.folder / "tmp").mkdir()
        self.environment = {
            "PATH": f"{self.folder}/bin:{os.environ['PATH']}",
            "TMPDIR": f"{self.folder}/tmp",
            "STENCILC_CACHE": str(self.cache),
            "STENCILC_CC": "",
        }
        self.add_compiler("clang")
        self.write("answer.stc", ANSWER)

    def tearDown(self):
        self.assertEqual(list((self.folder / "tmp").iterdir()), [])

    def add_compiler(self, name, before=""):
        log = shlex.quote(str(self.folder / "uses"))
        script = f'#!/bin/sh\necho {name} "$@" >> {log}\n{before}\nexec {REAL_CC} "$@"\n'
        self.write(f"bin/{name}", script).chmod(0o755)

    def uses(self):
        return self.read("uses").splitlines()

    def stencilc(self, *words, env=None, **options):
        return super().stencilc(*words, env={**self.environment, **(env or {})}, **options)

    def start(self, *words):
        return subprocess.Popen(
            [STENCILC, *words],
            cwd=self.folder,
            env={**os.environ, **self.environment},
            stdout=subprocess.PIPE,
            text=True,
        )

    def assert_answers(self, *flags, **options):
        self.assertEqual(self.stencilc("run", "answer.stc", *flags, **options).stdout, "42\n")


class Cache(WithFakeCompilers):
    def test_only_a_change_compiles_again(self):
        self.write("main.stc", 'include("answer.stc")\n')
        for _ in range(2):
            self.assertEqual(self.stencilc("run", "main.stc").stdout, "42\n")
        self.assertEqual(len(self.uses()), 1)
        self.write("answer.stc", "println(6 * 8)\n")
        self.assertEqual(self.stencilc("run", "main.stc").stdout, "48\n")
        self.add_compiler("clang", before="# a later release")
        self.stencilc("run", "main.stc")
        self.stencilc(
            "run", "main.stc", env={"STENCILC_CFLAGS": " ".join([*sanitizer_flags(), "-DX"])}
        )
        self.assertEqual(len(self.uses()), 4)
        self.assertTrue(self.uses()[-1].endswith(" -DX"))

    def test_a_damaged_entry_is_replaced(self):
        self.assert_answers()
        (entry,) = self.cache.iterdir()
        os.truncate(entry, entry.stat().st_size // 2)
        self.assert_answers()
        self.assert_answers()
        self.assertEqual(len(self.uses()), 2)

    def test_old_entries_go_and_other_files_stay(self):
        for age, name in enumerate(["recent.stc-run", "old.stc-run", "results.dat"]):
            path = self.write(f"cache/{name}", "")
            os.truncate(path, 200 << 20)
            os.utime(path, (1000 - age, 1000 - age))
        self.assert_answers()
        names = sorted(path.name.split("-")[0] for path in self.cache.iterdir())
        self.assertEqual(names, ["answer", "recent.stc", "results.dat"])

    def test_runs_at_once(self):
        for process in [self.start("run", "answer.stc") for _ in range(4)]:
            self.assertEqual((process.communicate()[0], process.returncode), ("42\n", 0))
        self.assertEqual(len(list(self.cache.iterdir())), 1)

    def test_the_usual_places(self):
        home = {"STENCILC_CACHE": None, "HOME": self.folder / "home", "XDG_CACHE_HOME": None}
        self.assert_answers(env=home)
        self.assert_answers(env={**home, "XDG_CACHE_HOME": self.folder / "xdg"})
        for place in "home/.cache/stencilc", "xdg/stencilc":
            self.assertEqual(len(list((self.folder / place).iterdir())), 1)

    def test_no_cache_is_needed(self):
        self.assert_answers(env={"STENCILC_CACHE": self.folder / "answer.stc/cache"})
        self.assert_answers(env={"STENCILC_CACHE": None, "HOME": None, "XDG_CACHE_HOME": None})


class LongPrograms(WithFakeCompilers):
    def setUp(self):
        super().setUp()
        if os.cpu_count() < 2:
            self.skipTest("there is only one processor")
        filler = "length(ARGS) > 9 && println(ARGS[%d])\n"
        self.write("long.stc", "".join(filler % n for n in range(1, 99)) + "println(sum(ones(42)))")

    def test_the_parts_make_one_program(self):
        self.assertEqual(self.stencilc("run", "long.stc").stdout, "42.0\n")
        self.assertEqual(sum(" -DSTC_PART=" in use for use in self.uses()), 3)

    def test_a_part_that_fails_is_reported(self):
        self.add_compiler("clang", 'case "$*" in *VECTOR_PART*) echo no vectors; exit 1; esac')
        self.assertIn("no vectors", self.stencilc("run", "long.stc", status=1).stderr)


class Running(WithFakeCompilers):
    def test_arguments_and_status_pass_through(self):
        source = "for word in ARGS\n    println(word)\nend\nexit(7)\n"
        result = self.run_source(source, "--", "a b", "-O9", "--", "$x", status=7)
        self.assertEqual(result.stdout, "a b\n-O9\n--\n$x\n")

    def test_signals_reach_the_program(self):
        waiting = "began = time()\nwhile time() < began + 30\nend\n"
        self.write("wait.stc", 'println("ready")\nflush(stdout)\n' + waiting)
        with self.start("run", "wait.stc") as process:
            self.assertEqual(process.stdout.readline(), "ready\n")
            process.terminate()
            self.assertEqual(process.wait(), -signal.SIGTERM)

    def test_an_interrupted_compilation_leaves_nothing(self):
        self.add_compiler("clang", before="kill -TERM $PPID $$")
        self.stencilc("build", "answer.stc", status=-signal.SIGTERM)
        self.assertFalse((self.folder / "answer").exists())

    def test_only_run_compiles_for_this_machine(self):
        self.assert_answers()
        self.stencilc("build", "answer.stc")
        self.assertEqual(self.call("./answer").stdout, "42\n")
        self.assertEqual(["NATIVE" in use for use in self.uses()], [True, False])

    def test_a_shared_library_serves_a_c_program(self):
        consumer = ROOT / "tests/consumer"
        self.stencilc("build", consumer / "heat.stc", "-o", "libheat.so")
        flags = [*STRICT_C, *sanitizer_flags(), "-I.", f"-I{INCLUDE}", "-L.", "-lheat", "-lm"]
        self.call(REAL_CC, consumer / "main.c", *flags)
        result = self.call("./a.out", env={"LD_LIBRARY_PATH": "."})
        self.assertEqual(result.stdout, "0 wrong points\n")


class Compilers(WithFakeCompilers):
    NO_OPENMP = 'case "$*" in *-fopenmp*) echo "omp.h not found" >&2; exit 1;; esac'

    def test_the_option_outranks_the_variable(self):
        self.add_compiler("one")
        self.add_compiler("two")
        self.assert_answers(env={"STENCILC_CC": "one"})
        self.assert_answers("--cc=bin/two", env={"STENCILC_CC": "one"})
        self.assertEqual([use.split()[0] for use in self.uses()], ["one", "two"])

    def test_a_compiler_without_openmp_is_passed_over(self):
        self.add_compiler("clang", before=self.NO_OPENMP)
        self.add_compiler("gcc")
        self.assert_answers()
        self.assertTrue(self.uses()[-1].startswith("gcc "))
        report = self.stencilc("doctor").stdout
        self.assertRegex(report, r"(?s)omp.h not found.*libomp-dev.*bin/gcc.*is the one used")

    def test_a_named_compiler_without_openmp_is_an_error(self):
        self.add_compiler("clang", before=self.NO_OPENMP)
        for words in ["run", "answer.stc"], ["doctor"]:
            self.assertIn("libomp-dev", self.stencilc(*words, "--cc=clang", status=1).stderr)

    def test_no_compiler_at_all(self):
        result = self.stencilc("run", "answer.stc", env={"PATH": self.folder}, status=1)
        self.assertIn("apt install", result.stderr)

    def test_a_failure_shows_the_compilers_words_and_keeps_the_old_executable(self):
        self.write("answer", "old")
        flags = {"STENCILC_CFLAGS": "-lno_such_library"}
        result = self.stencilc("build", "answer.stc", env=flags, status=1)
        self.assertIn("no_such_library", result.stderr)
        self.assertEqual(self.read("answer"), "old")

    def test_a_missing_temporary_folder(self):
        result = self.stencilc("run", "answer.stc", env={"TMPDIR": "absent"}, status=1)
        self.assertIn("TMPDIR", result.stderr)


if __name__ == "__main__":
    unittest.main()

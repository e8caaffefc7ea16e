"""Builds emitted C by hand, as a user would, with every warning an error."""

import os

from support import BUILD, INCLUDE, STRICT_C, Case, sanitizer_flags

COMPILER = os.environ.get("STENCILC_CC", "gcc")


class BuildCase(Case):
    def build(self, *words):
        """Compiles sources and flags into ./program. Undefined behaviour ends it."""
        checks = sanitizer_flags() or ["-O1", "-fsanitize=undefined"]
        library = BUILD / "runtime" / "libstencilc.a"
        flags = [*STRICT_C, *checks, "-fno-sanitize-recover", "-fopenmp", f"-I{INCLUDE}"]
        self.call(COMPILER, *flags, *words, library, "-lm", "-o", "program")

    def assert_clean(self, source):
        for compiler in "gcc", "clang":
            self.call(compiler, *STRICT_C, "-fopenmp", "-fsyntax-only", f"-I{INCLUDE}", source)

    def run_built(self, text, *flags, status=0):
        """Emits, builds and runs a program."""
        self.emit_source(text)
        self.assert_clean("program.c")
        self.build("program.c", *flags)
        return self.call("./program", status=status)

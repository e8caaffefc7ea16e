"""Installs the packages that peers/requirements.txt pins, and runs the programs that use them."""

import os
import re
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from types import TracebackType
from typing import Self

from contest import HERE, Case, Failure, Result, call, parse_result

REQUIREMENTS = HERE / "peers/requirements.txt"


def thread_count() -> int:
    return int(os.environ.get("OMP_NUM_THREADS", len(os.sched_getaffinity(0))))


def version_of(package: str) -> str:
    return str(re.findall(rf"^{package}==(.+)$", REQUIREMENTS.read_text(), re.MULTILINE)[0])


def install(cache: Path) -> None:
    venv = cache / "venv"
    record = venv / REQUIREMENTS.name
    if record.exists() and record.read_text() == REQUIREMENTS.read_text():
        return
    print(f"Installing the peers in {venv}", file=sys.stderr)
    call(sys.executable, "-m", "venv", "--clear", venv)
    call(venv / "bin/pip", "install", "--quiet", "--disable-pip-version-check", "-r", REQUIREMENTS)
    record.write_text(REQUIREMENTS.read_text())


class Peer:
    """A peer's program. It stays alive between rounds, so it compiles and tunes only once."""

    def __init__(self, cache: Path, case: Case, package: str, *flags: str) -> None:
        compiled = cache / "compiled"
        compiled.mkdir(parents=True, exist_ok=True)
        environment = {
            **os.environ,
            **dict.fromkeys(("TMPDIR", "XDG_CACHE_HOME", "XDG_CONFIG_HOME"), str(compiled)),
            **dict.fromkeys(("OMP_NUM_THREADS", "HL_NUM_THREADS"), str(thread_count())),
            "OMP_PROC_BIND": "true",
        }
        command = [str(cache / "venv/bin/python"), str(HERE / f"peers/with_{package}.py"), *flags]
        command += [case.name, str(case.size), str(case.steps)]
        command += ["float32" if case.float32 else "float64"]
        self.errors = tempfile.TemporaryFile("w+")  # noqa: SIM115
        try:
            self.process = subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self.errors,
                env=environment,
                text=True,
            )
        except OSError as error:
            raise Failure(f"cannot run {command[0]}: {error.strerror}") from error

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: object, trace: TracebackType | None
    ) -> None:
        self.process.kill()
        self.process.communicate()
        self.errors.close()

    def read_through(self, word: str) -> list[str]:
        assert self.process.stdout
        lines = []
        for line in self.process.stdout:
            lines.append(line)
            if line.startswith(word):
                return lines
        status = self.process.wait()
        self.errors.seek(0)
        raise Failure(f"it ended with status {status}\n{self.errors.read()}")

    def tune(self) -> str:
        """Waits until the peer is ready, and returns the settings that it chose."""
        return self.read_through("ready")[-1].removeprefix("ready").strip()

    def __call__(self) -> Result:
        assert self.process.stdin
        with suppress(BrokenPipeError):  # reading will tell why it ended
            os.write(self.process.stdin.fileno(), b"\n")
        return parse_result(self.read_through("check"))

"""Runs git, through GitPython, in one folder and with exactly the environment given."""

import os
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from ledger.model.errors import Unavailable


class Answer(NamedTuple):
    code: int
    output: str
    problem: str


class Git:
    def __init__(self, folder: Path, env: Mapping[str, str]) -> None:
        try:
            import git
        except ImportError as error:
            raise Unavailable("git is not installed") from error
        self._git = git.Git()
        self._folder, self._env = folder, env

    @classmethod
    def in_bare(cls, folder: Path, env: Mapping[str, str]) -> "Git":
        """Git is told where the repository is, so it never looks for one, however broken."""
        return cls(folder, {**env, "GIT_DIR": str(folder)})

    def run(self, *argv: str, timeout: float | None = None) -> Answer:
        answer = self._git.execute(
            self._command(argv),
            env=self._env,
            with_extended_output=True,
            with_exceptions=False,
            kill_after_timeout=timeout,
        )
        return Answer(*answer)

    @contextmanager
    def start(self, *argv: str) -> Iterator["subprocess.Popen[bytes]"]:
        started = self._git.execute(self._command(argv), env=self._env, as_process=True)
        assert started.proc
        with started.proc as process:
            yield process

    def _command(self, argv: Sequence[str]) -> list[str]:
        # GitPython can add to the variables that git inherits, but cannot take one away.
        unset = [word for name in os.environ if name not in self._env for word in ("-u", name)]
        return ["env", *unset, "git", "-C", str(self._folder), *argv]

"""A command that has ended, and whose doing it is if it failed."""

import builtins
import os
import re
from pathlib import Path

from msgspec import Struct

from ledger.judge import obstacles
from ledger.judge.obstacles import Weight
from ledger.model.error_output import Traceback, complaint, tracebacks
from ledger.model.obstacles import Cause, Failure
from ledger.model.replies import Origin, Threw
from ledger.model.setup import is_npm
from ledger.model.values import clip
from ledger.probes.context import ProbeContext
from ledger.probes.javascript.crashes import crash

_IMPORT_FAILURE = re.compile(r"^(ImportError|ModuleNotFoundError): (.*)\Z", re.MULTILINE)
_IMPORTED_FROM = re.compile(r" \((/.+)\)$")
_PYTHON = re.compile(r"python[\d.]*")
_STANDARD_LIBRARY = re.compile(r"<frozen |.*/lib(64)?/python3[.\d]*t?/(?!(site|dist)-packages/)")


class EndedCommand(Struct, frozen=True):
    argv: list[str]
    exit_code: int
    stdout: str
    stderr: str
    context: ProbeContext

    @property
    def name(self) -> str:
        return f"`{clip(' '.join(self.argv), 100)}`"

    @property
    def output(self) -> str:
        return self.stdout + self.stderr

    @property
    def complaint(self) -> str:
        return (complaint(self.stderr) or complaint(self.stdout)) if self.exit_code else ""

    @property
    def ending(self) -> str:
        ending = f"{self.name} exited with code {self.exit_code}"
        return f"{ending}: {self.complaint}" if self.complaint else ending

    def is_the_packages_doing(self) -> bool:
        raised = tracebacks(self.stderr)
        return self.is_own_program() or bool(raised and self._is_own(_last_file(raised[-1])))

    def is_own_program(self) -> bool:
        """One that the package installs, or one of its modules under `python -m`."""
        if not self.context.claim.setup.package:
            return False
        program, *arguments = self.argv
        environment = self.context.environment()
        if _PYTHON.fullmatch(os.path.basename(program)) and "-m" in arguments[:-1]:
            module = arguments[arguments.index("-m") + 1].replace(".", "/")
            return any(self._is_own(f"{folder}/{module}") for folder in environment.search_path)
        return program in environment.programs_of(self.context.release().name)

    def obstacle(self, failures: list[Failure]) -> Cause | None:
        """What the machine withheld from it or ran out of, which no matcher can overrule."""
        has_network = self.context.claim.needs.network
        cause = obstacles.cause_of(
            failures, self.stderr, at_least=Weight.WITHHELD, has_network=has_network
        )
        if cause or self.stderr.strip():
            return cause
        # Without stderr, a full disk is told on stdout. Other words there may be mere findings.
        return obstacles.cause_of(text=self.stdout, at_least=Weight.EXHAUSTED)

    def breakage(self) -> Threw | None:
        """As a worker would describe it, if the program died of an import or in a dependency."""
        if (crashed := self._crash_of_node()) and crashed.origin in ("import", "dependency"):
            return crashed
        raised = tracebacks(self.stderr)
        if failed := _IMPORT_FAILURE.search(self.stderr.rstrip()):
            last = Traceback(failed[1], failed[2], raised[-1].frames if raised else [])
            return self._described(last, "import")
        for traceback in raised:
            if _passes_through_an_import(traceback):
                return self._described(traceback, "import")
        return None

    def exception(self) -> Threw | None:
        """As a worker would describe it, if an exception ended it."""
        if not (raised := tracebacks(self.stderr)):
            return self._crash_of_node()
        file = _last_file(raised[-1])
        if self._is_own(file):
            return self._described(raised[-1], "subject")
        return self._described(raised[-1], "dependency" if "-packages/" in file else "script")

    def _crash_of_node(self) -> Threw | None:
        if not is_npm(self.context.claim.package):
            return None
        return crash(self.stderr, self.context.modules())

    def _described(self, traceback: Traceback, origin: Origin) -> Threw:
        known = getattr(builtins, traceback.exception, None)
        classes = [traceback.exception, "builtins.Exception", "builtins.BaseException"]
        if isinstance(known, type):
            classes = [f"builtins.{cls.__name__}" for cls in known.__mro__[:-1]]
        files = [_last_file(traceback), *_IMPORTED_FROM.findall(traceback.message)]
        return Threw(classes, traceback.message, origin, files_at_fault=files)

    def _is_own(self, file: str) -> bool:
        if not os.path.isabs(file):
            return False
        path = Path(file).resolve()
        own = [module.resolve() for module in self.context.modules()]
        return any(path.is_relative_to(root) or path == root.with_suffix("") for root in own)


def _last_file(traceback: Traceback) -> str:
    """The standard library raises on behalf of whoever called it."""
    files = [file for file, _ in traceback.frames if not _STANDARD_LIBRARY.match(file)]
    return files[-1] if files else ""


def _passes_through_an_import(traceback: Traceback) -> bool:
    """The program itself is one module being run; any other is being imported."""
    modules = [file for file, function in traceback.frames if function == "<module>"]
    return len(modules) > 1 or any(file.endswith("/__init__.py") for file in modules)

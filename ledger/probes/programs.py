"""What `command` and `mcp` share: whose doing a program's failure is, and what it could not see."""

import os
import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path

from msgspec import Struct

from ledger.ecosystems import ecosystem_of
from ledger.ecosystems.interface import Language
from ledger.ecosystems.python import crashes
from ledger.judge import obstacles
from ledger.judge.obstacles import NOT_FOUND, Weight
from ledger.model.causes import Failure, Obstacle, Obstruction
from ledger.model.claim import Probe
from ledger.model.error_output import complaint
from ledger.model.errors import Obstructed
from ledger.model.replies import Threw
from ledger.model.values import clip
from ledger.probes.context import ProbeContext
from ledger.probes.options import relative_path

_PYTHON = re.compile(r"python[\d.]*")
_WORD = re.compile(r"""[^\s'"`‘’=(),;:<>|&@\[\]]+""")
_MOST_WORDS = 1000


def scripts_named(probe: Probe) -> Iterator[str]:
    """The working directory starts empty, so files under probes/ that it names are copied in."""
    for argument in probe.target:
        if argument.removeprefix("./").startswith("probes/") and ".." not in argument:
            yield relative_path(argument)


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
        raised = crashes.crash(self.stderr, self.context.modules())
        return self.is_own_program() or bool(raised and raised.origin == "subject")

    def is_own_program(self) -> bool:
        """One that the package installs, or one of its modules under `python -m`."""
        if not self.context.claim.setup.package:
            return False
        program, *arguments = self.argv
        environment = self.context.environment()
        if _PYTHON.fullmatch(os.path.basename(program)) and "-m" in arguments[:-1]:
            module = arguments[arguments.index("-m") + 1].replace(".", "/")
            paths = [f"{folder}/{module}" for folder in environment.search_path]
            return any(crashes.is_own(path, self.context.modules()) for path in paths)
        return program in environment.programs_of(self.context.release().name)

    def obstacle(self, failures: list[Failure]) -> Obstruction | None:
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
        lacks_module = obstacles.tells_of(self.stderr, Obstacle.MODULE)
        for language in self._languages:
            if raised := language.load_failure(self.stderr, self.context.modules(), lacks_module):
                return raised
        return None

    def exception(self) -> Threw | None:
        """As a worker would describe it, if an exception ended it."""
        for language in self._languages:
            if raised := language.crash(self.stderr, self.context.modules()):
                return raised
        return None

    @property
    def _languages(self) -> list[Language]:
        """A claim about any package may run a Python program."""
        ecosystems = dict.fromkeys([ecosystem_of(None), ecosystem_of(self.context.claim.package)])
        return [ecosystem.language for ecosystem in ecosystems]


def files_missed(command: EndedCommand) -> Iterator[str]:
    """The hidden files that its output says are not there."""
    lines = "\n".join(filter(NOT_FOUND.search, command.output.splitlines()))
    yield from (path for path in files_named(command) if path in lines)
    if command.exit_code:
        yield from hidden_among(_paths_in(lines, command.context), command.context)


def files_named(command: EndedCommand) -> Iterator[str]:
    """The hidden files in its arguments: whole, after `--option=`, or inside a line of code."""
    for before, argument in pairwise(command.argv):
        if before == "-m" or _is_subcommand(argument, command):
            continue
        value = argument.partition("=")[2] if argument.startswith("-") else ""
        yield from hidden_among(
            [argument, value, *_paths_in(argument, command.context)], command.context
        )


def hidden_among(paths: Iterable[str], context: ProbeContext) -> Iterator[str]:
    """The paths that exist, and that the sandbox keeps from the probe."""
    root = context.root
    for path in paths:
        if os.path.exists(root / path) and not _is_shown(os.path.normpath(path), context):
            yield path


def refuse_hidden(paths: Iterable[str], what: str) -> None:
    for path in paths:
        remedy = f"Add `needs: {{workspace: [{os.path.normpath(path)}]}}`"
        if os.path.isabs(path) or path.startswith("../"):
            remedy = "Name it by a path within the workspace, there and in `needs.workspace`"
        reason = f"{what} cannot see {path}, which the sandbox hides. {remedy}."
        raise Obstructed(reason, Obstruction(Obstacle.HIDDEN_FILE))


def _paths_in(text: str, context: ProbeContext) -> Iterator[str]:
    """Amid other text, a plain word that is also a folder's name is taken for a word."""
    for word in list(dict.fromkeys(_WORD.findall(text)))[:_MOST_WORDS]:
        if "/" in word or os.path.isfile(context.root / word):
            yield word


def _is_subcommand(argument: str, command: EndedCommand) -> bool:
    """As in `tool build`, run from a workspace that happens to have a folder of that name."""
    if not argument.isalpha() or not os.path.isdir(command.context.root / argument):
        return False
    is_mentioned = argument in command.output or NOT_FOUND.search(command.output)
    return not is_mentioned and command.is_own_program()


def _is_shown(path: str, context: ProbeContext) -> bool:
    if not os.path.isabs(path):
        given = [*context.claim.scripts, *context.copies()]
        return path in (".", "..") or any(f"{name}/".startswith(f"{path}/") for name in given)
    if not context.hides_files or not Path(path).is_relative_to(context.root):
        return True
    return any(map(Path(path).is_relative_to, context.environment().readable))

"""Files that a command was meant to read, and that the sandbox kept from it."""

import os
import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path

from ledger.judge.obstacles import NOT_FOUND
from ledger.model.obstacles import Cause, Obstacle, Obstructed
from ledger.probes.context import ProbeContext
from ledger.probes.ended_command import EndedCommand

_WORD = re.compile(r"""[^\s'"`‘’=(),;:<>|&@\[\]]+""")
_MOST_WORDS = 1000


def missed(command: EndedCommand) -> Iterator[str]:
    """Those that its output says are not there."""
    lines = "\n".join(filter(NOT_FOUND.search, command.output.splitlines()))
    yield from (path for path in named(command) if path in lines)
    if command.exit_code:
        yield from hidden(_paths_in(lines, command.context), command.context)


def named(command: EndedCommand) -> Iterator[str]:
    """Those in its arguments: whole, after `--option=`, or inside a line of shell or Python."""
    for before, argument in pairwise(command.argv):
        if before == "-m" or _is_subcommand(argument, command):
            continue
        value = argument.partition("=")[2] if argument.startswith("-") else ""
        yield from hidden([argument, value, *_paths_in(argument, command.context)], command.context)


def hidden(paths: Iterable[str], context: ProbeContext) -> Iterator[str]:
    root = context.root
    for path in paths:
        if os.path.exists(root / path) and not _is_shown(os.path.normpath(path), context):
            yield path


def refuse(paths: Iterable[str], what: str) -> None:
    for path in paths:
        remedy = f"Add `needs: {{workspace: [{os.path.normpath(path)}]}}`"
        if os.path.isabs(path) or path.startswith("../"):
            remedy = "Name it by a path within the workspace, there and in `needs.workspace`"
        reason = f"{what} cannot see {path}, which the sandbox hides. {remedy}."
        raise Obstructed(reason, Cause(Obstacle.HIDDEN_FILE))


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

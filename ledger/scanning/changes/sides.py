"""The project before a change, and which findings it already had."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from functools import cache
from pathlib import Path
from typing import TypeVar

from msgspec import Struct

from ledger.model.errors import LedgerError
from ledger.model.reports.scan import Checked, Notice
from ledger.scanning.code import Code
from ledger.scanning.project.declared import Project
from ledger.scanning.project.find import read_project
from ledger.system.files import MOST_BYTES
from ledger.system.revisions import Revision
from ledger.uses.files import is_excluded, python_files

Finding = TypeVar("Finding", Checked, Notice)
RELATIVE_IMPORT = re.compile(rb"\bfrom\s*\.")


class Before(Struct, frozen=True):
    project: Project
    code: Code
    # The files of both sides whose text the other side does not have at that path.
    edited: Sequence[Path] = ()


def before_at(
    revision: Revision,
    ref: str,
    root: Path,
    paths: Sequence[str],
    files: Sequence[Path],
    globs: Sequence[str],
) -> Before:
    """`files` are today's. A project that did not exist then has no dependencies and no code."""
    folder = revision.then(root)
    try:
        project = read_project([str(folder)]) if folder.is_dir() else None
    except LedgerError as error:
        said = re.sub(rf"\S*{re.escape(revision.copy.name)}/", "", str(error))
        raise LedgerError(
            f"the project cannot be read as it was at {ref}, so what moved is not known: {said}\n"
            "Compare with another revision, or scan without `--since`."
        ) from error
    old = {
        revision.now(file): file
        for path in paths
        for file in python_files([str(revision.then(path))])
        if not is_excluded(revision.now(file), Path(path), globs)
    }
    if not project or project.root != folder:
        project, old = Project(folder, ()), {}
    new = {file.parent.resolve() / file.name: file for file in files}
    same = {key for key in old.keys() & new.keys() if lines_of(old[key]) == lines_of(new[key])}
    edited = [file for side in (old, new) for key, file in side.items() if key not in same]
    return Before(project, Code(list(old.values())), edited)


def lines_of(file: Path) -> list[bytes]:
    """Without their ends, which git may have converted."""
    try:
        with file.open("rb") as stream:
            return stream.read(MOST_BYTES + 1).splitlines()
    except OSError:
        return []


def only_new(now: Sequence[Finding], then: Sequence[Finding]) -> list[Finding]:
    """Each old finding accounts for one of its name, and first for the one most like it."""
    lines = cache(lambda file: lines_of(Path(file)))

    def what(each: Finding) -> Hashable:
        return each.package, each.name, each.kind if isinstance(each, Notice) else each.at

    def text(each: Finding) -> bytes:
        return b"".join(lines(each.file)[each.line - 1 : each.line]).strip()

    likenesses: list[Callable[[Finding], Hashable]] = [
        lambda each: (what(each), text(each), Path(each.file).name, each.line),
        lambda each: (what(each), text(each), Path(each.file).name),
        lambda each: (what(each), text(each)),
        what,
    ]
    for key in likenesses:
        now, then = _without(now, then, key), _without(then, now, key)
    return list(now)


def _without(
    these: Sequence[Finding], those: Sequence[Finding], key: Callable[[Finding], Hashable]
) -> list[Finding]:
    spare, left = Counter(map(key, those)), []
    for each in these:
        spare[key(each)] -= 1
        if spare[key(each)] < 0:
            left.append(each)
    return left

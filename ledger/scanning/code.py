"""The user's code: what it takes from packages, and which modules are its own."""

import re
import sys
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from itertools import chain
from pathlib import Path

from msgspec.structs import replace

from ledger.model.reports.scan import Place
from ledger.uses.find import uses_in_files, uses_in_text
from ledger.uses.instances import with_uses_through_objects, with_uses_through_objects_in_text
from ledger.uses.records import FoundUses, Guard

SHARES_ITS_FOLDER = re.compile(rb"\b(extend_path|declare_namespace)\(")


class Code:
    """Files, or a text that is no file. A folder among the files could not be listed."""

    def __init__(self, files: Sequence[Path] = (), text: str | None = None) -> None:
        self.files, self._text = files, text

    @cached_property
    def found(self) -> FoundUses:
        """What can be seen with nothing installed."""
        if self._text is not None:
            return uses_in_text(self._text)
        found = uses_in_files([str(file) for file in self.files if not file.is_dir()])
        closed = [f"{file}:1: this folder cannot be listed" for file in self.files if file.is_dir()]
        return replace(found, unread=[*found.unread, *closed])

    def followed(
        self, modules: Iterable[Iterable[str]], *sides: Iterable[Sequence[str]]
    ) -> FoundUses:
        """With the uses through objects of some packages.

        `modules` has those of each package, and a side has the search path of each, newest first.
        """
        names = sorted(set(chain(*modules)))
        paths = (tuple(dict.fromkeys(chain(*side))) for side in sides)
        environments = [list(path) for path in dict.fromkeys(paths) if path]
        if not (names and environments):
            return self.found
        if self._text is not None:
            return with_uses_through_objects_in_text(self.found, self._text, names, environments)
        return with_uses_through_objects(self.found, self.files, names, environments)


def unfollowed_in(found: FoundUses) -> set[Place]:
    return {Place(each.file, each.line, each.dotted, each.how) for each in found.unfollowed}


def unexplained_imports(code: FoundUses, known: Collection[str]) -> FoundUses:
    """Those that the code cannot do without, of modules that are neither known nor Python's."""
    prefixes = tuple(f"{module}." for module in (*known, *sys.stdlib_module_names))
    imports = [use for use in code.uses if use.access != "attribute" and not use.in_string]
    needed = [use for use in imports if not use.guard & Guard.MISSING_MODULE]
    return FoundUses([use for use in needed if not f"{use.dotted}.".startswith(prefixes)])


def own_modules(root: Path) -> set[str]:
    """What an import finds in the project itself, ahead of any dependency."""
    names = set()
    for folder in (root, root / "src"):
        names |= {file.stem for file in folder.glob("*.py")}
        for start in folder.glob("*/__init__.py"):
            if start.is_file() and not SHARES_ITS_FOLDER.search(start.read_bytes()):
                names.add(start.parent.name)
    return names


def top_level_names(files: Iterable[Path]) -> set[str]:
    """The names by which these files are imported, each with its folder on the path."""
    names = set()
    for file in files:
        while (file.absolute().parent / "__init__.py").is_file() and file.absolute().parent.name:
            file = file.absolute().parent
        names.add(file.stem)
    return names

"""Finds the user's Python files, and in them the uses of a package's modules."""

import ast
import warnings
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ledger.scanning.usage import Use, uses_in
from ledger.system.files import MOST_BYTES, files_under

_NOT_SOURCE = ("node_modules", "site-packages", "__pycache__")


@dataclass
class FoundUses:
    # Each with the file that it is in.
    uses: list[tuple[str, Use]] = field(default_factory=list)
    # The files that could not be parsed, each with the line and the reason.
    unread: list[str] = field(default_factory=list)


def module_names(modules: Iterable[Path], search_path: Sequence[str]) -> Iterator[str]:
    """The names by which these installed files and folders are imported."""
    for path in modules:
        root = next(root for root in search_path if path.is_relative_to(root))
        yield ".".join(part.partition(".")[0] for part in path.relative_to(root).parts)


def find_uses(paths: Sequence[str], modules: Iterable[str]) -> FoundUses:
    prefixes = tuple(f"{module}." for module in modules)
    found = FoundUses()
    for file in dict.fromkeys(_python_files(paths)):
        try:
            uses = _uses_in_file(file)
        except SyntaxError as error:
            found.unread.append(f"{file}:{error.lineno or 1}: {error.msg}")
        except (ValueError, OSError, RecursionError, MemoryError) as error:
            found.unread.append(f"{file}:1: {error}")
        else:
            ours = [use for use in uses if f"{use.meaning.dotted}.".startswith(prefixes)]
            found.uses += [(str(file), use) for use in ours]
    return found


def _uses_in_file(file: Path) -> list[Use]:
    if file.stat().st_size > MOST_BYTES:
        raise ValueError(f"it is larger than {MOST_BYTES >> 20} MB")
    with warnings.catch_warnings(action="ignore"):
        return uses_in(ast.parse(file.read_bytes()))


def _python_files(paths: Sequence[str]) -> list[Path]:
    """A file that is named outright counts whatever its suffix."""
    named = set(map(Path, paths))
    files = files_under(paths, _is_passed_over)
    return [file for file in files if file.suffix == ".py" or file in named]


def _is_passed_over(folder: Path) -> bool:
    is_environment = (folder / "pyvenv.cfg").exists()
    return is_environment or folder.name.startswith(".") or folder.name in _NOT_SOURCE

"""Finds the user's Python files, and parses them."""

import ast
import warnings
from collections.abc import Iterable, Iterator, Sequence
from importlib.util import decode_source
from pathlib import Path

from ledger.scanning.sources import Parsed, Sources
from ledger.system.files import MOST_BYTES, files_under

_NOT_SOURCE = ("node_modules", "site-packages", "__pycache__")
_NOT_PYTHON = (
    *(".md", ".markdown", ".rst", ".txt", ".csv", ".tsv", ".json", ".yaml", ".yml"),
    *(".toml", ".cfg", ".ini", ".in", ".lock", ".log", ".html", ".sh", ".js", ".ts"),
)


def module_names(modules: Iterable[Path], search_path: Sequence[str]) -> Iterator[str]:
    """The names by which these installed files and folders are imported."""
    for path in modules:
        root = next(root for root in search_path if path.is_relative_to(root))
        yield ".".join(part.partition(".")[0] for part in path.relative_to(root).parts)


def read_sources(paths: Sequence[str]) -> Sources:
    parsed, unread = [], []
    for file in python_files(paths):
        try:
            parsed.append(_parse(file))
        except SyntaxError as error:
            unread.append(f"{file}:{error.lineno or 1}: {error.msg}")
        except (ValueError, OSError, RecursionError, MemoryError) as error:
            unread.append(f"{file}:1: {error}")
    return Sources(parsed, unread)


def _parse(file: Path) -> Parsed:
    if file.stat().st_size > MOST_BYTES:
        raise ValueError(f"it is larger than {MOST_BYTES >> 20} MB")
    data = file.read_bytes()
    with warnings.catch_warnings(action="ignore"):
        tree = ast.parse(data)
    return Parsed(file, decode_source(data), tree)


def python_files(paths: Sequence[str]) -> list[Path]:
    """A file that is named outright counts unless its suffix is that of prose or data."""
    named = set(map(Path, paths))
    files = files_under(paths, _is_passed_over)
    return [
        file
        for file in dict.fromkeys(files)
        if file.suffix == ".py" or (file in named and _is_script(file))
    ]


def _is_script(file: Path) -> bool:
    return file.suffix.lower() not in _NOT_PYTHON


def _is_passed_over(folder: Path) -> bool:
    is_environment = (folder / "pyvenv.cfg").exists()
    return is_environment or folder.name.startswith(".") or folder.name in _NOT_SOURCE

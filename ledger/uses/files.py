"""Finds the user's Python files, and parses them."""

from collections.abc import Sequence
from pathlib import Path

from ledger.system.files import MOST_BYTES, files_under
from ledger.uses.sources import UNREADABLE, Parsed, Sources, parse, unread_note

_NOT_SOURCE = ("node_modules", "site-packages", "__pycache__")
_NOT_PYTHON = (
    *(".md", ".markdown", ".rst", ".txt", ".csv", ".tsv", ".json", ".yaml", ".yml"),
    *(".toml", ".cfg", ".ini", ".in", ".lock", ".log", ".html", ".sh", ".js", ".ts"),
)


def read_sources(paths: Sequence[str], exclude: Sequence[str] = ()) -> Sources:
    """Parses the Python files at and under these paths."""
    parsed, unread = [], []
    for file in python_files(paths, exclude):
        try:
            parsed.append(read_source(file))
        except UNREADABLE as error:
            unread.append(unread_note(file, error))
    return Sources(parsed, unread)


def read_source(file: Path) -> Parsed:
    """A file's Python text, and its tree. Raises one of UNREADABLE."""
    if file.stat().st_size > MOST_BYTES:
        raise ValueError(f"it is larger than {MOST_BYTES >> 20} MB")
    return parse(file.read_bytes(), file)


def python_files(paths: Sequence[str], exclude: Sequence[str] = ()) -> list[Path]:
    """A file that is named outright counts unless its suffix is that of prose or data."""
    named = set(map(Path, paths))
    files = files_under(paths, _is_passed_over)
    return [
        file
        for file in dict.fromkeys(files)
        if file.suffix == ".py" or (file in named and _is_script(file))
        if not any(each.match(glob) for each in (file, *file.parents) for glob in exclude)
    ]


def _is_script(file: Path) -> bool:
    return file.suffix.lower() not in _NOT_PYTHON


def _is_passed_over(folder: Path) -> bool:
    is_environment = (folder / "pyvenv.cfg").exists()
    return is_environment or folder.name.startswith(".") or folder.name in _NOT_SOURCE

"""Finds the user's Python files, and parses them."""

import os
import re
import tokenize
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from importlib.util import decode_source
from pathlib import Path

from ledger.system.files import MOST_BYTES, files_under
from ledger.system.git import ignored_by_git
from ledger.uses.newer_syntax import in_older_syntax
from ledger.uses.notebooks import notebook_code
from ledger.uses.sources import UNREADABLE, Parsed, Sources, parse, unread_note

_NOT_SOURCE = ("node_modules", "site-packages", "__pycache__")
_NOT_PYTHON = (
    *(".md", ".markdown", ".rst", ".txt", ".csv", ".tsv", ".json", ".yaml", ".yml"),
    *(".toml", ".cfg", ".ini", ".in", ".lock", ".log", ".html", ".sh", ".js", ".ts"),
)
_PYTHON = (".py", ".pyw", ".ipynb")
# With any other suffix, a file with a shebang is more likely a template.
_MAYBE_SCRIPT = ("", ".cgi", ".fcgi", ".wsgi")
_SHEBANG = re.compile(rb"#!.*\b(python[\d.]*|pypy[\d.]*|uv run.*--script)(\s|$)")


def read_sources(paths: Sequence[str], exclude: Sequence[str] = ()) -> Sources:
    """Parses the Python files at and under these paths."""
    parsed, unread = [], []
    for file in python_files(paths, exclude):
        try:
            parsed.append(read_source(file))
        except UNREADABLE as error:
            unread.append(unread_note(_encodable(file), error))
    return Sources(parsed, unread)


def read_source(file: Path) -> Parsed:
    """A file's Python text, and its tree. Raises one of UNREADABLE.

    The text has the file's line numbers, but is rewritten for a notebook and for newer syntax.
    """
    if file.stat().st_size > MOST_BYTES:
        raise ValueError(f"it is larger than {MOST_BYTES >> 20} MB")
    text = decode_source(file.read_bytes())
    if file.suffix == ".ipynb":
        text = notebook_code(text)
    try:
        return parse(text, _encodable(file))
    except SyntaxError as error:
        try:
            older = in_older_syntax(text)
        except (SyntaxError, tokenize.TokenError):
            raise error from None
    return parse(older, _encodable(file))


def _encodable(file: Path) -> Path:
    """A file's name need not be UTF-8, but the caches and reports that hold it are."""
    return Path(str(file).encode(errors="backslashreplace").decode())


def python_files(paths: Sequence[str], exclude: Sequence[str] = ()) -> list[Path]:
    """A path that is named outright counts even if git ignores it, but not if it is excluded."""
    files = (
        file
        for path in map(Path, paths)
        for file in _python_files_at(path)
        if not is_excluded(file, path, exclude)
    )
    return list(dict.fromkeys(files))


def is_excluded(file: Path, scanned: Path, globs: Sequence[str]) -> bool:
    """Whether a glob fits the file or a folder that it is in, with any folders before it."""
    if not globs:
        return False
    # The names of folders above both the current one and the scanned one say nothing.
    start = Path.cwd() if file.absolute().is_relative_to(Path.cwd()) else scanned
    relative = f"/{os.path.relpath(file, start)}/"
    for glob in map(os.path.normpath, globs):
        if os.path.isabs(glob):
            name, pattern = f"{os.path.abspath(file)}/", f"{glob}/*"
        else:
            name, pattern = relative, f"*/{glob}/*"
        # `**` may stand for no folder at all.
        if fnmatchcase(name, pattern) or fnmatchcase(name, pattern.replace("/**/", "/")):
            return True
    return False


def _python_files_at(path: Path) -> Iterator[Path]:
    """With the folders that cannot be listed, so that they are reported as not read."""
    if not path.is_dir():
        if path.is_file() and path.suffix.lower() not in _NOT_PYTHON:
            yield path
        return
    ignored, closed = ignored_by_git(path), []

    def passes_over(folder: Path) -> bool:
        if folder in ignored or folder.name.startswith(".") or folder.name in _NOT_SOURCE:
            return True
        if not os.access(folder, os.R_OK | os.X_OK):
            closed.append(folder)
            return True
        return (folder / "pyvenv.cfg").exists()

    for file in files_under([str(path)], passes_over):
        if file not in ignored and (file.suffix in _PYTHON or _has_python_shebang(file)):
            yield file
    yield from closed


def _has_python_shebang(file: Path) -> bool:
    if file.suffix not in _MAYBE_SCRIPT:
        return False
    try:
        with file.open("rb") as stream:
            return bool(_SHEBANG.match(stream.readline(256)))
    except OSError:
        return False

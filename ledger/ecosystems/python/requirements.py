"""Requirements and pip's requirements files, read without importing `packaging`."""

import re
from collections.abc import Iterator
from pathlib import Path

EXACT_PIN = re.compile(r"([\w.-]+)(\[[^]]*\])?\s*===?\s*[\w.!+-]+")
REQUIREMENT_FLAGS = ("-r", "--requirement")
CONSTRAINT_FLAGS = ("-c", "--constraint")

_COMMENT = re.compile(r"(^|\s)#.*")
_OPTION = re.compile(r"(-[a-zA-Z]|--[\w-]+)[\s=]*(.*)")
_TRAILING_OPTIONS = re.compile(r"\s--?[a-zA-Z].*")


def canonical_name(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def name_in(requirement: str) -> str:
    found = re.match(r"[\w.-]+", requirement)
    return found[0] if found else ""


def extras_in(requirement: str) -> str:
    """With their brackets."""
    found = re.search(r"\[[^]]*\]", requirement)
    return found[0] if found else ""


def project_pin(name: str, path: str) -> str:
    """With no version, so that nobody takes it for the index's package of that name."""
    return f"{name} @ {path}"


def project_in(pin: str) -> str | None:
    """The folder in the workspace, if it is the pin of a project."""
    path = pin.partition(" @ ")[2]
    return path if path.startswith(".") else None


def requirements_files(root: Path) -> list[Path]:
    patterns = ("*requirements*", "requirements/*")
    files = [file for pattern in patterns for file in sorted(root.glob(pattern))]
    return [file for file in files if file.suffix in (".in", ".txt")]


def entries_in(text: str) -> Iterator[tuple[int, str, str]]:
    """The line, flag and value of each option. A requirement is a value with an empty flag."""
    for number, line in _logical_lines(text):
        if not _OPTION.match(line):
            yield number, "", _TRAILING_OPTIONS.sub("", line)
            continue
        # One line may hold several, as in `--no-index --find-links wheels`.
        for part in re.split(r"\s+(?=--?[a-zA-Z])", line):
            if option := _OPTION.fullmatch(part):
                yield number, option[1], option[2].strip("\"'")


def _logical_lines(text: str) -> Iterator[tuple[int, str]]:
    """Without comments, and with continued lines joined. Each has its first line's number."""
    start, joined = 0, ""
    for number, line in enumerate([*text.split("\n"), ""], 1):
        start = start or number
        line = _COMMENT.sub("", line).rstrip()
        joined += line.removesuffix("\\")
        if not line.endswith("\\"):
            if joined.strip():
                yield start, joined.strip()
            start, joined = 0, ""

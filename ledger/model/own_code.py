"""How a claim names the user's own code: a project in `with`, and the tests of a `pytest` probe."""

import posixpath
import re

from msgspec import Struct

# Stands among a claim's brought paths for whichever of these files the workspace has.
PYTEST_SETTINGS = ":pytest"
PYTEST_SETTINGS_FILES = (
    *("pytest.toml", ".pytest.toml", "pytest.ini", ".pytest.ini", "pyproject.toml", "tox.ini"),
    *("setup.cfg", "conftest.py"),
)
_PROJECT = re.compile(r"([^][\0\n]+?)\s*(\[[\w.,\s-]*\])?")


class Project(Struct, frozen=True):
    # `.` or `./folder`, which no path in `needs.workspace` is.
    path: str
    # With their brackets.
    extras: str = ""

    @classmethod
    def of(cls, text: str) -> "Project":
        """ValueError says what to write instead."""
        if not (parts := _PROJECT.fullmatch(text)):
            raise ValueError('write a folder, and any extras after it, as in ".[test]".')
        path = posixpath.normpath(parts[1].replace("\\", "/"))
        if path.split("/")[0] == "..":
            raise ValueError("a project must be in the workspace. Keep claims/ in or above it.")
        return cls(path if path == "." else f"./{path}", "".join((parts[2] or "").split()))

    def __str__(self) -> str:
        return self.path + self.extras


def is_project(requirement: str) -> bool:
    return requirement.startswith(".")


def folder_of_tests(target: str) -> str:
    """The outermost one, since tests share helpers and data. It may be `.`, the workspace."""
    path = target.partition("::")[0]
    if "/" not in path and path.endswith(".py"):
        return "."
    return path.partition("/")[0]

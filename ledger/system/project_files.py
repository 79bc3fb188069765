"""Which files in a project's folder are not the project's."""

import os
import subprocess
from collections.abc import Callable
from pathlib import Path

from ledger.system.files import cache_root
from ledger.system.git_variables import outside_any_hook

_OF_THE_LEDGER = ("history", "claims", "site")
_LEFT_BY_TOOLS = ("build", "dist", "htmlcov", ".coverage")
# `site build` leaves it in its folder, wherever that is.
_SITE_MARKER = ".ledger-site"


def foreign_to(project: Path, root: Path) -> Callable[[Path], bool]:
    """Such files come and go, and must neither void a verdict nor cost a new build."""
    foreign = {
        *(root / name for name in _OF_THE_LEDGER),
        *(project / name for name in _LEFT_BY_TOOLS if not _is_package(project / name)),
        *_ignored_by_git(project),
        cache_root(),
    }

    def is_foreign(path: Path) -> bool:
        return path in foreign or path.suffix == ".egg-info" or os.path.exists(path / _SITE_MARKER)

    return is_foreign


def _is_package(folder: Path) -> bool:
    return os.path.exists(folder / "__init__.py")


def _ignored_by_git(folder: Path) -> list[Path]:
    argv = ["git", "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"]
    env = outside_any_hook()
    try:
        listed = subprocess.run(argv, cwd=folder, env=env, capture_output=True, check=False).stdout
    except OSError:
        return []
    return [folder / os.fsdecode(name) for name in listed.split(b"\0") if name]

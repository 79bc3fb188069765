"""What git knows of the user's own checkout. Without git, or outside one, that is nothing."""

import os
import subprocess
from pathlib import Path

from ledger.system.git_variables import outside_any_hook


def ignored_under(folder: Path) -> set[Path]:
    """Files, and whole folders."""
    listed = _ask(
        folder, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"
    )
    return {folder / name for name in listed.split("\0") if name}


def own_remotes(folder: Path) -> list[str]:
    """The address that it was cloned from and, in a fork, that of the original."""
    listed = _ask(folder, "config", "--get-regexp", r"^remote\.(origin|upstream)\.url$")
    return [line.partition(" ")[2] for line in listed.splitlines()]


def _ask(folder: Path, *argv: str) -> str:
    # Every scan asks, and importing GitPython takes longer than git does to answer.
    try:
        done = subprocess.run(
            ["git", *argv], cwd=folder, env=outside_any_hook(), capture_output=True, check=True
        )
    except (OSError, subprocess.CalledProcessError):
        return ""
    return os.fsdecode(done.stdout)

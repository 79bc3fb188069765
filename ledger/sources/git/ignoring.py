"""Which files the user's own git would leave out of a commit."""

import os
import subprocess
from collections.abc import Sequence
from pathlib import Path

from ledger.system.git_variables import outside_any_hook


def ignoring_rules(folder: Path, names: Sequence[str]) -> dict[str, str]:
    """Each ignored name with its rule. Empty outside a repository, and without git."""
    try:
        answer = subprocess.run(
            ["git", "-c", "core.fsmonitor=false", "check-ignore", "--verbose", "--stdin", "-z"],
            input=os.fsencode("\0".join(names)),
            cwd=folder,
            env=outside_any_hook(),
            capture_output=True,
        )
    except OSError:
        return {}
    fields = os.fsdecode(answer.stdout).split("\0")[:-1]
    matches = (fields[start : start + 4] for start in range(0, len(fields), 4))
    return {
        name: f"{source}:{line}:{pattern}"
        for source, line, pattern, name in matches
        if not pattern.startswith("!")
    }

"""Asking git about the user's checkout, without the variables that a hook passes on to us."""

import os
import re
from pathlib import Path

# Not all of GIT_*: some hold a login or a certificate, and a credential helper may have its own.
_STEERING = re.compile(
    r"GIT_(DIR|(IMPLICIT_)?WORK_TREE|COMMON_DIR|PREFIX|NAMESPACE|QUARANTINE_PATH|CONFIG\w*"
    r"|\w*OBJECT\w*|(INDEX|GRAFT|SHALLOW)_FILE|\w*REF_\w+|REFERENCE_\w+|\w+_PATHSPECS|DEFAULT_\w+"
    r"|CEILING_\w+|DISCOVERY_\w+|TEMPLATE_DIR|ATTR_\w+|NOTES_\w+|EXTERNAL_DIFF|DIFF_OPTS"
    r"|PROTOCOL\w*|SMART_HTTP|TRACE\w*|CURL_VERBOSE|INTERNAL_\w+|TEST_\w+)"
)


def without_gits_variables() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if not _STEERING.fullmatch(name)}


def outside_any_hook() -> dict[str, str]:
    """The environment for asking git about the user's settings, which variables may hold."""
    settings = {name: value for name, value in os.environ.items() if name.startswith("GIT_CONFIG_")}
    return without_gits_variables() | settings


def ask_git(folder: Path, *argv: str, stdin: str = "") -> str:
    """What git prints there. Empty outside a repository, and without git."""
    # Late, because `status` loads this module and seldom has anything to ask.
    import subprocess

    # Every scan asks, and importing GitPython takes longer than git does to answer.
    try:
        done = subprocess.run(
            ["git", "-c", "core.fsmonitor=false", *argv],
            input=os.fsencode(stdin),
            cwd=folder,
            env=outside_any_hook(),
            capture_output=True,
        )
    except OSError:
        return ""
    return os.fsdecode(done.stdout)


def ignored_by_git(folder: Path) -> set[Path]:
    """The files, and the whole folders, that git ignores under it."""
    options = ["-z", "--others", "--ignored", "--exclude-standard", "--directory"]
    return {folder / name for name in ask_git(folder, "ls-files", *options).split("\0") if name}

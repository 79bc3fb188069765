"""Landlock with a seccomp filter, which need nothing installed and no privilege.

`launcher.py` is a process of its own. It starts the command under `rules.py`, and then answers in
`supervisor.py` for the system calls that Landlock has no rule for.
"""

import json
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ledger.system.sandbox.allowance import Allowance

# In the scratch folder: what the command was refused that bubblewrap would have given it.
REFUSAL = ".refused"
_LAUNCH = f"""
import json, sys
sys.path += json.loads(sys.argv[1])
from {__name__}.launcher import main
main(json.loads(sys.argv[2]), sys.argv[3:])
"""


def confined(command: list[str], allowance: "Allowance") -> list[str]:
    """The last writable folder must be the scratch folder."""
    from ledger.system.sandbox.allowance import system_paths

    specs = map(find_spec, ("ledger", "landlockpy", "seccompy"))
    search_path = [str(Path(spec.origin).parent.parent) for spec in specs if spec and spec.origin]
    policy = {
        "readable": [*system_paths(), *allowance.readable],
        "writable": list(allowance.writable),
        "network": allowance.network,
    }
    # -I -S: nothing in the command's variables or working directory is imported unconfined.
    launcher = [sys.executable, "-I", "-S", "-c", _LAUNCH]
    return [*launcher, json.dumps(search_path), json.dumps(policy), *command]


def refusal_noted_in(scratch: Path) -> str | None:
    """It is a link, whose text is read without opening anything that the command put there."""
    note = scratch / REFUSAL
    return str(note.readlink()) if note.is_symlink() else None

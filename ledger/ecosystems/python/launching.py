"""Starting Python in the sandbox: the worker, or an installer that may run a vendor's build."""

import os
from pathlib import Path

from msgspec import to_builtins
from msgspec.structs import replace

from ledger.ecosystems.python import HASH_SEED
from ledger.model.requests import Request
from ledger.model.values import compact
from ledger.system.sandbox.allowance import Allowance
from ledger.system.sandbox.processes import Ending
from ledger.system.sandbox.sandbox import Sandbox

WORKER = Path(__file__).resolve().parent / "worker"
_VARIABLES = {"PYTHONDONTWRITEBYTECODE": "1", "PYTHONHASHSEED": HASH_SEED, "PYTHONNOUSERSITE": "1"}


def for_python(allowance: Allowance) -> Allowance:
    """With what any Python in the sandbox needs."""
    folders = (*allowance.readable, *allowance.writable)
    return replace(
        allowance,
        env={**_VARIABLES, **allowance.env},
        # uv reaches its Pythons through a link that is named for the minor version.
        links=[os.path.join(folder, "bin", "python") for folder in folders],
    )


def start_worker(
    sandbox: Sandbox, python: str, request: Request, allowance: Allowance, worker: Path = WORKER
) -> Ending:
    """Has the worker, or a compiled copy of it, serve one request in that interpreter."""
    message = to_builtins(request)
    message["passes_on_hash_seed"] = "PYTHONHASHSEED" in allowance.env
    allowance = replace(allowance, readable=[*allowance.readable, str(worker)])
    argv = [python, str(worker / "launch.py")]
    return sandbox.run(argv, for_python(allowance), stdin=compact(message), reports=True)

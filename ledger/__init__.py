"""Check what vendors claim against the real thing, and keep every change of verdict."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ledger.api import ask, cite, draft, scan, status, sweep, verify
    from ledger.model.errors import LedgerError

__version__ = "0.2.0"
__all__ = [
    "LedgerError",
    "__version__",
    "ask",
    "cite",
    "draft",
    "scan",
    "status",
    "sweep",
    "verify",
]


def __getattr__(name: str) -> object:
    # Loaded on first use, so that the command line does not pay for them.
    if name not in __all__:
        raise AttributeError(f"module 'ledger' has no attribute {name!r}")
    return getattr(import_module("ledger.api"), name)

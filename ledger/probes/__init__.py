"""The probe kinds. A new one has a module or folder in `kinds/`, a name here, and an example."""

from collections.abc import Iterator, Mapping
from functools import cache
from importlib import import_module

from ledger.probes.kind import Kind

_NAMES = (
    "attribute", "parameter", "field", "docstring", "code", "file", "metadata",
    "call", "script", "command", "readme", "pull_request", "issue", "commit",
    "results", "compare", "readback", "doctest", "example", "pytest", "mcp", "measure",
    "arguments", "override", "subclass", "module",
)  # fmt: skip


class _Kinds(Mapping[str, Kind]):
    """Imports a kind when it is first used, so that a run pays only for its own."""

    def __getitem__(self, name: str) -> Kind:
        return _load(name)

    def __iter__(self) -> Iterator[str]:
        return iter(_NAMES)

    def __len__(self) -> int:
        return len(_NAMES)


@cache
def _load(name: str) -> Kind:
    if name not in _NAMES:
        raise KeyError(name)
    kind: Kind = import_module(f"ledger.probes.kinds.{name}").KIND
    return kind


KINDS: Mapping[str, Kind] = _Kinds()

"""What a `measure` probe, or a measured side of a comparison, asks to have timed."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import msgspec

from ledger.model.values import Json

if TYPE_CHECKING:
    from ledger.model.claim import Probe


class Timing(msgspec.Struct, frozen=True):
    # As in probes/vendor.py::search.
    measure: str
    # The same, or the bare name of a function in that file.
    setup: str | None = None
    args: list[Json] = []
    warmup: int = 3
    repeat: int = 30
    metric: str = "median"

    @classmethod
    def of(cls, written: Mapping[str, Json]) -> "Timing":
        return msgspec.convert(written, cls, strict=False)

    @property
    def function(self) -> tuple[str, str]:
        """Its file and its name."""
        path, _, name = self.measure.rpartition("::")
        return path, name

    @property
    def setup_function(self) -> tuple[str, str] | None:
        if not self.setup:
            return None
        path, _, name = self.setup.rpartition("::")
        return path or self.function[0], name

    @property
    def scripts(self) -> list[str]:
        return [path for path, _ in filter(None, (self.function, self.setup_function))]


def is_timed(probe: "Probe") -> bool:
    if probe.kind == "compare":
        return "measure" in probe.target["a"]
    return probe.kind == "measure"


def package_of_side(name: str) -> str:
    """What the evidence calls the release that a side names for itself."""
    return f"package of {name}"

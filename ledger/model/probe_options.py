"""What a probe says about where to look: a place in a document, rows, sides, or calls to time."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Literal

import msgspec

from ledger.model.values import Json

if TYPE_CHECKING:
    pass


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


def package_of_side(name: str) -> str:
    """What the evidence calls the release that a side names for itself."""
    return f"package of {name}"


class Narrowing(msgspec.Struct, frozen=True):
    """The places in a document that count; with nothing set, the whole of it."""

    under: str | None = None
    near: str | None = None
    row: str | None = None
    column: str | None = None
    # Whether a bare number in a cell takes the unit that its column's header gives.
    with_units: bool = False

    @classmethod
    def of(cls, written: Mapping[str, Json]) -> "Narrowing":
        return msgspec.convert({**written, "with_units": "figure" in written}, cls)

    @property
    def described(self) -> str:
        """As in `under "Speed", row "A"`."""
        steps = {"under": self.under, "near": self.near, "row": self.row, "column": self.column}
        return ", ".join(f'{key} "{words}"' for key, words in steps.items() if words)


class Leakage(msgspec.Struct, frozen=True):
    """The paths to a row's query, and to the text that its target was indexed under."""

    query: str
    indexed: str


class RowOptions(msgspec.Struct, frozen=True):
    """Which rows of a file count, and what is taken from each."""

    path: str | None = None
    metric: str = "mean"
    # A JMESPath expression, or the literal that each of some fields must equal.
    where: str | Mapping[str, Json] | None = None
    # The path to the list of rows in a JSON document.
    rows: str | None = None
    decimal: Literal["comma", "point"] | None = None
    # The path to what pairs a row with one on the other side of a comparison.
    key: str | None = None
    leakage: Leakage | None = None

    @classmethod
    def of(cls, written: Mapping[str, Json]) -> "RowOptions":
        return msgspec.convert(written, cls)

    @property
    def value_paths(self) -> list[str]:
        """Every path that is followed in a row that counts."""
        paths = [self.path, self.key]
        if self.leakage:
            paths += [self.leakage.query, self.leakage.indexed]
        return [path for path in paths if path]


class Side(msgspec.Struct, frozen=True):
    """One of the two systems in a comparison."""

    conditions: Mapping[str, str]
    # The LOCATION of its rows.
    results: str = ""
    key: str = ""
    path: str = ""
    rows: RowOptions = RowOptions()
    # In place of rows: what to time, and where if not in the claim's own `package`.
    timing: Timing | None = None
    package: str | None = None

    @classmethod
    def of(cls, written: Mapping[str, Json]) -> "Side":
        conditions = written["conditions"]
        if "measure" in written:
            return cls(conditions, timing=Timing.of(written), package=written.get("package"))
        rows = RowOptions.of(written)
        return cls(conditions, written["results"], written["key"], written["path"], rows)


class Rule(msgspec.Struct, frozen=True):
    """What it takes for one side to beat the other."""

    # The conditions in which the sides may differ.
    varies: tuple[str, ...] = ()
    better: Literal["higher", "lower"] = "higher"
    alpha: float = 0.05
    # How many comparisons share `alpha`.
    comparisons: float = 1

    @classmethod
    def of(cls, written: Mapping[str, Json]) -> "Rule":
        return cls(**{**written, "varies": tuple(written.get("varies", ()))})


class Comparison(msgspec.Struct, frozen=True):
    a: Side
    b: Side
    rule: Rule

    @property
    def sides(self) -> tuple[Side, Side]:
        return self.a, self.b

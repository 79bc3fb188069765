"""What a probe expects to see."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from ledger.model.values import Json, spelling

# The keys that judge a value, in the order in which their reasons are given.
VALUE_MATCHER_KEYS = (
    "equals", "contains", "lacks", "matches", "at_least", "at_most",
    "has_field", "lacks_field", "figure", "type",
)  # fmt: skip


@dataclass(frozen=True)
class Expected:
    """The literal after `equals`. It is wrapped because null is something to expect too."""

    literal: Json

    @property
    def words(self) -> list[str]:
        return spellings(_one_or_more(self.literal))


@dataclass(frozen=True)
class Matchers:
    """A field is None or empty if the claim does not use that key."""

    # The part of a value that the others judge.
    path: str | None = None
    equals: Expected | None = None
    within: float | None = None
    contains: tuple[Json, ...] = ()
    lacks: tuple[Json, ...] = ()
    matches: str | None = None
    at_least: float | None = None
    at_most: float | None = None
    has_field: tuple[str, ...] = ()
    lacks_field: tuple[str, ...] = ()
    figure: str | None = None
    type: tuple[str, ...] = ()
    exists: bool | None = None
    raises: tuple[str, ...] = ()
    warns: tuple[str, ...] = ()
    fails_on: tuple[str, ...] = ()
    # Words in the text of the exception or the warning.
    message: tuple[str, ...] = ()

    @classmethod
    def of(cls, written: Mapping[str, Json]) -> "Matchers":
        """From a validated probe, whose other keys are ignored."""

        def listed(key: str) -> tuple[Json, ...]:
            return _one_or_more(written[key]) if key in written else ()

        return cls(
            path=written.get("path"),
            equals=Expected(written["equals"]) if "equals" in written else None,
            within=written.get("within"),
            contains=listed("contains"),
            lacks=listed("lacks"),
            matches=written.get("matches"),
            at_least=written.get("at_least"),
            at_most=written.get("at_most"),
            has_field=listed("has_field"),
            lacks_field=listed("lacks_field"),
            figure=written.get("figure"),
            type=listed("type"),
            exists=written.get("exists"),
            raises=listed("raises"),
            warns=listed("warns"),
            fails_on=listed("fails_on"),
            message=tuple(spellings(listed("message"))),
        )

    @property
    def judges_value(self) -> bool:
        """As opposed to asking only whether something exists, raises or warns."""
        return any(getattr(self, key) not in (None, ()) for key in VALUE_MATCHER_KEYS)

    @property
    def expects_presence(self) -> bool:
        return self.exists is not False

    @property
    def words_sought(self) -> list[str]:
        """What `contains`, `lacks` and `figure` look for in a text, as it was written."""
        words = spellings([*self.contains, *self.lacks])
        return [*words, self.figure] if self.figure else words


def spellings(literals: Iterable[Json]) -> list[str]:
    return [spelling(literal) for literal in literals]


def _one_or_more(written: Json) -> tuple[Json, ...]:
    return tuple(written) if isinstance(written, list) else (written,)

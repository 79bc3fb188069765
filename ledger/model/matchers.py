"""What a probe expects to see."""

import re
from collections.abc import Mapping
from typing import Literal

import msgspec

from ledger.model.values import Json, spelling

# The keys that judge a value, in the order in which their reasons are given.
VALUE_MATCHER_KEYS = (
    "equals", "contains", "lacks", "matches", "at_least", "at_most",
    "has_field", "lacks_field", "figure", "type",
)  # fmt: skip


class Expected(msgspec.Struct, frozen=True):
    """A literal to look for. It is wrapped because null and 0 are things to expect too."""

    literal: Json

    @property
    def words(self) -> list[str]:
        """As they were written: one thing, or each of a list."""
        return [spelling(item) for item in _one_or_more(self.literal)]


class Matchers(msgspec.Struct, frozen=True):
    """A field is None or empty if the claim does not use that key."""

    # The part of a value that the others judge.
    path: str | None = None
    equals: Expected | None = None
    within: float | None = None
    contains: Expected | None = None
    lacks: Expected | None = None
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

        def expected(key: str) -> Expected | None:
            return Expected(written[key]) if key in written else None

        return cls(
            path=written.get("path"),
            equals=expected("equals"),
            within=written.get("within"),
            contains=expected("contains"),
            lacks=expected("lacks"),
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
            message=tuple(map(spelling, listed("message"))),
        )

    @property
    def judges_value(self) -> bool:
        """As opposed to asking only whether something exists, raises or warns."""
        if self.at_least is not None or self.at_most is not None:
            return True
        sought = self.equals or self.contains or self.lacks or self.matches or self.figure
        return bool(sought or self.has_field or self.lacks_field or self.type)

    def without(self, *keys: Literal["path", "equals", "contains", "lacks"]) -> "Matchers":
        return msgspec.structs.replace(self, **dict.fromkeys(keys))

    def only(self, *keys: Literal["path", "lacks"]) -> "Matchers":
        return Matchers(**{key: getattr(self, key) for key in keys})

    @property
    def expects_presence(self) -> bool:
        return self.exists is not False

    @property
    def pattern_sought(self) -> str:
        """A regular expression for what a text probe looks for."""
        # A document's source may have markup, and a line break, between any two words.
        patterns = [r"[\s*_`]*".join(map(re.escape, text.split())) for text in self.words_sought]
        return self.matches or "|".join(patterns) or r"\A"

    @property
    def words_sought(self) -> list[str]:
        """What `contains`, `lacks` and `figure` look for in a text, as it was written."""
        words = [*words_of(self.contains), *words_of(self.lacks)]
        return [*words, self.figure] if self.figure else words


def words_of(expected: Expected | None) -> list[str]:
    return expected.words if expected else []


def _one_or_more(written: Json) -> tuple[Json, ...]:
    return tuple(written) if isinstance(written, list) else (written,)

"""What reading the user's code found: its uses of other packages, and what it could not follow."""

from collections.abc import Iterable
from enum import IntFlag
from typing import Literal

from msgspec import Struct

from ledger.model.observation import Arguments


class Guard(IntFlag):
    """The troubles that the code around a place is ready for."""

    NONE = 0
    MISSING_MODULE = 1  # ModuleNotFoundError
    MISSING_IMPORT = 2  # The plain ImportError of `from module import name`
    MISSING_ATTRIBUTE = 4  # AttributeError
    WRONG_CALL = 8  # TypeError
    ALL = 15


class Use(Struct, frozen=True):
    """A name; or with `keyword`, one keyword of a call to it; or with `arguments`, a whole call."""

    file: str
    line: int
    dotted: str
    keyword: str | None = None
    arguments: Arguments | None = None
    # How the name is reached, which decides the error that its absence raises.
    access: Literal["import", "from", "attribute"] = "attribute"
    guard: Guard = Guard.NONE
    # Names that the code tries first, and without which it does not come here.
    behind: tuple[str, ...] = ()
    # The reason in the line's `# ledger: ignore`, which may be empty.
    accepted: str | None = None
    # Set when this is reached through what calling that name returned, if it is a class.
    made_by: str | None = None
    # Whether this is `Class.name` for an object whose class was inferred.
    through_instance: bool = False


class Unfollowed(Struct, frozen=True):
    """A place where a vendor's module or object goes out of sight."""

    file: str
    line: int
    dotted: str
    # Such as "passed on" or "returned".
    how: str


class FoundUses(Struct):
    uses: list[Use] = []
    unfollowed: list[Unfollowed] = []
    # The files that could not be parsed, each with the line and the reason.
    unread: list[str] = []

    def of(self, modules: Iterable[str]) -> "FoundUses":
        """The part that is about these modules."""
        prefixes = tuple(f"{module}." for module in modules)
        return FoundUses(
            [use for use in self.uses if f"{use.dotted}.".startswith(prefixes)],
            [place for place in self.unfollowed if f"{place.dotted}.".startswith(prefixes)],
            self.unread,
        )

    def merged(self, more: "FoundUses") -> "FoundUses":
        """Both together, with the uses in the order of their places."""
        return FoundUses(
            sorted({*self.uses, *more.uses}, key=lambda use: (use.file, use.line, repr(use))),
            [*self.unfollowed, *more.unfollowed],
            list(dict.fromkeys([*self.unread, *more.unread])),
        )

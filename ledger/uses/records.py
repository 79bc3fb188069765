"""What reading the user's code found: its uses of other packages, and what it could not follow."""

from collections.abc import Iterable
from enum import IntFlag
from typing import Literal

from msgspec import Struct

from ledger.model.observation import Arguments
from ledger.uses.conditions import ALWAYS, Condition


class Guard(IntFlag):
    """The troubles that the code around a place is ready for."""

    NONE = 0
    MISSING_MODULE = 1  # ModuleNotFoundError
    MISSING_IMPORT = 2  # The plain ImportError of `from module import name`
    MISSING_ATTRIBUTE = 4  # AttributeError
    WRONG_CALL = 8  # TypeError
    ALL = 15


class Use(Struct, frozen=True):
    """A name, unless one of `keyword`, `arguments`, `override` and `defines` says more of it."""

    file: str
    line: int
    dotted: str
    # One keyword of a call to it.
    keyword: str | None = None
    # A whole call. Unless that is `partial`, it leaves out every parameter that it does not give.
    arguments: Arguments | None = None
    # The parameters of a subclass's method, without `self`, as in `a, b=..., *args, c, **kwargs`.
    # `dotted` is `Base.method`, which need not exist: the method may be the subclass's own.
    override: str | None = None
    # An instance is made of a subclass of `dotted`, and these are all the names that it defines.
    defines: tuple[str, ...] | None = None
    # How the name is reached, which decides the error that its absence raises.
    access: Literal["import", "from", "attribute"] = "attribute"
    guard: Guard = Guard.NONE
    # With which releases the code comes here.
    condition: Condition = ALWAYS
    # Names that the code tries first, and without which it does not come here.
    behind: tuple[str, ...] = ()
    # The reason in the line's `# ledger: ignore`, which may be empty.
    accepted: str | None = None
    # Set when this is reached through what calling that name returned, if it is a class.
    made_by: str | None = None
    # Whether this is `Class.name` for an object whose class was inferred.
    through_instance: bool = False
    # What this member is called with the releases in which the object is of another class.
    counterparts: tuple[str, ...] = ()
    # Whether the call is of a subclass of `dotted`, or of `super().__init__`. A metaclass or an
    # `__init_subclass__` of the vendor's may give the subclass another constructor.
    inherited: bool = False
    # Whether the call is `Base.method(self, ...)` in a class with several bases, so that the
    # method's own `super()` may lead to any of them.
    among_bases: bool = False
    # Whether the name is only the text of a string. That may be no name at all, as a logger's is
    # not, so it is missing only if another release has it.
    in_string: bool = False
    # Whether the code does not spell this name, as after `import *`. What it means may come from
    # elsewhere, so it too is missing only if another release has it.
    is_implied: bool = False

    @property
    def is_name(self) -> bool:
        more = (self.keyword, self.arguments, self.override, self.defines)
        return all(each is None for each in more)

    @property
    def holder(self) -> str:
        return self.dotted.rpartition(".")[0]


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

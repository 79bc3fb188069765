"""What looking up a dotted name showed, beyond its verdict. `scan` weighs it; it is not stored."""

from typing import NamedTuple

from msgspec import Struct


class Signature(Struct, frozen=True):
    """The parameters of the Python function that receives a call."""

    positional: tuple[str, ...]
    # How many of those cannot be given by name.
    positional_only: int
    keyword_only: tuple[str, ...]
    required: tuple[str, ...]
    takes_any_positional: bool
    takes_any_keyword: bool
    # Whether the first is supplied already, as for a class or a class method.
    is_bound: bool


class Lookup(NamedTuple):
    # Of the last object on the way that exists: "class", "module", or the name of its class.
    type: str | None = None
    # The dotted name as far as its first part that is not there.
    missing: str | None = None
    # Whether a decorator or a custom signature may hide what a function really takes.
    disguised: bool = False
    signature: Signature | None = None
    # The dotted name as far as a part that its class gives only to instances.
    member: str | None = None

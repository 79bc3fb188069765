"""What looking up a dotted name showed, beyond its verdict. `scan` weighs it; it is not stored."""

from typing import NamedTuple


class Lookup(NamedTuple):
    # Of the last object on the way that exists: "class", "module", or the name of its class.
    type: str | None = None
    # The dotted name as far as its first part that is not there.
    missing: str | None = None
    # Whether a decorator or a custom signature may hide what a function really takes.
    disguised: bool = False

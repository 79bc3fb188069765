"""What running an example showed, step by step."""

from typing import Literal, TypeAlias

from msgspec import Struct

from ledger.model.obstacles import Failure

# What a step consulted, apart from the package and its own arguments.
Influence: TypeAlias = Literal["clock", "chance", "network", "machine", "unknown"]


class StepError(Struct, frozen=True):
    # The class, and then its bases, without their modules.
    classes: list[str]
    message: str
    # As for a call: subject, dependency or import.
    origin: str
    files_at_fault: list[str]
    # Whether it came up while a module was being loaded.
    in_import: bool
    # The dotted name that it is about, if that is certainly not there; "?" if that is uncertain.
    absent: str | None
    failures: list[Failure] = []

    def __str__(self) -> str:
        return f"{self.classes[0]}: {self.message}" if self.message else self.classes[0]


class Step(Struct, frozen=True):
    """One statement of an example."""

    source: str
    shown: str
    # As in "+SKIP".
    directives: list[str]
    # The last line of the traceback that is shown, if one is.
    shown_error: str | None = None
    # From an earlier block, and run only for the names that it binds.
    is_setup: bool = False
    skipped: bool = False
    came: str = ""
    is_cut: bool = False
    error: StepError | None = None
    # `str()` of the value that was echoed.
    as_text: str | None = None
    wrote_to_stderr: bool = False
    influences: list[Influence] = []
    # Names in it that the example never binds, and that may have been given the wrong meaning.
    guessed: list[str] = []

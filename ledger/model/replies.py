"""What a worker says: JSON objects, one to a line, in which "status" names the kind."""

from typing import Annotated, Literal, TypeAlias

from msgspec import UNSET, Meta, Struct, UnsetType, convert

from ledger.model import wire
from ledger.model.causes import Failure
from ledger.model.observation import Description, Destination, Signature
from ledger.model.reports.draft import DocumentedName, PublicModule
from ledger.model.values import Json, clip

# What a step consulted, apart from the package and its own arguments.
Influence: TypeAlias = Literal["clock", "chance", "network", "machine", "unknown"]
# A class, and then its bases.
_Ancestry: TypeAlias = Annotated[list[str], Meta(min_length=1)]
Origin: TypeAlias = Literal["subject", "script", "dependency", "import"]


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


class SentValue(Struct):
    """A vendor's value in the format of `wire`."""

    value: Json
    classes: list[list[str]]

    def decoded(self) -> Json:
        return wire.decode({"value": self.value, "classes": self.classes})


class SentWarning(Struct):
    classes: _Ancestry
    # Those of the request's `exceptions` that it is an instance of.
    known_as: list[str]
    message: str
    is_cut: bool
    when: Literal["loading", "importing", "calling", "caught"]


class _Message(Struct, tag_field="status", kw_only=True):
    # As in a `Finding`.
    module_parts: int | None = None
    is_plain: bool | None = None


class AttributeFound(_Message, tag="attribute"):
    # "class", "module", or the name of its class.
    type: str
    value: SentValue | None = None
    signature: Signature | None = None
    # The rest are there only if they were asked for.
    destinations: dict[str, Destination] = {}
    abstract: tuple[str, ...] | None = None
    # Of compiled code, or behind `*args, **kwargs`. It may be stricter than the call really is.
    inner_signature: Signature | None = None
    # Sent with that: whether the function may refuse some numbers of `*args`.
    may_limit_count: bool = False
    description: Description | None = None


class ParametersFound(_Message, tag="parameter"):
    declared: bool
    names: list[str]
    # Whether a decorator or a custom signature may hide what the function really takes.
    disguised: bool
    default: SentValue | None = None
    computed_default: bool = False
    positional_only: bool = False
    destinations: dict[str, Destination] = {}


class FieldsFound(_Message, tag="field"):
    names: list[str]
    alias_of: str | None


class ModuleFound(_Message, tag="module"):
    """It imports, and has the export that was asked about."""

    # If so, it does not: its package has an attribute of that name, and no such module.
    is_only_an_attribute: bool = False


class DocstringFound(_Message, tag="docstring"):
    text: str


class ExampleRan(_Message, tag="example"):
    steps: list[Step]


class Absent(_Message, tag="absent"):
    """`holder` certainly has no member `name`."""

    holder: str
    holder_type: str
    name: str
    similar: list[str]
    # The vendor's words, if reading it raises an error that says where it went.
    said: str = ""


class NoModule(_Message, tag="no-module"):
    name: str


class Unsure(_Message, tag="undecided"):
    reason: str
    # The dotted name, if it is one that a class gives only to its instances.
    member: str | None = None
    # The dotted name, if it is one that a namespace package lacks.
    not_in_namespace: str | None = None
    advice: str = ""


class Failed(_Message, tag="broken"):
    """The check could not be made."""

    reason: str


class CallEnded(_Message, kw_only=True):
    warnings: list[SentWarning] = []
    more_warnings: bool = False


class Returned(CallEnded, tag="returned"):
    value: SentValue


class Unreadable(CallEnded, tag="unreadable"):
    """The call returned, but its value cannot be sent."""

    reason: str


class Threw(CallEnded, tag="raised"):
    classes: _Ancestry
    message: str
    origin: Origin
    # It and all that led to it, and what the machine was short of afterwards.
    failures: list[Failure] = []
    # Whether it came from finding the function or loading the script, before any call.
    loading: bool = False
    known_as: list[str] = []
    is_cut: bool = False
    traceback: list[str] = []
    missing_files: list[str] = []
    files_at_fault: list[str] = []
    # What an inspection was importing, and what a readback or a timing was doing.
    module: str | None = None
    during: str | None = None
    # For a `ModuleQuestion`: what the package tried to import from itself, and does not have.
    lacking_part: str | None = None


class Timed(_Message, tag="timed"):
    # Milliseconds for each call after the warm-up, in their order.
    samples: list[Annotated[float, Meta(ge=0)]]


class Exited(_Message, tag="exited"):
    exit_code: int
    stdout: str
    stderr: str
    # What the machine was short of afterwards.
    failures: list[Failure] = []


class Conversed(_Message, tag="conversed"):
    """What an MCP server said, as it said it."""

    stderr: str
    # What it did wrong, reading on from "the server", and what it sent in doing so.
    fault: str | None = None
    sent: str = ""
    # Set if it ended by itself before it had answered.
    exit_code: int | None = None
    # What the machine was short of afterwards.
    failures: list[Failure] = []
    # What the last call asked of the client, and could not do without.
    wanted: list[str] = []
    revision: str = ""
    server: dict[str, Json] = {}
    tools: dict[str, dict[str, Json]] = {}
    # The `result` or the `error` of each call that was made.
    responses: list[dict[str, dict[str, Json]]] = []


class EndedTest(Struct):
    """A test, or a file that was skipped or could not be collected."""

    name: str
    outcome: Literal["passed", "failed", "error", "skipped", "xfailed"]
    exception: Threw | None = None
    # pytest's own words where there is no exception, such as why it skipped.
    note: str = ""
    # What it printed and logged. Only to be searched: it may be cut through a secret.
    output: str = ""
    # Whether it failed as the package was imported, or for want of some other one.
    failed_import: Literal["subject", "other"] | None = None


class Tested(_Message, tag="tested"):
    exit_code: int
    tests: list[EndedTest]
    output: str


class Built(_Message, tag="built"):
    # What the backend needs first. If there is any, there is no wheel yet.
    lacking: tuple[str, ...]


class ReadBack(_Message, tag="read-back"):
    """What each of a store's functions gave. Those after a loss are not called."""

    save: Json
    load: Json
    search: Json | UnsetType = UNSET
    answer: Json | UnsetType = UNSET


class Described(_Message, tag="described"):
    version: str
    prefixes: list[str]
    path: list[str]


class Reading(_Message, tag="reading"):
    """The module that is to blame if a listing worker dies now."""

    module: str


class Listed(_Message, tag="listed"):
    # Counts of the modules that were read, of those passed over as scripts, and of public names.
    modules: int
    scripts: int
    names: int
    documented: list[DocumentedName]
    # The modules that could not be read, each with why.
    unchecked: dict[str, str]
    # Those that were read, and those that lack a part of their own package.
    public: list[PublicModule]


Reply: TypeAlias = (
    AttributeFound
    | ParametersFound
    | FieldsFound
    | ModuleFound
    | DocstringFound
    | ExampleRan
    | Absent
    | NoModule
    | Unsure
    | Failed
    | Returned
    | Unreadable
    | Threw
    | Timed
    | Exited
    | Conversed
    | Tested
    | Built
    | ReadBack
    | Described
    | Reading
    | Listed
)


class Busy(_Message, tag="busy"):
    """The questions, by number, that are to blame if an inspecting worker dies now."""

    numbers: list[int]


class Answer(_Message, tag="answer"):
    number: int
    # Decoded apart, so that a malformed reply spoils only its own question.
    reply: Json


# msgspec studies a bare union anew at every call, but a Struct's fields only once.
class _HoldsReply(Struct):
    reply: Reply


class _HoldsProgress(Struct):
    progress: Busy | Answer


def decode_reply(message: Json) -> Reply:
    """`message` comes from `json`, which takes NaN, huge integers and lone surrogates."""
    try:
        return convert({"reply": message}, _HoldsReply).reply
    except ValueError as error:
        return Failed(f"the probe gave a malformed reply: {clip(str(error))}")


def decode_progress(message: Json) -> Busy | Answer | None:
    """One line of an inspecting worker's; None for what vendor code wrote on its pipe."""
    try:
        return convert({"progress": message}, _HoldsProgress).progress
    except ValueError:
        return None

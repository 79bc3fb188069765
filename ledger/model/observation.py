"""What a probe can see, and what a checked claim comes to."""

from collections.abc import Callable
from typing import TypeAlias

from msgspec import Struct
from msgspec.structs import replace

from ledger.model.causes import Cause, Missing, Obstruction
from ledger.model.claim import Claim
from ledger.model.evidence import Finding, RecordedEnvironment
from ledger.model.outcome import Basis, Judgement, Outcome
from ledger.model.values import Json, Record

USUAL_SHELF_DAYS = 30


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


class Arguments(Struct, frozen=True):
    """What one call passes."""

    positional: int = 0
    keywords: tuple[str, ...] = ()
    # Whether `*more` or `**more` may add to them.
    partial: bool = False
    # Whether it is a method that is called on an instance, and not on its class.
    on_instance: bool = False

    def __str__(self) -> str:
        return ", ".join([f"{self.positional} positional", *(f"{k}=" for k in self.keywords)])


class Destination(Struct, frozen=True):
    """Where a keyword ends up that a function hands on, untouched, in its `**kwargs`."""

    # The functions that it is handed to, in order.
    path: tuple[str, ...]
    # Whether the last of them declares it. If not, the call raises TypeError.
    is_taken: bool

    def __str__(self) -> str:
        takes = "takes" if self.is_taken else "does not take"
        return f"to {self.path[-1]}, which {takes} it"


class Description(Struct, frozen=True):
    """What a release says of a name. Each part is there only if its `Detail` was asked for."""

    # For "notices": the vendor's words, of the name and of each keyword that is deprecated.
    deprecated: str | None = None
    deprecated_keywords: dict[str, str] = {}
    # For "notices": the `repr` of each default that is a literal, by parameter.
    defaults: dict[str, str] = {}
    # For "text": as in "(a, b=1)", and the docstring's first paragraph.
    signature: str | None = None
    summary: str | None = None


class Lookup(Struct, frozen=True):
    """What was learnt of a dotted name on the way to it."""

    # Of the last object on the way that exists: "class", "module", or the name of its class.
    type: str | None = None
    # The dotted name as far as its first part that is not there.
    missing: str | None = None
    # Whether a decorator or a custom signature may hide what a function really takes.
    disguised: bool = False
    # Whether a keyword was followed through `**kwargs` to another function.
    handed_on: bool = False
    # Whether a parameter is declared as one that no call may name, and binding would not show it.
    positional_only: bool = False
    signature: Signature | None = None
    # The dotted name as far as a part that its class gives only to instances.
    member: str | None = None
    # The names like the one that is `missing`, closest first.
    similar: tuple[str, ...] = ()
    description: Description | None = None


class Issued(Struct, frozen=True):
    """A warning. `when` is calling, importing (inside the call), loading (before it) or caught."""

    classes: tuple[str, ...]
    message: str
    when: str
    is_cut: bool = False

    @property
    def name(self) -> str:
        return self.classes[0].rpartition(".")[2]


class Warnings(Struct, frozen=True):
    """What was issued around one call, which `call` spells out."""

    call: str
    issued: tuple[Issued, ...]
    is_whole: bool = True


class Seen(Struct, frozen=True):
    """A value. `label` names it in a sentence, as in "the docstring of click.echo"."""

    label: str
    value: Json
    details: Record = {}
    remark: str = ""
    warnings: Warnings | None = None


class Passages(Struct, frozen=True):
    """Several stretches of text, of which any may satisfy a matcher."""

    label: str
    texts: tuple[str, ...]


class Presence(Struct, frozen=True):
    """Whether a name is there. `value` is what value matchers judge, if it has one."""

    exists: bool
    reason: str
    value: "Seen | Undecided | None" = None
    lookup: Lookup | None = None
    cause: Missing | None = None


class Unshipped(Struct, frozen=True):
    """A module that the release does not ship. That may only be a mistake in the claim."""

    reason: str
    cause: Missing
    # Whether the claim says that the module should be the package's own.
    is_meant: bool


class Receiver(Struct, frozen=True):
    """The function that would receive a call, and what the call would pass."""

    name: str
    signature: Signature
    arguments: Arguments
    # Of the keywords that only its `**kwargs` takes, where that is certain.
    destinations: dict[str, Destination] = {}


class Override(Struct, frozen=True):
    """A vendor's method, and the one that a subclass would put in its place."""

    name: str
    base: Signature
    own: Signature


class Subclass(Struct, frozen=True):
    """A vendor's class with its abstract methods, and the names that a subclass defines."""

    name: str
    abstract: tuple[str, ...]
    defines: tuple[str, ...]


class Undecided(Struct, frozen=True):
    """The probe ran, and what it was to look at is not there to be judged."""

    reason: str
    lookup: Lookup | None = None
    cause: Missing | None = None
    advice: str = ""


class Raised(Struct, frozen=True):
    """An exception.

    `origin` is subject, own-import (the subject's own code, as it was imported), script,
    dependency, import, sandbox, or surroundings (the network, or the sandbox by words alone).
    """

    reason: str
    classes: tuple[str, ...]
    origin: str
    while_loading: bool = False
    # What may have brought it about, and what the claim's author could change.
    hint: str = ""
    advice: str = ""
    details: Record = {}
    # Through a script, even the subject's exception may only mean that a precondition failed.
    in_script: bool = False
    # What the machine or the setup may have done to bring it about.
    cause: Obstruction | None = None
    message: str = ""
    is_cut: bool = False
    warnings: Warnings | None = None


class Decided(Struct, frozen=True):
    """An observation that is its own answer, such as whether a ref contains a commit."""

    judgement: Judgement
    value: Json
    # Of a readback that failed: where the sentinel was lost.
    stage: str | None = None


Observation: TypeAlias = (
    Seen
    | Passages
    | Presence
    | Unshipped
    | Receiver
    | Override
    | Subclass
    | Undecided
    | Raised
    | Decided
)


class ProbeInput(Struct, frozen=True):
    """One outside thing that a probe read, with a fingerprint of the state it was in."""

    what: str
    fingerprint: str
    version: str | None = None
    private: bool = False
    # For how many days what was read is likely to stay as it is; None for ever.
    keeps: int | None = USUAL_SHELF_DAYS


class Result(Struct, frozen=True):
    """One claim, checked once. Already scrubbed of secrets and local paths."""

    claim: Claim
    outcome: Outcome
    reason: str
    basis: Basis | None = None
    version: str | None = None
    quoted: bool | None = None
    keeps: int | None = None
    stage: str | None = None
    lacks_wheel: bool = False
    findings: tuple[Finding, ...] = ()
    inputs: tuple[ProbeInput, ...] = ()
    environment: RecordedEnvironment = RecordedEnvironment()
    # These three are never recorded. `lookup` is from its first probe.
    lookup: Lookup | None = None
    cause: Cause | None = None
    # Of a claim with one probe: how `reason` ends, if that is advice to the claim's author.
    advice: str = ""
    # How long the check took. It differs from run to run, so it is never recorded.
    seconds: float = 0.0
    # Cleans the claim and its scripts, which only a new entry needs.
    scrub: Callable[[Json], Json] = lambda value: value

    @property
    def publishable(self) -> Claim:
        """The claim as it was written, but for logins and this machine's paths."""
        scripts = {path: self.scrub(text) for path, text in self.claim.scripts.items()}
        return Claim(self.scrub(self.claim.definition) | {"id": self.claim.id}, scripts)

    @property
    def judgement(self) -> Judgement:
        """With the advice apart from the reason, for a reader who did not write the claim."""
        reason = self.reason
        if self.advice:
            reason = reason.removesuffix(self.advice).rstrip("; ")
        return Judgement(self.outcome, reason, self.cause, self.advice)

    def as_error(self, reason: str) -> "Result":
        return replace(self, outcome=Outcome.ERROR, reason=reason, cause=None, advice="")

    @property
    def unexpected(self) -> bool:
        return self.outcome.is_verdict and not self.claim.expects(self.outcome)

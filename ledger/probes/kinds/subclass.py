"""`subclass`: whether a subclass that defines some names is left with no abstract method."""

from ledger.ecosystems.interface import PYTHON
from ledger.model.claim import Claim, Probe
from ledger.model.evidence import Finding
from ledger.model.observation import Observation, Subclass, Undecided
from ledger.model.outcome import Basis
from ledger.model.replies import AttributeFound
from ledger.model.requests import AttributeQuestion
from ledger.model.shapes import ListOf, Text
from ledger.probes import options, replies
from ledger.probes.context import ProbeContext
from ledger.probes.faults import code
from ledger.probes.kind import Inputs, Kind


def question(probe: Probe) -> AttributeQuestion:
    return AttributeQuestion(probe.target, details=("abstract",))


def observe(probe: Probe, context: ProbeContext) -> Observation:
    reply = context.inspect(question(probe))
    if not isinstance(reply, AttributeFound):
        return replies.unobserved(reply, context)
    if reply.type != "class":
        return Undecided(f"{probe.target} is not a class")
    if reply.abstract is None:
        reason = f"{probe.target} may give its subclasses the methods that it leaves abstract"
        return Undecided(reason, advice="a `script` probe can decide")
    return Subclass(probe.target, reply.abstract, tuple(probe.options.get("defines", ())))


def reproduce(probe: Probe, claim: Claim, inputs: Inputs) -> str:
    abstract = f"getattr(find({probe.target!r}), '__abstractmethods__', ())"
    return (
        "# The abstract methods that are left undefined.\n"
        f"show(lambda: sorted(set({abstract}) - set({list(probe.options.get('defines', ()))!r})))"
    )


def fault(probe: Probe, finding: Finding, once_held: bool) -> str:
    defined = ", ".join(f"`{name}`" for name in probe.options.get("defines", ())) or "nothing"
    subclass = f"A subclass of {code(probe.target)} that defines {defined}"
    cannot = "can no longer" if once_held else "cannot"
    return "" if finding.exception else f"{subclass} {cannot} be instantiated"


KIND = Kind(
    name="subclass",
    basis=Basis.MEASURED,
    target=options.DOTTED_NAME,
    options={"defines": ListOf(Text("a name that the subclass defines")), **options.FAILS_ON},
    mistakes=options.needs_environment,
    question=question,
    exact={PYTHON: reproduce},
    fault=fault,
    observe=observe,
)

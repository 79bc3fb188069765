"""`attribute`: whether a name can be imported or reached, and its value."""

from ledger.ecosystems.interface import JAVASCRIPT, PYTHON
from ledger.ecosystems.npm.language import ExportQuestion
from ledger.ecosystems.npm.snippets import imported, load_of, source
from ledger.ecosystems.python import short_snippets
from ledger.model.claim import Claim, Probe
from ledger.model.evidence import Finding
from ledger.model.observation import Lookup, Observation, Presence, Seen, Undecided
from ledger.model.outcome import Basis
from ledger.model.replies import AttributeFound
from ledger.model.requests import AttributeQuestion
from ledger.model.shapes import Flag
from ledger.model.values import brief
from ledger.probes import options, replies
from ledger.probes.context import ProbeContext
from ledger.probes.kind import Inputs, Kind


def question(probe: Probe) -> AttributeQuestion:
    wanted = tuple(options.attributes_wanted(probe.matchers))
    if load_of(probe) != "import":
        return ExportQuestion(probe.target, probe.matchers.judges_value, wanted, load_of(probe))
    return AttributeQuestion(probe.target, probe.matchers.judges_value, wanted)


def observe(probe: Probe, context: ProbeContext) -> Observation:
    reply = context.inspect(question(probe))
    if not isinstance(reply, AttributeFound):
        return replies.absence(reply, context, own_module=probe.options.get("own_module", False))
    found = f"{context.title} has {probe.target}"
    lookup = Lookup(reply.type, signature=reply.signature)
    if reply.value:
        value = reply.value.decoded()
        return Presence(True, f"{found} = {brief(value)}", Seen(probe.target, value), lookup)
    no_value = Undecided(
        f"{probe.target} has a value only on instances", advice="use a `script` probe"
    )
    return Presence(True, f"{found} ({reply.type})", no_value, lookup)


def reproduce(probe: Probe, claim: Claim, inputs: Inputs) -> str:
    return f"show(lambda: find({probe.target!r}))"


def reproduce_js(probe: Probe, claim: Claim, inputs: Inputs) -> str:
    return f"await show(async () => (await find({source(probe.target, load_of(probe))})).value);"


def short(probe: Probe, finding: Finding, claim: Claim) -> str:
    lookup = short_snippets.AS_MEMBER_OR_MODULE if finding.has_observed else short_snippets.AS_NAME
    opening, subject = short_snippets.imported(probe.target, finding, lookup)
    return short_snippets.program(opening, [short_snippets.printed(subject, probe)], claim)


def short_js(probe: Probe, finding: Finding, claim: Claim) -> str:
    lines, subject = imported(probe, claim)
    return "\n".join([*lines, f"console.dir({subject}, {{ depth: 8 }});"])


KIND = Kind(
    name="attribute",
    basis=Basis.MEASURED,
    target=options.MEMBER,
    options={
        "own_module": Flag(),
        **options.LOAD,
        **options.EXISTS,
        **options.VALUE_MATCHERS,
        **options.FAILS_ON,
    },
    mistakes=options.needs_environment,
    question=question,
    exact={PYTHON: reproduce, JAVASCRIPT: reproduce_js},
    short={PYTHON: short, JAVASCRIPT: short_js},
    observe=observe,
)

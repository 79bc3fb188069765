"""`call`: what one of the vendor's functions returns or raises."""

from ledger.ecosystems.interface import JAVASCRIPT, PYTHON
from ledger.ecosystems.npm.snippets import imported, load_of, source
from ledger.ecosystems.python import short_snippets
from ledger.model.claim import Claim, Probe
from ledger.model.errors import Broken
from ledger.model.evidence import Finding
from ledger.model.observation import Decided, Observation, Seen
from ledger.model.outcome import Basis, Judgement, Outcome
from ledger.model.replies import Returned, Threw, Unreadable
from ledger.model.values import brief, clip
from ledger.probes import calls, options, replies
from ledger.probes.context import ProbeContext
from ledger.probes.faults import code, does_not
from ledger.probes.kind import Inputs, Kind


def observe(probe: Probe, context: ProbeContext) -> Observation:
    reply = context.serve(calls.request(probe, context, probe.target))
    call = clip(calls.spelled(probe.target, probe, context.claim), 120)
    if isinstance(reply, Threw):
        raised = replies.raised(reply, context, probe.target if reply.loading else call)
        return calls.with_warnings(raised, reply, call)
    if not isinstance(reply, Returned | Unreadable):
        return replies.unobserved(reply, context)
    value = reply.value.decoded() if isinstance(reply, Returned) else "<no JSON form>"
    needs_value = probe.matchers.judges_value or bool(probe.matchers.raises)
    if not needs_value and not probe.matchers.warns:
        return Decided(Judgement(Outcome.PASS, f"{call} returned {brief(value)}"), value)
    if needs_value and isinstance(reply, Unreadable):
        raise Broken(f"what {call} returned cannot be read: {reply.reason}")
    return calls.with_warnings(Seen(f"the result of {call}", value), reply, call)


def reproduce(probe: Probe, claim: Claim, inputs: Inputs) -> str:
    return calls.shown_call(f"find({probe.target!r})", probe, claim)


def reproduce_js(probe: Probe, claim: Claim, inputs: Inputs) -> str:
    return calls.shown_call_js(f"await find({source(probe.target, load_of(probe))})", probe)


def short(probe: Probe, finding: Finding, claim: Claim) -> str:
    opening, function = short_snippets.imported(probe.target, finding)
    return calls.short_call(opening, function, probe, finding, claim)


def short_js(probe: Probe, finding: Finding, claim: Claim) -> str:
    lines, function = imported(probe, claim)
    call = calls.spelled(function, probe, claim)
    name = probe.target.partition("#")[2].rpartition(".")[2]
    if name == "default" or not name[:1].islower():
        call = rf"(/^class\b/.test({function}) ? new {call} : {call})"
    lines.append(f"const result = await {call};")
    if isinstance(finding.observed, list):
        lines.append("if (result.next) for await (const item of result) console.dir(item);")
    return "\n".join([*lines, "console.dir(result, { depth: 8 });"])


def fault(probe: Probe, finding: Finding, once_held: bool) -> str:
    function, expected = code(probe.target.rpartition("#")[2]), probe.matchers.raises
    if probe.matchers.warns or bool(expected) == bool(finding.exception):
        return ""
    if expected:
        return f"A call of {function} {does_not('raise', once_held)} `{'` or `'.join(expected)}`"
    return f"A call of {function} fails with `{finding.exception}`"


KIND = Kind(
    name="call",
    basis=Basis.MEASURED,
    target=options.MEMBER,
    options={**options.LOAD, **options.CALL_OPTIONS},
    mistakes=options.needs_environment,
    runs_alone=True,
    exact={PYTHON: reproduce, JAVASCRIPT: reproduce_js},
    short={PYTHON: short, JAVASCRIPT: short_js},
    fault=fault,
    observe=observe,
)

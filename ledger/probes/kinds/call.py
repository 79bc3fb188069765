"""`call`: what one of the vendor's functions returns or raises."""

from ledger.model.claim import Claim, Probe
from ledger.model.errors import Broken
from ledger.model.observation import Decided, Observation, Seen
from ledger.model.outcome import Basis, Judgement, Outcome
from ledger.model.replies import Returned, Threw, Unreadable
from ledger.model.values import brief, clip
from ledger.probes import calls, options, replies
from ledger.probes.context import ProbeContext
from ledger.probes.javascript.targets import load_of, source
from ledger.probes.kind import Kind
from ledger.probes.snippets import Inputs


def observe(probe: Probe, context: ProbeContext) -> Observation:
    reply = context.serve(calls.request(probe, context, probe.target))
    call = clip(calls.spelled_for(context.claim, probe.target, probe), 120)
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
    return calls.shown_call(f"find({probe.target!r})", probe)


def reproduce_js(probe: Probe, claim: Claim, inputs: Inputs) -> str:
    return calls.shown_call_js(f"await find({source(probe.target, load_of(probe))})", probe)


KIND = Kind(
    name="call",
    basis=Basis.MEASURED,
    target=options.MEMBER,
    options={**options.LOAD, **options.CALL_OPTIONS},
    mistakes=options.needs_environment,
    runs_alone=True,
    reproduce=reproduce,
    reproduce_js=reproduce_js,
    observe=observe,
)

"""`call`: what one of the vendor's functions returns or raises."""

from dataclasses import replace

from msgspec import Struct

from ledger.engine.claim_context import ClaimContext
from ledger.judge.excerpts import LONGEST_TEXT
from ledger.model.claim import Claim, Probe
from ledger.model.concealing import OwnRecord
from ledger.model.errors import Broken
from ledger.model.observation import Decided, Issued, Observation, Raised, Seen, Warnings
from ledger.model.outcome import Basis, Judgement, Outcome
from ledger.model.replies import CallEnded, Returned, Threw, Unreadable
from ledger.model.requests import CallRequest, WarningsWatched
from ledger.model.values import Json, brief, clip, typed
from ledger.probes import options, replies
from ledger.probes.kind import Kind
from ledger.probes.snippets import Inputs

_MOST_WARNINGS_SHOWN = 20
_WATCHED = """def watched(function):
    warnings.simplefilter("always")
    warnings.showwarning = lambda text, category, *where: print(f"{category.__name__}: {text}")
    return function

"""


class CallOptions(Struct):
    args: list[Json] = []
    kwargs: dict[str, Json] = {}


def arguments(probe: Probe) -> tuple[list[object], dict[str, object]]:
    written = options.own(probe, CallOptions)
    return typed(written.args), {name: typed(value) for name, value in written.kwargs.items()}


def spelled(function: str, probe: Probe) -> str:
    """The call as Python source."""
    args, kwargs = arguments(probe)
    named = [f"{k}={v!r}" if k.isidentifier() else f"**{ {k: v}!r}" for k, v in kwargs.items()]
    return f"{function}({', '.join([*map(repr, args), *named])})"


def request(
    probe: Probe, context: ClaimContext, target: str, script: str | None = None
) -> CallRequest:
    matchers = probe.matchers
    return CallRequest(
        target=target,
        script=script,
        arguments=ascii(arguments(probe)),
        exceptions=[*matchers.raises, *matchers.fails_on, *matchers.warns],
        warnings=_warnings_to_watch(probe),
        attributes=options.attributes_wanted(probe.matchers),
        own=[str(path) for path in context.modules()],
    )


def _warnings_to_watch(probe: Probe) -> WarningsWatched:
    """Watching changes the filters, so it is done only for a probe that may be about a warning."""
    if probe.matchers.warns:
        return "all"
    if any("Warn" in name or "Deprecat" in name for name in probe.matchers.raises):
        return "unless errors"
    return None


def with_warnings(observation: Seen | Raised, reply: CallEnded, call: str) -> Observation:
    issued = tuple(
        Issued((*each.classes, *each.known_as), each.message, each.when, each.is_cut)
        for each in reply.warnings
    )
    details = observation.details
    if issued:
        calls_first = sorted(issued, key=lambda each: each.when != "calling")
        shown = [
            OwnRecord(category=each.name, message=clip(each.message, LONGEST_TEXT), when=each.when)
            for each in calls_first[:_MOST_WARNINGS_SHOWN]
        ]
        details = OwnRecord(details, warnings=shown)
    warnings = Warnings(call, issued, is_whole=not reply.more_warnings)
    return replace(observation, warnings=warnings, details=details)


def shown_call(function: str, probe: Probe) -> str:
    """The lines of a reproduction that call what the expression `function` gives."""
    if probe.matchers.warns:
        return f"{_WATCHED}show(lambda: {spelled(f'watched({function})', probe)})"
    return f"show(lambda: {spelled(function, probe)})"


def observe(probe: Probe, context: ClaimContext) -> Observation:
    reply = context.serve(request(probe, context, probe.target))
    call = clip(spelled(probe.target, probe), 120)
    if isinstance(reply, Threw):
        raised = replies.raised(reply, context, probe.target if reply.loading else call)
        return with_warnings(raised, reply, call)
    if not isinstance(reply, Returned | Unreadable):
        return replies.unobserved(reply, context)
    value = reply.value.decoded() if isinstance(reply, Returned) else "<no JSON form>"
    needs_value = probe.matchers.judges_value or bool(probe.matchers.raises)
    if not needs_value and not probe.matchers.warns:
        return Decided(Judgement(Outcome.PASS, f"{call} returned {brief(value)}"), value)
    if needs_value and isinstance(reply, Unreadable):
        raise Broken(f"what {call} returned cannot be read: {reply.reason}")
    return with_warnings(Seen(f"the result of {call}", value), reply, call)


def reproduce(probe: Probe, claim: Claim, read: Inputs) -> str:
    return shown_call(f"find({probe.target!r})", probe)


KIND = Kind(
    name="call",
    basis=Basis.MEASURED,
    target=options.DOTTED_NAME,
    options=options.CALL_OPTIONS,
    mistakes=options.needs_environment,
    runs_alone=True,
    reproduce=reproduce,
    observe=observe,
)

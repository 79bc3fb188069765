"""What `call` and `script` share: the request, the warnings, and the call spelled out."""

from msgspec import Struct
from msgspec.structs import asdict, replace

from ledger.judge.excerpts import LONGEST_TEXT
from ledger.model.claim import Claim, Probe
from ledger.model.concealing import OwnRecord
from ledger.model.observation import Issued, Observation, Raised, Seen, Warnings
from ledger.model.replies import CallEnded
from ledger.model.requests import CallRequest, WarningsWatched
from ledger.model.setup import is_npm
from ledger.model.values import Json, clip, typed
from ledger.probes import options
from ledger.probes.context import ProbeContext
from ledger.probes.javascript.targets import ExportCallRequest, load_of, source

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


def spelled_for(claim: Claim, function: str, probe: Probe) -> str:
    """The call in the language of the claim's package."""
    if is_npm(claim.package):
        return f"{function}({source(*arguments(probe)[0])})"
    return spelled(function, probe)


def request(
    probe: Probe, context: ProbeContext, target: str, script: str | None = None
) -> CallRequest:
    matchers = probe.matchers
    call = CallRequest(
        target=target,
        script=script,
        arguments=ascii(arguments(probe)),
        exceptions=[*matchers.raises, *matchers.fails_on, *matchers.warns],
        warnings=_warnings_to_watch(probe),
        attributes=options.attributes_wanted(probe.matchers),
        own=[str(path) for path in context.modules()],
    )
    if not is_npm(context.claim.package):
        return call
    call = replace(call, arguments=source(arguments(probe)[0]))
    return ExportCallRequest(**asdict(call), load=load_of(probe))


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


def shown_call_js(found: str, probe: Probe) -> str:
    """The line of a reproduction that calls the `value` of the expression `found`."""
    parts = filter(None, [found, source(*arguments(probe)[0])])
    return f"await show(async () => call({', '.join(parts)}));"


def shown_call(function: str, probe: Probe) -> str:
    """The lines of a reproduction that call what the expression `function` gives."""
    if probe.matchers.warns:
        return f"{_WATCHED}show(lambda: {spelled(f'watched({function})', probe)})"
    return f"show(lambda: {spelled(function, probe)})"

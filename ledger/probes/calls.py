"""What `call` and `script` share: the request, the warnings, and the call spelled out."""

from msgspec.structs import replace

from ledger.ecosystems import language_of
from ledger.ecosystems.npm.snippets import source
from ledger.ecosystems.python import short_snippets
from ledger.judge.excerpts import LONGEST_TEXT
from ledger.model.claim import Claim, Probe
from ledger.model.concealing import OwnRecord
from ledger.model.evidence import Finding
from ledger.model.observation import Issued, Observation, Raised, Seen, Warnings
from ledger.model.replies import CallEnded
from ledger.model.requests import CallRequest, WarningsWatched
from ledger.model.values import clip
from ledger.probes import options
from ledger.probes.context import ProbeContext

_MOST_WARNINGS_SHOWN = 20
_WATCHED = """def watched(function):
    warnings.simplefilter("always")
    warnings.showwarning = lambda text, category, *where: print(f"{category.__name__}: {text}")
    return function

"""


def spelled(function: str, probe: Probe, claim: Claim) -> str:
    """The call in the language of the claim's package."""
    return language_of(claim.package).spell_call(function, probe)


def request(
    probe: Probe, context: ProbeContext, target: str, script: str | None = None
) -> CallRequest:
    matchers = probe.matchers
    call = CallRequest(
        target=target,
        script=script,
        arguments="",
        exceptions=[*matchers.raises, *matchers.fails_on, *matchers.warns],
        warnings=_warnings_to_watch(probe),
        attributes=options.attributes_wanted(probe.matchers),
        own=[str(path) for path in context.modules()],
    )
    return language_of(context.claim.package).call_request(call, probe)


def _warnings_to_watch(probe: Probe) -> WarningsWatched:
    """Watching changes the filters, so it is done only for a probe that may be about a warning."""
    if probe.matchers.warns:
        return "all"
    if any("Warn" in name or "Deprecat" in name for name in probe.matchers.raises):
        return "unless errors"
    return None


def with_warnings(observation: Seen | Raised, reply: CallEnded, call: str) -> Observation:
    """The observation with the warnings that were issued around the call."""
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
    parts = filter(None, [found, source(*probe.args)])
    return f"await show(async () => call({', '.join(parts)}));"


def shown_call(function: str, probe: Probe, claim: Claim) -> str:
    """The lines of a reproduction that call what the expression `function` gives."""
    if probe.matchers.warns:
        return f"{_WATCHED}show(lambda: {spelled(f'watched({function})', probe, claim)})"
    return f"show(lambda: {spelled(function, probe, claim)})"


def short_call(
    opening: str,
    function: str,
    probe: Probe,
    finding: Finding,
    claim: Claim,
    *,
    own_home: bool = False,
) -> str:
    """The short reproduction of a call to a Python function that `opening` brings."""
    modules, settings, lines = [], [], [f"result = {spelled(function, probe, claim)}"]
    if own_home:
        modules += ["os", "tempfile"]
        settings.append(short_snippets.OWN_HOME)
    if probe.matchers.warns:
        modules.append("warnings")
        settings.append('warnings.simplefilter("always")')
    if not finding.is_plain:
        modules += ["asyncio", "inspect"]
        lines.append("if inspect.iscoroutine(result): result = asyncio.run(result)")
        if isinstance(finding.observed, list) or finding.exception:
            lines.append('if hasattr(result, "__next__"): result = list(result)')
    lines.append(short_snippets.printed("result", probe))
    return short_snippets.program(opening, lines, claim, modules, settings)

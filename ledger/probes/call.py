"""`call`: what one of the vendor's functions returns or raises."""

from ledger.judge.verdicts import has_matcher
from ledger.model.claim import Claim, Probe
from ledger.model.errors import Broken
from ledger.model.observation import Decided, Observation, Seen
from ledger.model.outcome import Basis, Judgement, Outcome
from ledger.model.values import Record, brief, clip, typed
from ledger.probes import options, replies
from ledger.probes.kind import Kind
from ledger.subjects.subject import Subject


def arguments(probe: Probe) -> tuple[list[object], dict[str, object]]:
    kwargs = probe.options.get("kwargs", {})
    return typed(probe.options.get("args", [])), {k: typed(v) for k, v in kwargs.items()}


def spelled(function: str, probe: Probe) -> str:
    """The call as Python source."""
    args, kwargs = arguments(probe)
    named = [f"{k}={v!r}" if k.isidentifier() else f"**{ {k: v}!r}" for k, v in kwargs.items()]
    return f"{function}({', '.join([*map(repr, args), *named])})"


def request(probe: Probe, subject: Subject, target: str) -> Record:
    return {
        "task": "calling",
        "target": target,
        "arguments": ascii(arguments(probe)),
        "exceptions": [*probe.options.get("raises", ()), *probe.options.get("fails_on", ())],
        "own": [str(path) for path in subject.modules()],
    }


def observe(probe: Probe, subject: Subject) -> Observation:
    reply = subject.serve(request(probe, subject, probe.target))
    call = clip(spelled(probe.target, probe), 120)
    if reply["status"] == "raised":
        return replies.raised(reply, subject, probe.target if reply["loading"] else call)
    if reply["status"] not in ("returned", "unreadable"):
        return replies.unobserved(reply, subject)
    value = reply.get("value", "<no JSON form>")
    if not has_matcher(probe.options) and "raises" not in probe.options:
        return Decided(Judgement(Outcome.PASS, f"{call} returned {brief(value)}"), value)
    if reply["status"] == "unreadable":
        raise Broken(f"what {call} returned cannot be read: {reply['reason']}")
    return Seen(f"the result of {call}", value)


def reproduce(probe: Probe, claim: Claim, read: Record) -> str:
    return f"show(lambda: {spelled(f'find({probe.target!r})', probe)})"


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

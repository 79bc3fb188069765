"""`attribute`: whether a name can be imported or reached, and its value."""

from ledger.judge.verdicts import has_matcher
from ledger.model.claim import Claim, Probe
from ledger.model.observation import Observation, Presence, Seen, Undecided
from ledger.model.outcome import Basis
from ledger.model.values import Record, brief
from ledger.model.wire import decode
from ledger.probes import options, replies
from ledger.probes.kind import Kind
from ledger.subjects.subject import Subject


def question(probe: Probe) -> Record:
    return {
        "ask": "attribute",
        "target": probe.target,
        "value": has_matcher(probe.options),
        "attributes": tuple(options.attributes_wanted(probe)),
    }


def observe(probe: Probe, subject: Subject) -> Observation:
    reply = subject.inspect(question(probe))
    if reply["status"] != "found":
        return replies.absence(reply, subject)
    found = f"{subject.title} has {probe.target}"
    if "value" in reply:
        value = decode(reply["value"])
        return Presence(True, f"{found} = {brief(value)}", Seen(probe.target, value))
    no_value = Undecided(f"{probe.target} has a value only on instances; use a `script` probe")
    return Presence(True, f"{found} ({reply['type']})", no_value)


def reproduce(probe: Probe, claim: Claim, read: Record) -> str:
    return f"show(lambda: find({probe.target!r}))"


KIND = Kind(
    name="attribute",
    basis=Basis.MEASURED,
    target=options.DOTTED_NAME,
    options={**options.EXISTS, **options.VALUE_MATCHERS, **options.FAILS_ON},
    mistakes=options.needs_environment,
    question=question,
    reproduce=reproduce,
    observe=observe,
)

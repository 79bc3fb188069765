"""`parameter`: whether a function declares a parameter, and its default."""

from ledger.judge.verdicts import has_matcher
from ledger.model.claim import Claim, Probe
from ledger.model.observation import Observation, Presence, Seen, Undecided
from ledger.model.outcome import Basis
from ledger.model.shapes import Text
from ledger.model.values import Record, clip
from ledger.model.wire import decode
from ledger.probes import options, replies
from ledger.probes.kind import Kind
from ledger.subjects.subject import Subject


def question(probe: Probe) -> Record:
    name, value = probe.options["name"], has_matcher(probe.options)
    return {
        "ask": "parameter",
        "target": probe.target,
        "name": name,
        "value": value,
        "attributes": tuple(options.attributes_wanted(probe)),
    }


def observe(probe: Probe, subject: Subject) -> Observation:
    reply = subject.inspect(question(probe))
    if reply["status"] != "found":
        return replies.unobserved(reply, subject)
    target, name = probe.target, probe.options["name"]
    if not reply["declared"]:
        reason = f"{target}({clip(', '.join(reply['names']), 200)}) does not declare {name}"
        if any(other.startswith("**") for other in reply["names"]):
            return Undecided(f"{reason}, but takes any keyword; a `call` probe can decide")
        return Presence(False, reason)
    reason = f"{target} declares {name}"
    if reply.get("computed_default"):
        return Presence(True, reason, Undecided(f"{reason}, whose default is made for each call"))
    if "default" not in reply:
        return Presence(True, f"{reason}, with no default")
    default = Seen(f"the default of {name} in {target}", decode(reply["default"]))
    return Presence(True, reason, default if has_matcher(probe.options) else None)


def reproduce(probe: Probe, claim: Claim, read: Record) -> str:
    return (
        "# Format 4 leaves annotations unevaluated.\n"
        "as_text = {'annotation_format': 4} if sys.version_info >= (3, 14) else {}\n"
        f"show(lambda: str(inspect.signature(find({probe.target!r}), **as_text)))"
    )


KIND = Kind(
    name="parameter",
    basis=Basis.MEASURED,
    target=options.DOTTED_NAME,
    options={
        "name": Text("the name of a parameter"),
        **options.EXISTS,
        **options.VALUE_MATCHERS,
        **options.FAILS_ON,
    },
    required=("name",),
    mistakes=options.needs_environment,
    question=question,
    reproduce=reproduce,
    observe=observe,
)

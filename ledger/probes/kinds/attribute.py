"""`attribute`: whether a name can be imported or reached, and its value."""

from ledger.ecosystems.interface import JAVASCRIPT, PYTHON
from ledger.ecosystems.npm.language import ExportQuestion
from ledger.ecosystems.npm.snippets import FOLLOW, RESERVED, imported, load_of, source
from ledger.ecosystems.python import short_snippets
from ledger.model.claim import Claim, Probe
from ledger.model.evidence import Finding
from ledger.model.observation import Lookup, Observation, Presence, Seen, Undecided
from ledger.model.outcome import Basis
from ledger.model.replies import Absent, AttributeFound, Reply, Unsure
from ledger.model.requests import AttributeQuestion
from ledger.model.shapes import Flag
from ledger.model.values import brief
from ledger.probes import options, replies
from ledger.probes.context import ProbeContext
from ledger.probes.faults import does_not, is_absent
from ledger.probes.kind import Inputs, Kind


def question(probe: Probe) -> AttributeQuestion:
    wanted = tuple(options.attributes_wanted(probe.matchers))
    if load_of(probe) != "import":
        return ExportQuestion(probe.target, probe.matchers.judges_value, wanted, load_of(probe))
    return AttributeQuestion(probe.target, probe.matchers.judges_value, wanted)


def observe(probe: Probe, context: ProbeContext) -> Observation:
    reply = context.inspect(question(probe))
    if probe.options.get("on_instance") and (seen := _on_instance(reply, probe, context)):
        return seen
    if not isinstance(reply, AttributeFound):
        return replies.absence(reply, context, own_module=probe.options.get("own_module", False))
    found = f"{context.title} has {probe.target}"
    lookup = Lookup(reply.type, signature=reply.signature)
    if reply.value:
        value = reply.value.decoded()
        return Presence(True, f"{found} = {brief(value)}", Seen(probe.target, value), lookup)
    return Presence(True, f"{found} ({reply.type})", _no_value(probe), lookup)


def _on_instance(reply: Reply, probe: Probe, context: ProbeContext) -> Observation | None:
    """Where the answer for an instance is not that for its class."""
    match reply:
        case Unsure(member=probe.target):
            reason = f"{context.title} has {probe.target} on instances"
            return Presence(True, reason, _no_value(probe), Lookup(member=probe.target))
        case Absent(holder_type=replies.BASE_CLASS):
            return Undecided(
                f"{reply.holder} has no attribute {reply.name}, but a subclass sets it"
            )
    return None


def _no_value(probe: Probe) -> Undecided:
    return Undecided(f"{probe.target} has a value only on instances", advice="use a `script` probe")


def reproduce(probe: Probe, claim: Claim, inputs: Inputs) -> str:
    holder, _, name = probe.target.rpartition(".")
    if not (probe.options.get("on_instance") and holder):
        return f"show(lambda: find({probe.target!r}))"
    return (
        f"def member(holder, name={name!r}):\n"
        "    lines = []\n"
        "    for base in () if hasattr(holder, name) else getattr(holder, '__mro__', ()):\n"
        "        try:\n"
        "            lines += inspect.getsource(base).splitlines()\n"
        "        except (OSError, TypeError):\n"
        "            pass\n"
        "    setting = re.compile(rf'\\bself\\.{name}\\b[^=(]*=(?!=)|^\\s*{name}\\s*:')\n"
        "    found = [line.strip() for line in lines if setting.search(line)]\n"
        "    return found or getattr(holder, name)\n"
        f"show(lambda: member(find({holder!r})))"
    )


def reproduce_js(probe: Probe, claim: Claim, inputs: Inputs) -> str:
    return f"await show(async () => (await find({source(probe.target, load_of(probe))})).value);"


def short(probe: Probe, finding: Finding, claim: Claim) -> str:
    lookup = short_snippets.AS_MEMBER_OR_MODULE if finding.has_observed else short_snippets.AS_NAME
    opening, subject = short_snippets.imported(probe.target, finding, lookup)
    return short_snippets.program(opening, [short_snippets.printed(subject, probe)], claim)


def short_js(probe: Probe, finding: Finding, claim: Claim) -> str:
    lines, subject = imported(probe, claim)
    module, _, path = probe.target.partition("#")
    if path and is_absent(probe, finding):
        # A named import raises, unless Node guessed the name from the text of a CommonJS file.
        if load_of(probe) == "import" and path.isidentifier() and not module.endswith(".json"):
            name = "found" if path in RESERVED.split("|") else path
            binding = path if name == path else f"{path} as {name}"
            said = source(f"The export {path} is")
            return f"import {{ {binding} }} from {source(module)};\nconsole.log({said}, {name});"
        names = source(path.split("."))
        return "\n".join([*lines, FOLLOW.format(names=names)])
    return "\n".join([*lines, f"console.dir({subject}, {{ depth: 8 }});"])


def fault(probe: Probe, finding: Finding, once_held: bool) -> str:
    module, _, export = probe.target.partition("#")
    if finding.exception:
        return f"Loading `{export or module}` fails with `{finding.exception}`"
    if not is_absent(probe, finding):
        return ""
    if not export:
        return f"`{probe.target}` {does_not('exist', once_held)}"
    return f"`{load_of(probe)}({source(module)})` {does_not('give', once_held)} `{export}`"


KIND = Kind(
    name="attribute",
    basis=Basis.MEASURED,
    target=options.MEMBER,
    options={
        "own_module": Flag(),
        "on_instance": Flag(),
        **options.LOAD,
        **options.EXISTS,
        **options.VALUE_MATCHERS,
        **options.FAILS_ON,
    },
    mistakes=options.needs_environment,
    question=question,
    exact={PYTHON: reproduce, JAVASCRIPT: reproduce_js},
    short={PYTHON: short, JAVASCRIPT: short_js},
    fault=fault,
    short_raises=is_absent,
    observe=observe,
)

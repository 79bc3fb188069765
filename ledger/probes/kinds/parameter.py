"""`parameter`: whether a function declares a parameter, and its default."""

from msgspec import Struct

from ledger.ecosystems.interface import PYTHON
from ledger.ecosystems.python import short_snippets
from ledger.judge.arguments import not_declared
from ledger.judge.documented import excuse
from ledger.judge.values.equality import compare
from ledger.model.claim import Claim, Probe
from ledger.model.evidence import Finding
from ledger.model.matchers import Matchers
from ledger.model.observation import Lookup, Observation, Presence, Seen, Undecided
from ledger.model.outcome import Basis
from ledger.model.replies import ParametersFound
from ledger.model.requests import ParameterQuestion
from ledger.model.shapes import Flag, Text
from ledger.model.values import brief, clip, typed
from ledger.probes import options, replies
from ledger.probes.context import ProbeContext
from ledger.probes.faults import code, does_not, is_absent
from ledger.probes.forwarding import reproduce_forwarding
from ledger.probes.kind import Inputs, Kind


class _Options(Struct):
    name: str
    documented: bool = False


def question(probe: Probe) -> ParameterQuestion:
    own = options.own(probe, _Options)
    wanted = tuple(options.attributes_wanted(probe.matchers))
    return ParameterQuestion(
        probe.target,
        own.name,
        probe.matchers.judges_value,
        wanted,
        own.documented,
        keywords=(own.name,),
    )


def observe(probe: Probe, context: ProbeContext) -> Observation:
    asked = question(probe)
    reply = context.inspect(asked)
    if not isinstance(reply, ParametersFound):
        return replies.unobserved(reply, context)
    target, name = asked.target, asked.name
    lookup = Lookup(disguised=reply.disguised, positional_only=reply.positional_only)
    if not reply.declared:
        reason = not_declared(target, reply.names, [name])
        end = reply.destinations.get(name)
        if any(other.startswith("**") for other in reply.names):
            # One that is taken further on is still not declared here, and has no default here.
            asks_only_if_taken = probe.matchers.expects_presence and not asked.wants_value
            if end and (asks_only_if_taken or not end.is_taken):
                callee = Seen("the last callee", end.path[-1], {"handed_to": list(end.path)})
                lookup = Lookup(disguised=reply.disguised, handed_on=True)
                return Presence(end.is_taken, f"{target} hands {name} on {end}", callee, lookup)
            return Undecided(
                f"{reason}, but takes any keyword", lookup, advice="a `call` probe can decide"
            )
        if asked.documented and asked.wants_value:
            return Undecided(f"{reason}, so there is no default to compare", lookup)
        # A decorator that only hands the keyword on hides nothing.
        if end and not end.is_taken:
            lookup = Lookup(handed_on=True)
        return Presence(False, reason, lookup=lookup)
    reason = f"{target} declares {name}"
    default: Seen | Undecided | None = None
    if reply.computed_default:
        default = Undecided(f"{reason}, whose default is made for each call")
    elif not reply.default:
        reason += ", with no default"
    elif asked.wants_value:
        default = Seen(f"the default of {name} in {target}", reply.default.decoded())
    if asked.documented:
        default = _doubted(probe, reply, default) or default
    return Presence(True, reason, default, lookup)


def _doubted(
    probe: Probe, reply: ParametersFound, default: Seen | Undecided | None
) -> Undecided | None:
    """A docstring gives the default that takes effect, which need not be the declared one."""
    name, stated = probe.options["name"], probe.matchers.equals
    if default is None and (reply.disguised or name not in reply.names):
        return Undecided(f"{probe.target} declares no default for {name}, but may supply one")
    if not isinstance(default, Seen) or not stated or probe.matchers.path:
        return None
    if compare(default.value, stated.literal, probe.matchers.within) is True:
        return None
    why = excuse(default.value, stated.literal)
    return Undecided(f"{default.label} is {brief(default.value)}, {why}") if why else None


def reproduce(probe: Probe, claim: Claim, inputs: Inputs) -> str:
    return (
        "# Format 4 leaves annotations unevaluated.\n"
        "as_text = {'annotation_format': 4} if sys.version_info >= (3, 14) else {}\n"
        f"show(lambda: str(inspect.signature(find({probe.target!r}), **as_text)))"
    ) + reproduce_forwarding(probe.target)


def short(probe: Probe, finding: Finding, claim: Claim) -> str:
    if finding.has_details:
        return ""  # The keyword was handed on, which this signature would not show.
    opening, subject = short_snippets.imported(probe.target, finding)
    if _is_refused(probe, finding):
        call = short_snippets.dummy_call(subject, 0, [probe.options["name"]])
        return short_snippets.program(opening, [call], claim)
    lines = [f"print(inspect.signature({subject}))"]
    return short_snippets.program(opening, lines, claim, ["inspect"])


def _is_refused(probe: Probe, finding: Finding) -> bool:
    """Whether the point is that a call with this keyword must raise."""
    is_about_calls = not probe.options.get("documented") and not probe.matchers.judges_value
    return is_about_calls and is_absent(probe, finding) and not finding.is_indirect


def fault(probe: Probe, finding: Finding, once_held: bool) -> str:
    function, name, matchers = code(probe.target), f"`{probe.options['name']}`", probe.matchers
    if finding.exception or not matchers.expects_presence or matchers.path:
        return ""
    if not matchers.judges_value:
        lacks = does_not("declare" if finding.is_indirect else "take", once_held)
        if probe.options.get("documented"):
            return f"{function} documents {name}, which it {lacks}"
        return f"{function} {lacks} {name}"
    if not matchers.equals or matchers != Matchers(equals=matchers.equals):
        return ""
    stated = f"`{clip(repr(typed(matchers.equals.literal)), 80)}`"
    if probe.options.get("documented"):
        stated = f"the documented {stated}"
    if is_absent(probe, finding):
        return f"{function} has no default for {name}, rather than {stated},"
    # Recorded text may stand for an object, so only these are surely what they seem.
    if finding.observed is None or isinstance(finding.observed, int | float):
        return f"{name} of {function} defaults to `{finding.observed}`, not {stated},"
    return f"{name} of {function} {does_not('default', once_held)} to {stated}"


KIND = Kind(
    name="parameter",
    basis=Basis.MEASURED,
    target=options.DOTTED_NAME,
    options={
        "name": Text("the name of a parameter"),
        "documented": Flag(),
        **options.EXISTS,
        **options.VALUE_MATCHERS,
        **options.FAILS_ON,
    },
    required=("name",),
    mistakes=options.needs_environment,
    question=question,
    exact={PYTHON: reproduce},
    short={PYTHON: short},
    fault=fault,
    short_raises=_is_refused,
    observe=observe,
)

"""`arguments`: whether a function would take a call's arguments. Nothing is called."""

from ledger.ecosystems.interface import PYTHON
from ledger.ecosystems.python import short_snippets
from ledger.judge.arguments import judge_arguments
from ledger.model.claim import Claim, Probe
from ledger.model.evidence import Finding
from ledger.model.observation import Arguments, Observation, Receiver, Undecided
from ledger.model.outcome import Basis, Outcome
from ledger.model.replies import AttributeFound
from ledger.model.requests import AttributeQuestion
from ledger.model.shapes import Flag, ListOf, Number, Text
from ledger.model.values import count
from ledger.probes import options, replies
from ledger.probes.context import ProbeContext
from ledger.probes.faults import code, does_not, is_absent
from ledger.probes.forwarding import reproduce_forwarding
from ledger.probes.kind import Inputs, Kind

_MOST_POSITIONAL = 10_000


def question(probe: Probe) -> AttributeQuestion:
    keywords = options.own(probe, Arguments).keywords
    return AttributeQuestion(probe.target, details=("inner_signature",), keywords=keywords)


def observe(probe: Probe, context: ProbeContext) -> Observation:
    reply = context.inspect(question(probe))
    if not isinstance(reply, AttributeFound):
        return replies.unobserved(reply, context)
    arguments = options.own(probe, Arguments)
    if reply.inner_signature and reply.inner_signature != reply.signature:
        inner = Receiver(probe.target, reply.inner_signature, arguments)
        if judge_arguments(inner).outcome is Outcome.PASS:
            return inner
    if reply.signature:
        receiver = Receiver(probe.target, reply.signature, arguments, reply.destinations)
        if not reply.may_limit_count or judge_arguments(receiver).outcome is not Outcome.PASS:
            return receiver
    reason = f"{probe.target} has no signature that can decide ({arguments})"
    return Undecided(reason, advice="a `call` probe can decide")


def reproduce(probe: Probe, claim: Claim, inputs: Inputs) -> str:
    arguments = options.own(probe, Arguments)
    count = str(arguments.positional)
    holder, _, name = probe.target.rpartition(".")
    if arguments.on_instance and holder:
        # A static or a class method is not what its class holds, and a builtin does not bind.
        held = f"inspect.getattr_static(find({holder!r}), {name!r})"
        count += f" + (function is {held} and hasattr(function, '__get__'))"
    bind = "bind_partial" if arguments.partial else "bind"
    return (
        "# Format 4 leaves annotations unevaluated.\n"
        "as_text = {'annotation_format': 4} if sys.version_info >= (3, 14) else {}\n"
        "def bind():\n"
        f"    function = find({probe.target!r})\n"
        "    is_compiled = not (inspect.isclass(function) or hasattr(function, '__code__'))\n"
        "    signature = inspect.signature(function, follow_wrapped=is_compiled, **as_text)\n"
        f"    return signature.{bind}(*range({count}), **{dict.fromkeys(arguments.keywords)!r})\n"
        "show(bind)"
    ) + (reproduce_forwarding(probe.target) if arguments.keywords else "")


def _is_count(number: float) -> bool:
    return isinstance(number, int) and 0 <= number <= _MOST_POSITIONAL


def _is_refused(probe: Probe, finding: Finding) -> bool:
    """Before any of its code runs, so that made-up values do no harm."""
    return is_absent(probe, finding) and not finding.is_indirect


def short(probe: Probe, finding: Finding, claim: Claim) -> str:
    if not _is_refused(probe, finding):
        return ""
    call = options.own(probe, Arguments)
    opening, function = short_snippets.imported(probe.target, finding)
    # From its class, a method takes the instance first, unless it is bound or static.
    line = short_snippets.dummy_call(function, call.positional, call.keywords)
    if not call.on_instance:
        return short_snippets.program(opening, [line], claim)
    holder, _, name = function.rpartition(".")
    bound = f"method = inspect.getattr_static({holder}, {name!r}).__get__(..., {holder})"
    lines = [bound, short_snippets.dummy_call("method", call.positional, call.keywords)]
    return short_snippets.program(opening, lines, claim, ["inspect"]) if holder else ""


def fault(probe: Probe, finding: Finding, once_held: bool) -> str:
    if finding.exception:
        return ""
    call = options.own(probe, Arguments)
    given = [count(call.positional, "positional argument")] if call.positional else []
    given += [f"`{name}=`" for name in call.keywords]
    refuses = f"{code(probe.target)} {does_not('take', once_held)}"
    return f"{refuses} a call with {' and '.join(given) or 'no arguments'}"


KIND = Kind(
    name="arguments",
    basis=Basis.MEASURED,
    target=options.DOTTED_NAME,
    options={
        "positional": Number("how many arguments are given by position", _is_count),
        "keywords": ListOf(Text("the name of a keyword argument")),
        "partial": Flag(),
        "on_instance": Flag(),
        **options.FAILS_ON,
    },
    mistakes=options.needs_environment,
    question=question,
    exact={PYTHON: reproduce},
    short={PYTHON: short},
    short_raises=_is_refused,
    fault=fault,
    observe=observe,
)

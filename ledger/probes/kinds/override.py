"""`override`: whether a method with this signature can stand in for the vendor's."""

import ast
from collections.abc import Iterator

from msgspec.structs import replace

from ledger.ecosystems.interface import PYTHON
from ledger.model.claim import Claim, Probe
from ledger.model.evidence import Finding
from ledger.model.observation import Observation, Override, Signature, Undecided
from ledger.model.outcome import Basis
from ledger.model.replies import AttributeFound
from ledger.model.requests import AttributeQuestion
from ledger.model.shapes import Text
from ledger.probes import options, replies
from ledger.probes.context import ProbeContext
from ledger.probes.faults import code, does_not
from ledger.probes.kind import Inputs, Kind


def question(probe: Probe) -> AttributeQuestion:
    return AttributeQuestion(probe.target)


def observe(probe: Probe, context: ProbeContext) -> Observation:
    reply = context.inspect(question(probe))
    if not isinstance(reply, AttributeFound):
        return replies.unobserved(reply, context)
    if not reply.signature or reply.type == "class":
        return Undecided(f"{probe.target} is not a method with a signature to read")
    if probe.target.endswith((".__init__", ".__new__")):
        return Undecided(f"{probe.target} is a constructor, which a subclass is free to change")
    base, own = reply.signature, parse_signature(probe.options["signature"])
    if base.is_bound or base.positional[:1] == ("self",):
        base, own = _with_unnamed_first(base), _with_unnamed_first(own)
    return Override(probe.target, base, own)


def _with_unnamed_first(signature: Signature) -> Signature:
    """No caller passes `self` by name."""
    first = len(signature.positional[:1])
    return replace(signature, positional_only=max(signature.positional_only, first))


def parse_signature(text: str) -> Signature:
    """Reads parameters as in a `def`, with or without their brackets. Raises ValueError."""
    text = text.strip()
    source = f"def f{text}: ..." if text.startswith("(") else f"def f({text}): ..."
    try:
        match ast.parse(source).body:
            case [ast.FunctionDef(args=parameters)]:
                signature = _signature_of(parameters)
            case _:
                raise ValueError("it is more than a signature")
    except (SyntaxError, RecursionError) as error:
        raise ValueError(error.args[0]) from None
    names = (*signature.positional, *signature.keyword_only)
    if len(set(names)) < len(names):
        raise ValueError("it names a parameter twice")
    return signature


def _signature_of(parameters: ast.arguments) -> Signature:
    positional = tuple(each.arg for each in (*parameters.posonlyargs, *parameters.args))
    keyword_only = tuple(each.arg for each in parameters.kwonlyargs)
    defaults = zip(keyword_only, parameters.kw_defaults, strict=True)
    required = positional[: len(positional) - len(parameters.defaults)]
    required += tuple(name for name, default in defaults if default is None)
    return Signature(
        positional=positional,
        positional_only=len(parameters.posonlyargs),
        keyword_only=keyword_only,
        required=required,
        takes_any_positional=parameters.vararg is not None,
        takes_any_keyword=parameters.kwarg is not None,
        is_bound=False,
    )


def mistakes(probe: Probe, claim: Claim) -> Iterator[str]:
    yield from options.needs_environment(probe, claim)
    try:
        parse_signature(probe.options["signature"])
    except ValueError as error:
        yield f'`signature` cannot be read ({error}). Write it as in a def: "self, name, size=1".'


def reproduce(probe: Probe, claim: Claim, inputs: Inputs) -> str:
    return (
        "# Format 4 leaves annotations unevaluated.\n"
        "as_text = {'annotation_format': 4} if sys.version_info >= (3, 14) else {}\n"
        "def signatures():\n"
        f"    base = find({probe.target!r})\n"
        "    base = getattr(base, '__func__', base)\n"
        "    base = inspect.signature(base, follow_wrapped=False, **as_text)\n"
        f"    return {{'base': str(base), 'override': {probe.options['signature']!r}}}\n"
        "show(signatures)"
    )


def fault(probe: Probe, finding: Finding, once_held: bool) -> str:
    override = f"An override that takes `{probe.options['signature']}`"
    fits = f"{does_not('fit', once_held)} {code(probe.target)}"
    return "" if finding.exception else f"{override} {fits}"


KIND = Kind(
    name="override",
    basis=Basis.MEASURED,
    target=options.DOTTED_NAME,
    options={"signature": Text("the override's parameters, as in its def"), **options.FAILS_ON},
    required=("signature",),
    mistakes=mistakes,
    question=question,
    exact={PYTHON: reproduce},
    fault=fault,
    observe=observe,
)

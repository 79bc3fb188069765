"""Whether a call's arguments fit the function that receives them."""

import inspect
from collections.abc import Sequence
from difflib import get_close_matches
from inspect import Parameter

from ledger.model.causes import Misfit
from ledger.model.observation import Receiver, Signature
from ledger.model.outcome import Judgement, Outcome
from ledger.model.values import clip

_LONGEST_LIST = 80
_ADVICE = "a `call` probe can decide"


def judge_arguments(receiver: Receiver) -> Judgement:
    """FAIL only if the call must raise TypeError, and PASS only if every argument has a place."""
    signature = receiver.signature
    if signature.is_bound or not receiver.arguments.on_instance:
        return _judge(receiver, passes_self=signature.is_bound)
    as_method = _judge(receiver, passes_self=True)
    # From its class, a static method looks like any other, but for the name of its first parameter.
    if signature.positional[:1] == ("self",):
        return as_method
    as_static = _judge(receiver, passes_self=False)
    if as_method.outcome is as_static.outcome:
        return as_method
    reason = f"whether {receiver.name} takes ({receiver.arguments}) depends on whether it is static"
    return Judgement(Outcome.INCONCLUSIVE, reason, advice="a `script` probe can decide")


def not_declared(function: str, declared: Sequence[str], wanted: Sequence[str]) -> str:
    """The reason for a refused keyword. Of many parameters, it shows only the similar ones."""
    shown = ", ".join(declared)
    if len(shown) > _LONGEST_LIST:
        similar = [close for name in wanted for close in get_close_matches(name, declared, 2)]
        shown = ", ".join(["…", *dict.fromkeys(similar), "…"]) if similar else "…"
    return f"{function}({shown}) does not declare {', '.join(wanted)}"


def _judge(receiver: Receiver, *, passes_self: bool) -> Judgement:
    signature, arguments = receiver.signature, receiver.arguments
    parameters = as_python(signature)
    function = f"{receiver.name}{clip(str(parameters), 200)}"
    declared = {*signature.positional, *signature.keyword_only}
    if signature.takes_any_keyword:
        declared -= set(signature.positional[: signature.positional_only])
    unknown = tuple(name for name in arguments.keywords if name not in declared)
    is_refused = bool(unknown) and not signature.takes_any_keyword
    # A keyword that is refused may be the old name of a parameter that now seems to be left out.
    bind = parameters.bind_partial if arguments.partial or is_refused else parameters.bind
    try:
        bind(
            *range(arguments.positional + passes_self),
            **{name: None for name in arguments.keywords if name in declared},
        )
    except TypeError as error:
        return Judgement(Outcome.FAIL, f"{function} cannot take ({arguments}): {error}", Misfit())
    if is_refused:
        reason = not_declared(receiver.name, list(parameters.parameters), unknown)
        return Judgement(Outcome.FAIL, reason, Misfit(unknown))
    ends = {name: end for name, end in receiver.destinations.items() if name in unknown}
    if refused := tuple(name for name, end in ends.items() if not end.is_taken):
        reason = f"{function} hands {refused[0]} on {ends[refused[0]]}"
        return Judgement(Outcome.FAIL, reason, Misfit(refused))
    # What it hands its keywords to may need more than the call gives.
    is_open = bool(unknown) and not (arguments.partial and len(ends) == len(unknown))
    if is_open or (signature.takes_any_keyword and signature.takes_any_positional):
        reason = f"{function} may pass ({arguments}) on to another function"
        return Judgement(Outcome.INCONCLUSIVE, reason, advice=_ADVICE)
    return Judgement(Outcome.PASS, f"{function} takes ({arguments})")


class _Unread:
    """Stands for a default, whose value the worker does not send."""

    def __repr__(self) -> str:
        return "..."


def as_python(signature: Signature) -> inspect.Signature:
    """For binding arguments to it, and for showing it."""

    def parameter(name: str, kind: "inspect._ParameterKind") -> Parameter:
        default = Parameter.empty if name in signature.required else _Unread()
        return Parameter(name, kind, default=default)

    def catch_all(name: str, kind: "inspect._ParameterKind") -> Parameter:
        while name in (*signature.positional, *signature.keyword_only):
            name += "_"
        return Parameter(name, kind)

    only, names = signature.positional_only, signature.positional
    parameters = [parameter(name, Parameter.POSITIONAL_ONLY) for name in names[:only]]
    parameters += [parameter(name, Parameter.POSITIONAL_OR_KEYWORD) for name in names[only:]]
    if signature.takes_any_positional:
        parameters.append(catch_all("args", Parameter.VAR_POSITIONAL))
    parameters += [parameter(name, Parameter.KEYWORD_ONLY) for name in signature.keyword_only]
    if signature.takes_any_keyword:
        parameters.append(catch_all("kwargs", Parameter.VAR_KEYWORD))
    return inspect.Signature(parameters)

"""What the inspecting probes ask of an object once it has been found."""

from __future__ import annotations

import contextlib
import inspect
from typing import Any

from .absence import NotThere, type_name
from .documented import added_catch_alls, described, doubt, is_field
from .encoding import ReadingRaised, encode
from .exports import module
from .fields import annotated, declared_fields, slots_of
from .signatures import declared_signature, signature_of, unwrapped


def _encoded(value: Any, question: dict[str, Any]) -> dict[str, Any]:
    try:
        return encode(value, question["attributes"])
    except ReadingRaised as raised:
        reason = f"reading {question['target']} raised {raised.error!r}"
        raise NotThere("broken", reason=reason) from None


def attribute(found: Any, question: dict[str, Any]) -> dict[str, Any]:
    reply: dict[str, Any] = {"type": type_name(found)}
    if hasattr(type(found), "__get__") and not callable(found):
        return reply  # Only an instance has its value.
    if question["wants_value"] or type(found) in (bool, int, float, str, type(None)):
        reply["value"] = _encoded(found, question)
    else:
        reply["signature"] = signature_of(found)
    return reply


def docstring(found: Any, question: dict[str, Any]) -> dict[str, Any]:
    text = inspect.getdoc(found) or ""
    # A constant has no docstring: what it shows is that of its built-in type.
    if type(found).__module__ == "builtins" and text == inspect.getdoc(type(found)):
        text = ""
    return {"text": text}


def parameter(found: Any, question: dict[str, Any]) -> dict[str, Any]:
    target, name, found = question["target"], question["name"], unwrapped(found)
    try:
        parameters = dict(declared_signature(found).parameters)
    except (TypeError, ValueError):
        reason = f"{target} has no signature to read"
        raise NotThere("undecided", reason=reason, advice="a `call` probe can decide") from None
    if question["documented"]:
        parameters.update(_as_documented(found, name, parameters))
        if name.lstrip("*") not in parameters:
            for added in added_catch_alls(found, parameters):
                del parameters[added]
    elif name not in parameters and hasattr(found, "__wrapped__"):
        # A decorator may add parameters of its own to those that it passes on.
        with contextlib.suppress(KeyError, ValueError):
            parameters[name] = declared_signature(found, follow_wrapped=False).parameters[name]
    stars: dict[Any, str] = {
        inspect.Parameter.VAR_POSITIONAL: "*",
        inspect.Parameter.VAR_KEYWORD: "**",
    }
    spelled = {stars.get(p.kind, "") + p.name: p for p in parameters.values()}
    declared = spelled.get(name) or parameters.get(name)
    if question["documented"] and declared is None:
        why = doubt(found, name, parameters)
        if why:
            raise NotThere("undecided", reason=f"{target} does not declare {name}, but {why}")
    is_required = declared is not None and declared.default is declared.empty
    if question["documented"] and question["wants_value"] and is_required and is_field(found, name):
        reason = f"{target} requires the field {name}; the default may be that of an instance"
        raise NotThere("undecided", reason=reason)
    reply: dict[str, Any] = {"declared": declared is not None, "names": list(spelled)}
    reply["disguised"] = any(hasattr(found, name) for name in ("__wrapped__", "__signature__"))
    if isinstance(found, type):
        reply["disguised"] |= hasattr(inspect.getattr_static(found, "__init__"), "__wrapped__")
    if declared is not None and declared.kind is declared.POSITIONAL_ONLY:
        # Where the call can be bound, that shows the fault.
        signature = signature_of(found)
        reply["positional_only"] = not signature or signature["takes_any_keyword"]
    if declared is not None and declared.default is not declared.empty:
        if repr(declared.default) == "<factory>":
            return {**reply, "computed_default": True}
        reply["default"] = _encoded(declared.default if question["wants_value"] else None, question)
    return reply


def _as_documented(found: Any, name: str, parameters: dict[str, Any]) -> dict[str, Any]:
    """The parameter `name` of another function that the same docstring may describe."""
    if name in parameters and not hasattr(found, "__wrapped__"):
        return {}
    for function in described(found):
        if inspect.isfunction(getattr(function, "__func__", function)):
            others = declared_signature(function, follow_wrapped=False).parameters
            # A wrapper's own *args and **kwargs only pass on what the function takes.
            if name in others and not str(others[name]).startswith("*"):
                return {name: others[name]}
    return {}


def field(found: Any, question: dict[str, Any]) -> dict[str, Any]:
    names = None
    if isinstance(found, type):
        names = declared_fields(found)
        if names is None and hasattr(found, "__total__"):
            names = annotated(found)
        if names is None and "__slots__" in vars(found):
            names = slots_of(found)
            # With a __dict__ from some base, the slots are not the whole story.
            if question["name"] not in names and found.__dictoffset__:
                names = None
    if names is None:
        reason = (
            f"{question['target']} is not a dataclass, NamedTuple, TypedDict, pydantic, attrs or "
            "slotted class, so it declares no fields"
        )
        raise NotThere("undecided", reason=reason, advice="try `attribute` or `script`")
    models = getattr(found, "model_fields", None) or getattr(found, "__fields__", None) or {}
    aliases = {getattr(info, "alias", None): name for name, info in models.items()}
    return {"names": names, "alias_of": aliases.get(question["name"])}


QUESTIONS = {
    "attribute": attribute,
    "docstring": docstring,
    "parameter": parameter,
    "field": field,
    "module": module,
}

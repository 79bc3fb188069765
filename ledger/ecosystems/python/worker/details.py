"""What takes time to find out about an object, and so is found out only when a question asks."""

from __future__ import annotations

import contextlib
import inspect
import re
import sys
from typing import Any

from .absence import MISSING, is_pythons_own
from .names import peek
from .signatures import declared_signature, receiver, unwrapped

_SCALARS = (bool, int, float, str, bytes, type(None))
# Their hooks neither add methods nor make instances of another class.
_PLAIN_MODULES = ("builtins", "abc", "typing", "typing_extensions")


def details_of(found: Any, question: dict[str, Any]) -> dict[str, Any]:
    """More keys for the reply to a question about an attribute or a parameter."""
    wanted, target = question["details"], question["target"]
    reply: dict[str, Any] = {}
    if question["keywords"]:
        from .forwarding import destination

        ends = {name: destination(found, _holder(target), name) for name in question["keywords"]}
        reply["destinations"] = {name: end for name, end in ends.items() if end}
    if "inner_signature" in wanted:
        from .bodies import may_limit_count
        from .forwarding import inner_signature

        reply["may_limit_count"] = may_limit_count(unwrapped(receiver(found)))
        reply["inner_signature"] = inner_signature(found, _holder(target))
    if "abstract" in wanted and issubclass(type(found), type):
        reply["abstract"] = abstract_methods(found)
    for detail, describe in (("notices", _notices), ("text", _text)):
        # A name that cannot be described is there all the same.
        with contextlib.suppress(Exception):
            if detail in wanted:
                reply.setdefault("description", {}).update(describe(found, target))
    return reply


def _holder(target: str) -> Any:
    """What the last part of the name was read from, which has been imported by now."""
    parts, holder = target.split("."), MISSING
    for end in range(1, len(parts)):
        holder = peek(holder, parts[end - 1])
        if holder is MISSING:
            holder = sys.modules.get(".".join(parts[:end]), MISSING)
    return holder


def abstract_methods(cls: type) -> list[str] | None:
    """What a subclass must define to have instances. None if the class may see to that itself."""
    names = sorted(getattr(cls, "__abstractmethods__", ()))
    if not names:
        return names
    # Only `object.__new__` refuses an abstract class: that of a dict or an exception does not.
    makers = (_definers(cls, "__new__"), _definers(type(cls), "__call__"))
    if any(maker.__module__ not in _PLAIN_MODULES for each in makers for maker in each):
        return None
    if any(base.__module__ == "builtins" for base in _definers(cls, "__new__")[:-1]):
        return None
    hooks = [vars(base)["__init_subclass__"] for base in _definers(cls, "__init_subclass__")]
    for name in ("__new__", "__init__"):
        hooks += [vars(base)[name] for base in _definers(type(cls), name)]
    for hook in hooks:
        code = getattr(getattr(hook, "__func__", hook), "__code__", None)
        if code and {"setattr", "__abstractmethods__", *names} & {*code.co_names, *code.co_consts}:
            return None
    return names


def _definers(cls: type, name: str) -> list[type]:
    return [base for base in cls.__mro__ if name in vars(base)]


def _notices(found: Any, target: str) -> dict[str, Any]:
    from . import deprecations

    return {
        "deprecated": deprecations.of_name(found, _holder(target), target),
        "deprecated_keywords": deprecations.of_keywords(found),
        "defaults": _literal_defaults(found),
    }


def _signature(found: Any) -> inspect.Signature | None:
    try:
        return declared_signature(found) if callable(found) else None
    except (TypeError, ValueError):
        return None


def _literal_defaults(found: Any) -> dict[str, str]:
    # What a vendor only offers again changes with Python, and not with its releases.
    signature = None if is_pythons_own(found) else _signature(found)
    parameters = signature.parameters.values() if signature else ()
    return {each.name: repr(each.default) for each in parameters if _is_literal(each.default)}


def _is_literal(value: Any) -> bool:
    """Not a set, whose order changes from one process to the next."""
    if type(value) is dict:
        return all(map(_is_literal, value.items()))
    if type(value) in (tuple, list):
        return all(map(_is_literal, value))
    return type(value) in _SCALARS


def _text(found: Any, target: str) -> dict[str, Any]:
    signature = _signature(found)
    paragraphs = [" ".join(each.split()) for each in _own_docstring(found).split("\n\n")]
    # Compiled code and dataclasses open with their signature.
    call = re.compile(rf"[\w.]*\b{re.escape(target.rpartition('.')[2])}\(.*\)( -> .*)?")
    return {
        "signature": re.sub(r" at 0x\w+>", ">", str(signature)) if signature else None,
        "summary": next((each for each in paragraphs if each and not call.fullmatch(each)), None),
    }


def _own_docstring(found: Any) -> str:
    """Not that of a constant's type, or of a base such as `ABC`, which is about something else."""
    docstring = inspect.getdoc(found) or ""
    lenders = found.__mro__[1:] if issubclass(type(found), type) else (type(found),)
    lent = (inspect.getdoc(c) for c in lenders if c.__module__ == "builtins" or is_pythons_own(c))
    return "" if docstring in lent else docstring

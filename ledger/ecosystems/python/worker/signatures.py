"""The signature that a function declares, and the one that really receives a call."""

from __future__ import annotations

import inspect
import sys
import types
from typing import Any

# Compiled wrappers that take exactly what the function inside them takes.
_TRANSPARENT = ("_lru_cache_wrapper", "_ArrayFunctionDispatcher")


def declared_signature(found: Any, follow_wrapped: bool = True) -> inspect.Signature:
    """As `inspect.signature` gives it."""
    options: dict[str, Any] = {"follow_wrapped": follow_wrapped}
    if sys.version_info >= (3, 14):
        from annotationlib import Format

        # Annotations would be evaluated, and may name what only a type checker imports.
        options["annotation_format"] = Format.STRING
    return inspect.signature(found, **options)


def signature_of(found: Any) -> dict[str, Any] | None:
    """What a call must pass. None for whatever is not plainly written in Python.

    It is read from the code, as `__wrapped__` and `__signature__` may be too strict.
    """
    found = unwrapped(found)
    function = unwrapped(receiver(found))
    if type(function) is not types.FunctionType:
        return None
    code = function.__code__
    positional = code.co_varnames[: code.co_argcount]
    keyword_only = code.co_varnames[code.co_argcount :][: code.co_kwonlyargcount]
    required = list(positional[: max(len(positional) - len(function.__defaults__ or ()), 0)])
    required += [name for name in keyword_only if name not in (function.__kwdefaults__ or {})]
    return {
        "positional": positional,
        "positional_only": code.co_posonlyargcount,
        "keyword_only": keyword_only,
        "required": required,
        "takes_any_positional": bool(code.co_flags & inspect.CO_VARARGS),
        "takes_any_keyword": bool(code.co_flags & inspect.CO_VARKEYWORDS),
        "is_bound": function is not found,
    }


def stated_signature(found: Any) -> dict[str, Any] | None:
    """As `signature_of`, from what compiled code says of itself."""
    try:
        parameters = declared_signature(found, follow_wrapped=False).parameters.values()
    except Exception:  # It asks the object, which may raise anything.
        return None
    kinds = [each.kind for each in parameters]
    named = [p for p in parameters if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]
    return {
        "positional": [each.name for each in named if each.kind is not each.KEYWORD_ONLY],
        "positional_only": kinds.count(inspect.Parameter.POSITIONAL_ONLY),
        "keyword_only": [each.name for each in named if each.kind is each.KEYWORD_ONLY],
        "required": [each.name for each in named if each.default is each.empty],
        "takes_any_positional": inspect.Parameter.VAR_POSITIONAL in kinds,
        "takes_any_keyword": inspect.Parameter.VAR_KEYWORD in kinds,
        "is_bound": False,
    }


def unwrapped(found: Any) -> Any:
    inner = getattr(found, "__wrapped__", None) if type(found).__name__ in _TRANSPARENT else None
    return inner if type(inner) is types.FunctionType else found


def receiver(found: Any) -> Any:
    """The function that a call of `found` enters first. None if a metaclass decides."""
    if type(found) is types.MethodType:
        return found.__func__
    if not issubclass(type(found), type):
        return found
    if defined(type(found), "__call__") is not defined(type, "__call__"):
        return None
    new = defined(found, "__new__")
    return new.__func__ if type(new) is staticmethod else defined(found, "__init__")


def defined(cls: type, name: str) -> Any:
    return next((vars(base)[name] for base in cls.__mro__ if name in vars(base)), None)

"""What a docstring may mean by a parameter, beyond the one signature that `inspect` gives."""

from __future__ import annotations

import contextlib
import dis
import inspect
import keyword
import re
import types
from typing import Any, Iterator, Mapping

_CATCH_ALLS = ("args", "kwargs", "kwds", "kw")
_MOST_WRAPPERS = 20


def described(found: Any) -> Iterator[Any]:
    """The functions that the docstring of `found` may speak of, decorators' wrappers first."""
    functions = [found]
    if isinstance(found, type):
        functions = [found.__init__, found.__new__]  # type: ignore[misc]
        functions += [vars(base)["__call__"] for base in found.__mro__ if "__call__" in vars(base)]
    for function in functions:
        for _ in range(_MOST_WRAPPERS):
            yield function
            function = getattr(function, "__wrapped__", None)
            if function is None:
                break


def added_catch_alls(found: Any, parameters: Mapping[str, inspect.Parameter]) -> list[str]:
    """The *args and **kwargs that a decorator advertises, and the function under it lacks."""
    if isinstance(found, type):
        return []
    *wrappers, function = described(found)
    if not wrappers or not inspect.isfunction(function):
        return []
    flags = {
        inspect.Parameter.VAR_POSITIONAL: inspect.CO_VARARGS,
        inspect.Parameter.VAR_KEYWORD: inspect.CO_VARKEYWORDS,
    }
    lacking = [kind for kind, flag in flags.items() if not function.__code__.co_flags & flag]
    return [name for name, parameter in parameters.items() if parameter.kind in lacking]


def doubt(found: Any, name: str, parameters: Mapping[str, inspect.Parameter]) -> str | None:
    """Why the docstring may be right, although no signature declares `name`."""
    kinds = {parameter.kind for parameter in parameters.values()}
    if inspect.Parameter.VAR_KEYWORD in kinds:
        return "takes any keyword"
    if inspect.Parameter.VAR_POSITIONAL in kinds:
        return "takes any number of arguments"
    if keyword.iskeyword(name):
        return "Python reserves that word, so the code must spell it otherwise"
    unnamed = [p for p in parameters.values() if p.kind is p.POSITIONAL_ONLY and p.name != "self"]
    if unnamed:
        return "takes arguments by position only, which a docstring may name as it likes"
    if isinstance(found, type):
        if name in _CATCH_ALLS:
            return "that may stand for the parameters of a base class"
        if hasattr(found, name) or is_field(found, name) or _derives(found, name):
            return "has an attribute of that name"
        if not parameters and "__init__" not in vars(found):
            return "has no constructor of its own"
        if "__init__" not in vars(found) and _may_mean_a_method(found, name):
            return "has no constructor of its own, and a method may take that"
    undocumented = set(parameters).difference(re.findall(r"\w+", inspect.getdoc(found) or ""))
    for function in described(found):
        if hasattr(function, "__wrapped__") and name in _words_known_to(function):
            return "a decorator knows that name"
        if hasattr(function, "__wrapped__") and _handles_arguments(function):
            return "a decorator does more with the arguments than pass them on"
        if hasattr(function, "__wrapped__") and _keeps_keywords(function):
            return "a decorator takes any keyword, and does not pass it on as one"
        if name in _inner_parameters(function):
            return "a function that it makes does"
        if name in _unpacked(function, undocumented):
            return "unpacks an undocumented parameter into that name"
    return None


def _derives(cls: type, name: str) -> bool:
    """Whether its constructor works out that attribute. One that it is given was only renamed."""
    code = _code_run_by(cls.__init__)  # type: ignore[misc]
    steps = list(dis.get_instructions(code)) if code else []
    return any(
        store.opname == "STORE_ATTR" and store.argval == name and value.opname.startswith("CALL")
        for value, store in zip(steps, steps[2:])
    )


def _unpacked(function: Any, parameters: set[str]) -> Iterator[str]:
    """The names on the left of `a, b = parameter`."""
    code = _code_run_by(function)
    steps = list(dis.get_instructions(code)) if code else []
    for number, (load, step) in enumerate(zip(steps, steps[1:]), 2):
        if step.opname == "UNPACK_SEQUENCE" and parameters.intersection(_variables(load)):
            stores = [name for store in steps[number:] for name in _variables(store)]
            yield from stores[: step.argval]


def _variables(step: dis.Instruction) -> tuple[str, ...]:
    """From Python 3.13 one step may name two."""
    if "_FAST" not in step.opname and "_DEREF" not in step.opname:
        return ()
    return step.argval if isinstance(step.argval, tuple) else (step.argval,)


def _may_mean_a_method(cls: type, name: str) -> bool:
    """Whether one of its own declares the name, or its instances take any keyword when called."""
    codes = [each.__code__ for each in vars(cls).values() if inspect.isfunction(each)]
    if any(name in code.co_varnames[: code.co_argcount + code.co_kwonlyargcount] for code in codes):
        return True
    calls = (vars(base)["__call__"] for base in cls.__mro__ if "__call__" in vars(base))
    call = _code_run_by(next(calls, None))
    return bool(call and call.co_flags & inspect.CO_VARKEYWORDS)


def is_field(found: Any, name: str) -> bool:
    bases = found.__mro__ if isinstance(found, type) else ()
    return any(name in vars(base).get("__annotations__", ()) for base in bases)


def _code_run_by(function: Any) -> types.CodeType | None:
    """A decorator may return an object with a `__call__`, in place of a function."""
    if callable(function) and not inspect.isroutine(function):
        function = function.__call__
    return getattr(function, "__code__", None)


def _constants(function: Any) -> tuple[Any, ...]:
    return getattr(_code_run_by(function), "co_consts", ())


def _words_known_to(wrapper: Any) -> Iterator[str]:
    """A wrapper that takes a keyword for itself, or renames one, has its name somewhere."""
    values = list(_constants(wrapper))
    if not inspect.isroutine(wrapper):
        values += getattr(wrapper, "__dict__", {}).values()
    for cell in getattr(wrapper, "__closure__", None) or ():
        with contextlib.suppress(ValueError):  # An empty cell.
            values.append(cell.cell_contents)
    for value in values:
        items = value if isinstance(value, (dict, list, tuple, set, frozenset)) else [value]
        yield from (item for item in items if isinstance(item, str))


def _handles_arguments(wrapper: Any) -> bool:
    """One that only passes its *args on mentions them once."""
    code = _code_run_by(wrapper)
    if code is None or not code.co_flags & inspect.CO_VARARGS:
        return False
    args = code.co_varnames[code.co_argcount + code.co_kwonlyargcount]
    return sum(_variables(step).count(args) for step in dis.get_instructions(code)) > 1


def _keeps_keywords(wrapper: Any) -> bool:
    """Whether it takes **kwargs, and makes no call with `**`."""
    code = _code_run_by(wrapper)
    if code is None or not code.co_flags & inspect.CO_VARKEYWORDS:
        return False
    # Python 3.8 has no DICT_MERGE, and 3.14 no argument to CALL_FUNCTION_EX.
    return not any(
        step.opname == "DICT_MERGE" or (step.opname == "CALL_FUNCTION_EX" and step.arg)
        for step in dis.get_instructions(code)
    )


def _inner_parameters(function: Any) -> Iterator[str]:
    for code in _constants(function):
        if isinstance(code, types.CodeType) and not code.co_name.startswith("<"):
            yield from code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]

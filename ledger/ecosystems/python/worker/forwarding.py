"""Follows a keyword through `**kwargs`, for as long as each function only hands it on."""

from __future__ import annotations

import ast
import inspect
import types
from typing import Any

from .absence import MISSING
from .bodies import always_run, call_in, definition_of, outer_names, value_of
from .signatures import defined, receiver, signature_of

_MOST_STEPS = 20
# With these, a function can reach its **kwargs without naming it.
_INTROSPECTION = {"locals", "vars", "eval", "exec", "_getframe", "currentframe"}
_BY_KEY = ("get", "pop", "setdefault")


def destination(found: Any, holder: Any, keyword: str) -> dict[str, Any] | None:
    """As a `Destination`. None unless `found` hands the keyword on, and its end is certain."""
    function, cls = _entered(found, holder)
    path: list[str] = []
    while type(function) is types.FunctionType and len(path) < _MOST_STEPS:
        signature = signature_of(function) or {}
        by_name = signature["positional"][signature["positional_only"] :]
        is_taken = keyword in (*by_name, *signature["keyword_only"])
        if is_taken or not signature["takes_any_keyword"]:
            return {"path": path, "is_taken": is_taken} if path else None
        function, cls = _entered(_next_callee(function, cls, keyword), cls)
        if type(function) is types.FunctionType:
            path.append(f"{function.__module__}.{function.__qualname__}")
    return None


def _entered(callee: Any, cls: Any) -> tuple[Any, Any]:
    """The function that a call enters, and the class whose bases `super()` searches there."""
    if issubclass(type(callee), type):
        function = receiver(callee)
        # A `__new__` gets the keywords too, and may return anything.
        return function if function is defined(callee, "__init__") else None, callee
    if type(callee) is types.MethodType:
        owner = callee.__self__
        return callee.__func__, owner if issubclass(type(owner), type) else type(owner)
    return callee, cls


def _next_callee(function: types.FunctionType, cls: Any, keyword: str) -> Any:
    """What every call hands the keyword to. A method of `self` may be overridden, so is not."""
    code, definition = function.__code__, definition_of(function)
    if not definition or not definition.args.kwarg or _INTROSPECTION & set(code.co_names):
        return MISSING
    if code.co_flags & (inspect.CO_GENERATOR | inspect.CO_ASYNC_GENERATOR):
        return MISSING
    mentions = _mentions(definition, definition.args.kwarg.arg, keyword)
    for call in filter(None, map(call_in, always_run(definition.body))):
        spread = [each.value for each in call.keywords if each.arg is None]
        is_also_named = any(each.arg == keyword for each in call.keywords)
        if len(mentions) == 1 and mentions[0] in spread and not is_also_named:
            return _callee(call.func, outer_names(function), cls)
    return MISSING


def _mentions(definition: ast.AST, kwargs: str, keyword: str) -> list[ast.Name]:
    """Where the function names its **kwargs, other than to get at some other key."""
    harmless = []
    for node in ast.walk(definition):
        table, key = _keyed(node)
        if isinstance(key, ast.Constant) and key.value != keyword:
            harmless.append(table)
    names = (node for node in ast.walk(definition) if isinstance(node, ast.Name))
    return [name for name in names if name.id == kwargs and name not in harmless]


def _keyed(node: ast.AST) -> tuple[ast.AST | None, ast.AST | None]:
    """The dict and the key in `d[key]`, `d.pop(key)` and `key in d`."""
    if isinstance(node, ast.Subscript):
        is_wrapped = type(node.slice).__name__ == "Index"  # In Python 3.8.
        return node.value, vars(node.slice)["value"] if is_wrapped else node.slice
    if isinstance(node, ast.Compare) and isinstance(node.ops[0], (ast.In, ast.NotIn)):
        return node.comparators[0], node.left
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute) and node.args:
        return node.func.value if node.func.attr in _BY_KEY else None, node.args[0]
    return None, None


def _callee(node: ast.expr, names: dict[str, Any], cls: Any) -> Any:
    if not (isinstance(node, ast.Attribute) and isinstance(node.value, ast.Call)):
        return value_of(node, names)
    call = node.value
    if getattr(call.func, "id", "") != "super" or not issubclass(type(cls), type):
        return MISSING
    start = value_of(call.args[0], names) if call.args else names.get("__class__")
    if start not in cls.__mro__:
        return MISSING
    for base in cls.__mro__[cls.__mro__.index(start) + 1 :]:
        if node.attr in vars(base):
            member = vars(base)[node.attr]
            return member.__func__ if type(member) in (classmethod, staticmethod) else member
    return MISSING

"""Follows a keyword through `**kwargs`, to the function that takes it or refuses it."""

from __future__ import annotations

import ast
import inspect
import types
from typing import Any

from .absence import MISSING
from .bodies import always_run, call_in, definition_of, outer_names, value_of
from .fields import is_model_keyword
from .signatures import defined, receiver, signature_of, stated_signature, unwrapped

_MOST_STEPS = 20
# With these, a function can reach its **kwargs without naming it.
_INTROSPECTION = {"locals", "vars", "eval", "exec", "_getframe", "currentframe"}
_BY_KEY = ("get", "pop", "setdefault")


def destination(found: Any, holder: Any, keyword: str) -> dict[str, Any] | None:
    """As a `Destination`. None unless `found` hands the keyword on, and its end is certain."""
    if is_model_keyword(found, keyword):
        return {"path": [f"{found.__module__}.{found.__qualname__}.model_fields"], "is_taken": True}
    function, cls = _entered(found, holder)
    path: list[str] = []
    # A keyword that only some calls hand on may be seen to be taken, but not to be refused.
    always_arrives = True
    if function is None and cls is found and _passes_all_on(receiver(found)):
        function, always_arrives = defined(cls, "__init__"), False
        path.append(f"{cls.__module__}.{cls.__qualname__}.__init__")
    while type(function) is types.FunctionType and len(path) < _MOST_STEPS:
        signature = signature_of(function) or {}
        by_name = signature["positional"][signature["positional_only"] :]
        is_taken = keyword in (*by_name, *signature["keyword_only"])
        if is_taken or not signature["takes_any_keyword"]:
            is_certain = path and (is_taken or always_arrives)
            return {"path": path, "is_taken": is_taken} if is_certain else None
        callee = _next_callee(function, cls, keyword)
        if callee is MISSING:
            callee, always_arrives = _only_callee(function, cls, keyword), False
        function, cls = _entered(callee, cls)
        if type(function) is types.FunctionType:
            path.append(f"{function.__module__}.{function.__qualname__}")
    return None


def inner_signature(found: Any, holder: Any) -> dict[str, Any] | None:
    """What compiled code states, or that of the function which gets the whole call unchanged."""
    outer = signature_of(found)
    if not outer:
        return stated_signature(found) if inspect.isroutine(found) else None
    function, cls = _entered(found, holder)
    for _ in range(_MOST_STEPS):
        if type(function) is not types.FunctionType or not (inner := signature_of(function)):
            break
        if not inner["takes_any_positional"]:
            return {**inner, "is_bound": outer["is_bound"]}
        function = _whole_callee(function, cls)
    return None


def _whole_callee(function: types.FunctionType, cls: Any) -> Any:
    """`f` in `f(*args, **kwargs)`, if nothing else can change those."""
    definition = definition_of(function)
    if not definition or not definition.args.vararg or not definition.args.kwarg:
        return MISSING
    if None in definition.args.kw_defaults:  # It requires a keyword of its own.
        return MISSING
    args, kwargs = definition.args.vararg.arg, definition.args.kwarg.arg
    nodes = list(ast.walk(definition))
    names = [(node.id, type(node.ctx)) for node in nodes if isinstance(node, ast.Name)]
    if (args, ast.Store) in names or [name for name, _ in names].count(kwargs) != 1:
        return MISSING
    for call in (node for node in nodes if isinstance(node, ast.Call)):
        # `super()` supplies the first itself.
        is_of_super = isinstance(getattr(call.func, "value", None), ast.Call)
        given = [*function.__code__.co_varnames[is_of_super : function.__code__.co_argcount]]
        whole = ast.parse(f"f({', '.join([*given, '*' + args])}, **{kwargs})", mode="eval").body
        if ast.dump(ast.Call(ast.Name("f", ast.Load()), call.args, call.keywords)) == ast.dump(
            whole
        ):
            return _callee(call.func, outer_names(function), cls)
    return MISSING


def _passes_all_on(new: Any) -> bool:
    """Whether this `__new__` leaves it to `__init__` to name the parameters."""
    signature = signature_of(new)
    return bool(signature and signature["takes_any_keyword"] and len(signature["positional"]) == 1)


def _entered(callee: Any, cls: Any) -> tuple[Any, Any]:
    """The function that a call enters, and the class whose bases `super()` searches there."""
    if issubclass(type(callee), type):
        function = receiver(callee)
        # A `__new__` gets the keywords too, and may return anything.
        return function if function is defined(callee, "__init__") else None, callee
    if type(callee) is types.MethodType:
        owner = callee.__self__
        return callee.__func__, owner if issubclass(type(owner), type) else type(owner)
    return unwrapped(callee), cls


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


def _only_callee(function: types.FunctionType, cls: Any, keyword: str) -> Any:
    """All that it ever hands the keyword to, if only in a branch or in an inner function."""
    definition = definition_of(function)
    if not definition or not definition.args.kwarg:
        return MISSING
    nodes, kwargs = list(ast.walk(definition)), definition.args.kwarg.arg
    if any(isinstance(node, ast.If) and _refuses(node, keyword) for node in nodes):
        return MISSING
    assigned = [
        (getattr(node.targets[0], "id", ""), node.value)
        for node in nodes
        if isinstance(node, ast.Assign)
    ]
    copy = ast.dump(ast.parse(f"{kwargs}.copy()", mode="eval").body)
    tables = {kwargs, *(name for name, value in assigned if name and ast.dump(value) == copy)}
    calls = [
        node
        for node in nodes
        if isinstance(node, ast.Call)
        if any(not each.arg and getattr(each.value, "id", "") in tables for each in node.keywords)
    ]
    if len(calls) != 1 or any(each.arg == keyword for each in calls[0].keywords):
        return MISSING
    callee = calls[0].func
    is_of_self = isinstance(callee, ast.Attribute) and getattr(callee.value, "id", "") == "self"
    if isinstance(callee, ast.Attribute) and is_of_self and issubclass(type(cls), type):
        return defined(cls, callee.attr)
    values = [value for name, value in assigned if name and name == getattr(callee, "id", "")]
    if len(values) > 1:
        return MISSING
    return _callee(_fallback(values[0]) if values else callee, outer_names(function), cls)


def _refuses(branch: ast.If, keyword: str) -> bool:
    is_about_it = any(getattr(node, "value", None) == keyword for node in ast.walk(branch.test))
    return is_about_it and isinstance(branch.body[-1], ast.Raise)


def _fallback(node: ast.expr) -> ast.expr:
    """`Default` in `given or Default`, `options.pop("cls", Default)` and `cast(T, Default)`."""
    if isinstance(node, ast.BoolOp) and isinstance(node.op, ast.Or):
        return _fallback(node.values[-1])
    if isinstance(node, ast.Call) and getattr(node.func, "attr", "") in (*_BY_KEY, "cast"):
        return node.args[-1] if len(node.args) > 1 else node
    return node


def _mentions(definition: ast.AST, kwargs: str, keyword: str) -> list[ast.Name]:
    """Where the function names its **kwargs, other than to get at some other key."""
    harmless = []
    for node in ast.walk(definition):
        table, key = _keyed(node)
        if isinstance(key, ast.Constant) and key.value != keyword:
            harmless.append(table)
        elif isinstance(node, ast.For) and getattr(node.iter, "func", None):
            # A loop over the keys takes none away.
            method = vars(node.iter)["func"]
            harmless += [method.value] if getattr(method, "attr", "") == "keys" else []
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

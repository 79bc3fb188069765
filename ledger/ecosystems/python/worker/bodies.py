"""Reads what a function would do from its source, without calling it."""

from __future__ import annotations

import ast
import contextlib
import inspect
import linecache
import tokenize
import types
from typing import Any, Iterator

from .absence import MISSING
from .names import peek


def definition_of(function: types.FunctionType) -> ast.FunctionDef | ast.AsyncFunctionDef | None:
    """The `def` of its own code, where `inspect.getsource` would give that of what it wraps."""
    code = function.__code__
    lines = linecache.getlines(code.co_filename)[code.co_firstlineno - 1 :]
    try:
        source = "".join(inspect.getblock(lines))
        # Dedenting would fail on a string that has a line further left.
        tree = ast.parse(f"if 1:\n{source}" if source[:1].isspace() else source)
    except (SyntaxError, ValueError, tokenize.TokenError):
        return None
    for node in ast.walk(tree):
        if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)):
            return node if node.name == code.co_name else None
    return None


def may_limit_count(function: Any) -> bool:
    """Whether it counts, indexes, unpacks or hands on its `*args`, and so may refuse some."""
    if (
        type(function) is not types.FunctionType
        or not function.__code__.co_flags & inspect.CO_VARARGS
    ):
        return False
    definition = definition_of(function)
    if not definition or not definition.args.vararg:
        return True
    used: list[ast.expr] = []
    for node in ast.walk(definition):
        if isinstance(node, (ast.Subscript, ast.Starred, ast.Assign)):
            used.append(node.value)
        elif isinstance(node, ast.Call) and getattr(node.func, "id", "") == "len":
            used += node.args
    return any(getattr(node, "id", "") == definition.args.vararg.arg for node in used)


def always_run(statements: list[ast.stmt]) -> Iterator[ast.stmt]:
    """The statements as far as the first that may return."""
    for statement in statements:
        yield statement
        if any(isinstance(node, ast.Return) for node in ast.walk(statement)):
            return


def call_in(statement: ast.stmt) -> ast.Call | None:
    """The call that a simple statement consists of."""
    if not isinstance(statement, (ast.Expr, ast.Assign, ast.AnnAssign, ast.Return)):
        return None
    value = statement.value.value if isinstance(statement.value, ast.Await) else statement.value
    return value if isinstance(value, ast.Call) else None


def outer_names(function: types.FunctionType) -> dict[str, Any]:
    """What the names mean that the function does not bind itself, but for the built-in ones."""
    code = function.__code__
    names = dict(function.__globals__)
    for name in (*code.co_varnames, *code.co_cellvars, *code.co_freevars):
        names.pop(name, None)
    for name, cell in zip(code.co_freevars, function.__closure__ or ()):
        with contextlib.suppress(ValueError):  # An empty cell.
            names[name] = cell.cell_contents
    return names


def value_of(node: ast.expr, names: dict[str, Any]) -> Any:
    """Of a constant or a dotted name, if that runs no vendor code. Otherwise MISSING."""
    if isinstance(node, ast.Constant):
        return node.value
    if isinstance(node, ast.Name):
        return names.get(node.id, MISSING)
    if isinstance(node, ast.Attribute):
        holder = value_of(node.value, names)
        if type(holder) is types.FunctionType and node.attr in ("__name__", "__qualname__"):
            return getattr(holder, node.attr)
        return peek(holder, node.attr)
    return MISSING

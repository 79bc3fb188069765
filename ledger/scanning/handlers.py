"""Which troubles a `try` or a `with` recovers from, and which names it tries."""

import ast
from collections.abc import Iterable

from ledger.scanning.bindings import Resolver, imported_name
from ledger.scanning.scopes import Module, last_name
from ledger.scanning.use import Guard

TRIES = (ast.Try, ast.TryStar)
_CATCHES = {
    "ModuleNotFoundError": Guard.MISSING_MODULE,
    "ImportError": Guard.MISSING_MODULE | Guard.MISSING_IMPORT,
    "AttributeError": Guard.MISSING_ATTRIBUTE,
    "TypeError": Guard.WRONG_CALL,
    "Exception": Guard.ALL,
    "BaseException": Guard.ALL,
}


def caught(errors: ast.expr | None, module: Module) -> Guard:
    """What `except errors` catches. A name may stand for a tuple of them."""
    if errors is None:
        return Guard.ALL
    named = list(ast.walk(errors))
    if isinstance(errors, ast.Name):
        for binding in module.scopes[errors].look_up(errors.id):
            if isinstance(binding.value, ast.expr):
                named += ast.walk(binding.value)
    guard = Guard.NONE
    for node in named:
        guard |= _CATCHES.get(last_name(node), Guard.NONE)
    return guard


def recovered(statement: ast.Try | ast.TryStar, module: Module) -> Guard:
    guard = taken = Guard.NONE
    for handler in statement.handlers:
        errors = caught(handler.type, module)
        # A handler that only raises again has no other way to go.
        branches = any(isinstance(step, ast.If) for step in handler.body)
        if branches or not isinstance(handler.body[-1], ast.Raise):
            guard |= errors & ~taken
        taken |= errors
    return guard


def expected(manager: ast.expr, module: Module) -> Guard:
    """What the body of `with manager` may do."""
    if not isinstance(manager, ast.Call):
        return Guard.NONE
    name = last_name(manager)
    if name in ("dict", "multiple") and "patch" in ast.unparse(manager.func):
        return Guard.ALL
    guard = Guard.NONE
    if name in ("suppress", "raises") or "Raises" in name:
        for errors in manager.args:
            guard |= caught(errors, module)
    return guard


def tried(steps: Iterable[ast.stmt], guard: Guard, module: Module, names: Resolver) -> list[str]:
    """The names in these statements whose absence leads to a handler."""
    found: list[str] = []
    for step in steps:
        if isinstance(step, ast.Import | ast.ImportFrom):
            if guard & Guard.MISSING_MODULE:
                found += [imported_name(alias, step) for alias in step.names]
            continue
        if not isinstance(step, ast.Expr | ast.Assign | ast.AnnAssign) or not step.value:
            continue
        if meaning := names.meaning(step.value, module):
            is_import = any(origin.site is step.value for origin in meaning.origins)
            if guard & (Guard.MISSING_MODULE if is_import else Guard.MISSING_ATTRIBUTE):
                found.append(meaning.dotted)
    return found

"""Which errors a `try` or `with` survives, and how a block of statements ends."""

import ast
from collections.abc import Iterable

from ledger.uses.bindings import Resolver, imported_name
from ledger.uses.records import Guard
from ledger.uses.scopes import Module, Scope, last_name

TRIES = (ast.Try, ast.TryStar)
_CATCHES = {
    "ModuleNotFoundError": Guard.MISSING_MODULE,
    "ImportError": Guard.MISSING_MODULE | Guard.MISSING_IMPORT,
    "AttributeError": Guard.MISSING_ATTRIBUTE,
    "TypeError": Guard.WRONG_CALL,
    "Exception": Guard.ALL,
    "BaseException": Guard.ALL,
}
_EXITS = ("sys.exit", "os._exit", "os.abort", "pytest.exit", "pytest.fail")
_JUMPS = (ast.Return, ast.Continue, ast.Break)
_SKIPS = ("skip", "skipTest", "SkipTest", "xfail")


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


def recovered(statement: ast.Try | ast.TryStar, module: Module, names: Resolver) -> Guard:
    """The errors after which the code has a way on."""
    guard = taken = Guard.NONE
    for handler in statement.handlers:
        errors = caught(handler.type, module)
        if not gives_up(handler.body, module, names):
            guard |= errors & ~taken
        taken |= errors
    return guard


def expected(items: list[ast.withitem], module: Module) -> Guard:
    """The errors that the body of a `with` may raise."""
    guard = Guard.NONE
    for manager in (item.context_expr for item in items):
        if not isinstance(manager, ast.Call):
            continue
        name = last_name(manager)
        if name in ("dict", "multiple") and "patch" in ast.unparse(manager.func):
            return Guard.ALL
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


def leaves(block: list[ast.stmt], module: Module, names: Resolver) -> bool:
    """Whether the statements after this block never follow it."""
    match block[-1:]:
        case [ast.Return() | ast.Continue() | ast.Break() | ast.Raise()]:
            return True
        case [ast.Expr(ast.Call() as call)] if last_name(call) in _SKIPS:
            return True
    return gives_up(block, module, names)


def gives_up(block: list[ast.stmt], module: Module, names: Resolver) -> bool:
    """Whether it can only raise or exit, here or in a function of the project's."""
    match block[-1:]:
        case [ast.Expr(ast.Call(callee))] if not _may_jump(block):
            match names.value(callee, module):
                # Not a method: one that only raises is there to be overridden.
                case Scope(ast.FunctionDef(body=body), Scope(ast.Module()), home):
                    return _stops(body, home, names)
    return _stops(block, module, names)


def _stops(block: list[ast.stmt], module: Module, names: Resolver) -> bool:
    match block[-1:]:
        case [ast.Raise(error)]:
            stops = not error or last_name(error) not in _SKIPS
        case [ast.If(_, body, orelse)]:
            stops = _stops(body, module, names) and _stops(orelse, module, names)
        case [ast.Expr(ast.Call(ast.Name("exit" | "quit")))]:
            stops = True
        case [ast.Expr(ast.Call(callee))] if meaning := names.meaning(callee, module):
            stops = meaning.dotted in _EXITS
        case _:
            stops = False
    return stops and not _may_jump(block)


def _may_jump(block: list[ast.stmt]) -> bool:
    return any(isinstance(node, _JUMPS) for step in block for node in ast.walk(step))

"""Cuts a script down to some functions and what they use."""

import ast
import re

# Code that uses these may reach what it does not name.
_INDIRECT = {"__file__", "globals", "eval", "exec"}


def trimmed(script: str, *functions: str) -> str:
    """Empty if that cannot be done safely. What may have an effect of its own is kept."""
    try:
        body = ast.parse(script).body
    except (SyntaxError, ValueError, RecursionError):
        return ""
    body = [statement for statement in body if not _never_runs(statement)]
    used_anywhere = set(functions).union(*map(_used, body))
    kept = {each for each in body if _is_for_its_effect(each, used_anywhere)}
    while True:
        wanted = set(functions).union(*map(_used, kept))
        more = {each for each in body if _bound(each) & wanted} - kept
        if not more:
            break
        kept |= more
    if wanted & _INDIRECT:
        return ""
    lines = re.split(r"\r\n?|\n", script)
    numbers = {number for statement in kept for number in _line_numbers(statement)}
    # A blank line stays after what is kept, and so does one inside a statement.
    numbers |= {n + 1 for n in numbers if n < len(lines) and not lines[n].strip()}
    return "\n".join(lines[number - 1] for number in sorted(numbers)).rstrip() + "\n"


def required_parameters(script: str, function: str) -> int | None:
    """How many a call must give. None unless it is a plain `def`."""
    for each in reversed(ast.parse(script).body):
        if isinstance(each, ast.FunctionDef) and each.name == function and not each.decorator_list:
            return len(each.args.posonlyargs + each.args.args) - len(each.args.defaults)
    return None


def _never_runs(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.If):
        return ast.unparse(statement.test) == "__name__ == '__main__'" and not statement.orelse
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)


def _is_for_its_effect(statement: ast.stmt, used_anywhere: set[str]) -> bool:
    if isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef):
        return bool(statement.decorator_list)
    return not _bound(statement) & used_anywhere


def _bound(statement: ast.stmt) -> set[str]:
    """The names that it defines, if defining is all that it does."""
    match statement:
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
            return {statement.name}
        case ast.Import() | ast.ImportFrom():
            return {each.asname or each.name.partition(".")[0] for each in statement.names}
        case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)):
            return {name}
    return set()


def _used(statement: ast.stmt) -> set[str]:
    names = (node for node in ast.walk(statement) if isinstance(node, ast.Name))
    return {node.id for node in names if not isinstance(node.ctx, ast.Store)}


def _line_numbers(statement: ast.stmt) -> range:
    first = min(node.lineno for node in (statement, *getattr(statement, "decorator_list", ())))
    return range(first, (statement.end_lineno or first) + 1)

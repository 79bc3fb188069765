"""Names that a module or a class defines on some machines only, as its source shows."""

from __future__ import annotations

import ast
import functools
import inspect
import re
import sys
import types
from typing import Iterator

_NEVER_ON_IMPORT = re.compile(r"TYPE_CHECKING|MYPY|__main__")
# The claim says which Python it is about, so such a test leaves no doubt.
_OF_THE_VERSION = re.compile(r"(?i)version_info|hexversion|python_version|(?<![a-z])py_?\d")
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


def hint_for_module(module: types.ModuleType, name: str) -> str | None:
    tree = _tree_mentioning(module, name)
    if any(isinstance(node, ast.Global) and name in node.names for node in ast.walk(tree)):
        return "one of the module's functions sets it"
    return _hint(tree.body, name, "module")


def hint_for_class(cls: type, name: str) -> str | None:
    for base in cls.__mro__[:-1]:
        tree = _tree_mentioning(sys.modules.get(base.__module__), name)
        for node in ast.walk(tree):
            is_its_source = isinstance(node, ast.ClassDef) and node.name == base.__name__
            if is_its_source and (hint := _hint(_parts(node), name, "class")):
                return hint
    return None


def _tree_mentioning(module: types.ModuleType | None, name: str) -> ast.Module:
    try:
        source = inspect.getsource(module) if module else ""
        return _parsed(source if name in source else "")
    except (OSError, TypeError, SyntaxError):
        return _parsed("")


@functools.lru_cache(maxsize=8)
def _parsed(source: str) -> ast.Module:
    return ast.parse(source)


def _hint(statements: list[ast.stmt], name: str, holder: str) -> str | None:
    if any(_uses(node, name, ast.Del) for node in statements):
        return None
    for node in statements:
        suppressed = isinstance(node, ast.With) and "suppress" in ast.dump(node.items[0])
        if (suppressed or isinstance(node, ast.Try)) and _uses(node, name, ast.Store):
            return f"the {holder} has it only when it can, so an extra may be missing"
        if not isinstance(node, ast.If) or not _uses(node, name, ast.Store):
            continue
        test = ast.dump(node.test)
        if _NEVER_ON_IMPORT.search(test):
            hint = _hint(node.orelse, name, holder)
        elif _OF_THE_VERSION.search(test):
            hint = _hint(_parts(node), name, holder)
        else:
            hint = f"the {holder} defines it under an `if`, perhaps for another system or an extra"
        if hint:
            return hint
    return None


def _parts(node: ast.AST) -> list[ast.stmt]:
    return [child for child in ast.iter_child_nodes(node) if isinstance(child, ast.stmt)]


def _uses(statement: ast.AST, name: str, how: type[ast.expr_context]) -> bool:
    """Whether it binds the name, or deletes it, in the scope where it stands."""
    return any(found == name and isinstance(way, how) for found, way in _names(statement))


def _names(node: ast.AST) -> Iterator[tuple[str, ast.expr_context]]:
    if isinstance(node, _DEFINITIONS):
        yield node.name, ast.Store()
    elif isinstance(node, ast.alias):
        yield node.asname or node.name, ast.Store()
    elif isinstance(node, ast.Name):
        yield node.id, node.ctx
    elif not isinstance(node, ast.comprehension):
        for child in ast.iter_child_nodes(node):
            yield from _names(child)

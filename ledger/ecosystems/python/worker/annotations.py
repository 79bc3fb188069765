"""The class that an annotation names, though only a type checker may have imported it."""

from __future__ import annotations

import ast
import importlib
import inspect
import sys
import types
from typing import Any, Iterator

from .conditional import tree_mentioning


def class_of_variable(value: Any, package: str) -> type | None:
    """What the package's module that defines this object declares it to be."""
    for path, module in list(sys.modules.items()):
        if path.partition(".")[0] != package or type(module) is not types.ModuleType:
            continue
        for name in [name for name, held in vars(module).items() if held is value]:
            for annotation in _annotations(tree_mentioning(module, name).body, name):
                return _class_named(annotation, module)
    return None


def class_of_member(cls: type, name: str) -> type | None:
    """What the class declares the value of this attribute or property to be."""
    for base in cls.__mro__[:-1]:
        module = sys.modules.get(base.__module__)
        for node in tree_mentioning(module, name).body:
            if module and isinstance(node, ast.ClassDef) and node.name == base.__name__:
                for annotation in _annotations(node.body, name):
                    return _class_named(annotation, module)
        if name in vars(base):
            break
    return None


def _annotations(statements: list[ast.stmt], name: str) -> Iterator[ast.expr]:
    for node in statements:
        if isinstance(node, ast.AnnAssign) and getattr(node.target, "id", None) == name:
            yield node.annotation
        elif isinstance(node, ast.FunctionDef) and node.name == name and node.returns:
            yield node.returns
        elif isinstance(node, ast.FunctionDef) and node.name == "__init__":
            yield from _annotations_in_constructor(node, name, statements)


def _annotations_in_constructor(
    constructor: ast.FunctionDef, name: str, members: list[ast.stmt]
) -> Iterator[ast.expr]:
    """From `self.name: Class = ...`, `self.name = parameter` or `self.name = self.method()`."""
    parameters = {each.arg: each.annotation for each in constructor.args.args}
    for node in constructor.body:
        if isinstance(node, ast.AnnAssign) and _on_self(node.target) == name:
            yield node.annotation
        elif isinstance(node, ast.Assign) and _on_self(node.targets[0]) == name:
            if annotation := parameters.get(getattr(node.value, "id", "")):
                yield annotation
            elif isinstance(node.value, ast.Call) and (method := _on_self(node.value.func)):
                yield from _annotations([m for m in members if m is not constructor], method)


def _on_self(node: ast.expr) -> str | None:
    if isinstance(node, ast.Attribute) and getattr(node.value, "id", None) == "self":
        return node.attr
    return None


def _class_named(annotation: ast.expr, module: types.ModuleType) -> type | None:
    """None for a union, for `Any`, and for whatever else is not one class."""
    try:
        found = _evaluated(annotation, module)
    except Exception:
        return None
    is_one_class = inspect.isclass(found) and found is not object and found.__module__ != "typing"
    return found if is_one_class else None


def _evaluated(node: ast.expr, module: types.ModuleType) -> Any:
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        return _evaluated(ast.parse(node.value, mode="eval").body, module)
    if isinstance(node, ast.Subscript):
        return _evaluated(node.value, module)
    if isinstance(node, ast.Attribute):
        return getattr(_evaluated(node.value, module), node.attr)
    if not isinstance(node, ast.Name):
        return None
    if node.id in vars(module):
        return vars(module)[node.id]
    for statement in ast.walk(tree_mentioning(module, node.id)):
        # A class that only type checkers see ends its bases with the one that it imitates.
        if isinstance(statement, ast.ClassDef) and statement.name == node.id:
            return _evaluated(statement.bases[-1], module)
        if isinstance(statement, ast.ImportFrom):
            origin = "." * statement.level + (statement.module or "")
            for alias in statement.names:
                if node.id == (alias.asname or alias.name):
                    return getattr(importlib.import_module(origin, module.__package__), alias.name)
    return getattr(sys.modules["builtins"], node.id)

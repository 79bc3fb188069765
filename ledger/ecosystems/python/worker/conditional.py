"""Names that a module or a class defines on some machines only, as its source shows."""

from __future__ import annotations

import ast
import functools
import importlib.util
import inspect
import re
import sys
import types
from importlib.machinery import PathFinder
from typing import Any, Iterator, NamedTuple

from .places import source_of

_NEVER_ON_IMPORT = re.compile(r"TYPE_CHECKING|MYPY|__main__")
# The claim says which Python it is about, so such a test leaves no doubt.
_OF_THE_VERSION = re.compile(r"(?i)version_info|hexversion|python_version|(?<![a-z])py_?\d")
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
# With these, a module can have names that its statements do not spell.
_NAMES_BY_TEXT = {"globals", "exec", "__getattr__"}
_SETS_BY_TEXT = re.compile(r"\b(globals|locals|vars)\(\)|\bexec\(")
_WHEN_IT_CAN = "has it only when it can, so an extra may be missing"
_UNDER_A_CONDITION = "has it under a condition, perhaps for another system or an extra"
# What reading the statements so far says of a name. Any other text is a reason for doubt.
_UNBOUND, _BOUND = "unbound", "bound"


def hint_for_module(
    module: types.ModuleType, name: str, seen: tuple[str, ...] = (), *, anywhere: bool = False
) -> str | None:
    """With `anywhere`, another Python, a type checker or another release of a dependency counts."""
    if anywhere and _may_have_any_name(module):
        return "the module may have names that its source does not spell"
    tree = tree_mentioning(module, name)
    if any(isinstance(node, ast.Global) and name in node.names for node in ast.walk(tree)):
        return "one of the module's functions sets it"
    if _is_served_lazily(tree, name):
        return "the module's __getattr__ gives it only when it can, so an extra may be missing"
    package = vars(module).get("__package__") or ""
    return _Search(name, "module", package, (*seen, module.__name__), anywhere).hint(tree.body)


def _may_have_any_name(module: types.ModuleType) -> bool:
    source = source_of(vars(module).get("__file__") or "")
    is_compiled = not str(vars(module).get("__file__")).endswith(".py")
    is_lazy = type(module) is not types.ModuleType or "__getattr__" in vars(module)
    sets_on_itself = "sys.modules" in source and ("setattr(" in source or "__dict__" in source)
    return is_compiled or is_lazy or sets_on_itself or bool(_SETS_BY_TEXT.search(source))


def hint_for_class(cls: type, name: str) -> str | None:
    word = re.compile(rf"{re.escape(name)}(?<!\w{re.escape(name)})(?!\w)")
    for base in cls.__mro__[:-1]:
        tree = _tree_if(sys.modules.get(base.__module__), word)
        for node in _classes_in(tree):
            if node.name == base.__name__ and (hint := _Search(name, "class").hint(_parts(node))):
                return hint
        if hint := _Search(f"{base.__name__}.{name}", "class").hint(tree.body):
            return hint
    return None


def _classes_in(node: ast.AST) -> Iterator[ast.ClassDef]:
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.ClassDef):
            yield child
        if not isinstance(child, ast.expr):
            yield from _classes_in(child)


def tree_mentioning(module: types.ModuleType | None, name: str) -> ast.Module:
    return _tree_if(module, re.compile(rf"{re.escape(name)}|import\s*\*"))


def _tree_if(module: types.ModuleType | None, sign: re.Pattern[str]) -> ast.Module:
    """Empty unless its source has the sign, as parsing is slow."""
    try:
        source = inspect.getsource(module) if module else ""
        return _parsed(source if sign.search(source) else "")
    except (OSError, TypeError, SyntaxError):
        return _parsed("")


@functools.lru_cache(maxsize=8)
def _parsed(source: str) -> ast.Module:
    return ast.parse(source)


def _is_served_lazily(tree: ast.Module, name: str) -> bool:
    """Whether the module's `__getattr__` has a branch that returns something for the name."""
    hooks = [node for node in tree.body if getattr(node, "name", "") == "__getattr__"]
    return any(
        any(isinstance(part, ast.Constant) and part.value == name for part in ast.walk(node.test))
        and any(isinstance(part, ast.Return) for line in node.body for part in ast.walk(line))
        and not _OF_THE_VERSION.search(ast.dump(node.test))
        for hook in hooks
        for node in ast.walk(hook)
        if isinstance(node, ast.If)
    )


class _Search(NamedTuple):
    """Follows one name through the statements of a module or a class."""

    name: str
    holder: str
    # For `import *`: where relative imports start, and the modules that led here.
    package: str = ""
    seen: tuple[str, ...] = ()
    anywhere: bool = False

    def hint(self, statements: list[ast.stmt]) -> str | None:
        state = self.after(statements, _UNBOUND)
        return None if state in (_UNBOUND, _BOUND) else state

    def after(self, statements: list[ast.stmt], state: str) -> str:
        for node in statements:
            state = self._after_one(node, state)
        return state

    def _after_one(self, node: ast.stmt, state: str) -> str:
        ways = {type(way) for found, way in _names(node) if found in (self.name, "*")}
        if not ways:
            return state
        if isinstance(node, ast.ImportFrom) and node.names[0].name == "*":
            brought = self._brought_by(node)
            return state if brought == _UNBOUND else brought
        if isinstance(node, ast.AnnAssign) and not node.value and state == _UNBOUND:
            return f"the {self.holder} declares it, and may set it at run time"
        if isinstance(node, _DEFINITIONS) or not (_parts(node) or hasattr(node, "cases")):
            return _UNBOUND if ast.Del in ways else _BOUND
        if ways == {ast.Del} and state == _UNBOUND:
            state = _BOUND  # By some means that the source does not show.
        paths, doubt = _paths(node)
        if self.anywhere and isinstance(node, ast.If) and not doubt:
            paths, doubt = [node.body, node.orelse], "has it for type checkers or another Python"
        ends = [self.after(path, state) for path in paths]
        left = [end for end in ends if end != _UNBOUND]
        if doubt and left and (self._is_named_in(node) or set(ends) != {state}):
            return f"the {self.holder} {doubt}"
        return next((end for end in left if end != _BOUND), _BOUND) if left else _UNBOUND

    def _is_named_in(self, node: ast.stmt) -> bool:
        return any(found == self.name for found, _ in _names(node))

    def _brought_by(self, star: ast.ImportFrom) -> str:
        if self.holder != "module":
            return _UNBOUND
        try:
            origin = importlib.util.resolve_name(
                "." * star.level + (star.module or ""), self.package
            )
        except (ImportError, ValueError):
            return _UNBOUND
        if origin in self.seen:
            return _UNBOUND
        if self.anywhere and origin.partition(".")[0] != self.seen[0].partition(".")[0]:
            return f"it may come from another release of {origin}"
        module = sys.modules.get(origin)
        if module is None:
            return self._brought_by_unloaded(origin)
        if self.name not in vars(module):
            return hint_for_module(module, self.name, self.seen, anywhere=self.anywhere) or _UNBOUND
        public = [] if self.name.startswith("_") else [self.name]
        return _BOUND if self.name in vars(module).get("__all__", public) else _UNBOUND

    def _brought_by_unloaded(self, origin: str) -> str:
        """A module that did not load here may have any name, unless its source shows otherwise."""
        try:
            spec = _spec_of(origin)
            tree = _parsed(spec.loader.get_source(origin))
        except (AttributeError, ImportError, SyntaxError, TypeError, ValueError):
            return _BOUND
        if any(
            _NAMES_BY_TEXT & {getattr(n, "id", ""), getattr(n, "name", "")} for n in ast.walk(tree)
        ):
            return _BOUND
        package = origin if spec.submodule_search_locations else origin.rpartition(".")[0]
        return self._replace(package=package, seen=(*self.seen, origin)).after(tree.body, _UNBOUND)


def _spec_of(module: str) -> Any:
    """Found without importing its parents."""
    parent = module.rpartition(".")[0]
    if not parent:
        return PathFinder.find_spec(module)
    folders = _spec_of(parent).submodule_search_locations
    return PathFinder.find_spec(module, list(folders))


def _paths(node: ast.stmt) -> tuple[list[list[ast.stmt]], str]:
    """The ways through a compound statement, and why another machine may take another."""
    if isinstance(node, ast.Try):
        paths = [node.body + node.orelse, *(handler.body for handler in node.handlers)]
        return [path + node.finalbody for path in paths], _WHEN_IT_CAN
    if isinstance(node, ast.With) and "suppress" in ast.dump(node.items[0]):
        return [node.body, []], _WHEN_IT_CAN
    if isinstance(node, ast.If):
        test = ast.dump(node.test)
        if _NEVER_ON_IMPORT.search(test):
            return [node.orelse], ""
        return [node.body, node.orelse], "" if _OF_THE_VERSION.search(test) else _UNDER_A_CONDITION
    if hasattr(node, "cases"):
        return [*(case.body for case in node.cases), []], _UNDER_A_CONDITION
    return [_parts(node)], ""


def _parts(node: ast.AST) -> list[ast.stmt]:
    return [child for child in ast.iter_child_nodes(node) if isinstance(child, ast.stmt)]


def _names(node: ast.AST) -> Iterator[tuple[str, ast.expr_context]]:
    """What it binds or deletes, in the scope where it stands."""
    if isinstance(node, _DEFINITIONS):
        yield node.name, ast.Store()
    elif isinstance(node, ast.alias):
        yield node.asname or node.name, ast.Store()
    elif isinstance(getattr(node, "ctx", None), ast.Load):
        return
    elif isinstance(node, ast.Name):
        yield node.id, node.ctx
    elif isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name):
        yield f"{node.value.id}.{node.attr}", node.ctx
    elif not isinstance(node, ast.comprehension):
        for child in ast.iter_child_nodes(node):
            yield from _names(child)

"""The scopes of each file, how names are bound in them, and which file an import means."""

import ast
import os
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from msgspec import Struct

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


class Binding(Struct, frozen=True):
    # Where the name is bound, and the scope that this place is in.
    site: ast.AST
    scope: "Scope"
    # What it is bound to: an import, an expression, a function or class, or None for unknown.
    value: "ast.alias | ast.expr | Scope | None" = None


class Scope(Struct, eq=False):
    node: ast.AST
    parent: "Scope | None"
    module: "Module"
    bindings: dict[str, list[Binding]] = {}
    # Names declared global or nonlocal.
    borrowed: dict[str, "Scope"] = {}
    # Of a class: what its methods set on `self`.
    attributes: dict[str, list[Binding]] = {}
    # Of a function.
    returns: list[Binding] = []

    @property
    def is_class(self) -> bool:
        return isinstance(self.node, ast.ClassDef)

    def bind(self, name: str, binding: Binding) -> None:
        self.borrowed.get(name, self).bindings.setdefault(name, []).append(binding)

    def look_up(self, name: str) -> list[Binding]:
        scope: Scope | None = self.borrowed.get(name, self)
        while scope and (name not in scope.bindings or (scope is not self and scope.is_class)):
            scope = scope.parent
        return scope.bindings[name] if scope else []


class Module:
    """A parsed file, walked once."""

    def __init__(self, path: Path, tree: ast.Module) -> None:
        self.path = path
        self.scope = Scope(tree, None, self)
        self.parents: dict[ast.AST, ast.AST] = {}
        # Each name, attribute, call and import, with the scope that it is in.
        self.scopes: dict[ast.AST, Scope] = {}
        self.classes: list[Scope] = []
        # The strings with a dot in them, which may be names.
        self.strings: list[ast.Constant] = []
        pending: list[tuple[ast.AST, Scope]] = [(tree, self.scope)]
        while pending:
            node, scope = pending.pop()
            inner = self._enter(node, scope)
            outside = _evaluated_outside(node) if inner is not scope else []
            for child in reversed(list(ast.iter_child_nodes(node))):
                if not isinstance(child, ast.expr_context):
                    self.parents[child] = node
                    pending.append((child, scope if child in outside else inner))

    @cached_property
    def mentions(self) -> dict[str, list[ast.Name]]:
        found = defaultdict(list)
        for node in self.scopes:
            if isinstance(node, ast.Name):
                found[node.id].append(node)
        return found

    def _enter(self, node: ast.AST, scope: Scope) -> Scope:
        """Notes what the node binds, and gives the scope of its children."""
        if isinstance(node, ast.Name | ast.Attribute):
            self.scopes[node] = scope
            if isinstance(node.ctx, ast.Store):
                self._store(node, scope)
        elif isinstance(node, ast.Call):
            self.scopes[node] = scope
        elif isinstance(node, ast.Constant) and isinstance(node.value, str) and "." in node.value:
            self.strings.append(node)
        elif isinstance(node, ast.alias):
            self.scopes[node] = scope
            scope.bind(node.asname or node.name.partition(".")[0], Binding(node, scope, node))
        elif isinstance(node, ast.arg):
            value = scope.parent if _is_self(node, scope) else _none_default(node, scope)
            scope.bind(node.arg, Binding(node, scope, value))
        elif isinstance(node, ast.Return) and node.value:
            scope.returns.append(Binding(node, scope, node.value))
        elif isinstance(node, ast.Yield | ast.YieldFrom):
            scope.returns.append(Binding(node, scope))
        elif isinstance(node, ast.Global | ast.Nonlocal):
            owner = self.scope if isinstance(node, ast.Global) else scope.parent
            scope.borrowed.update(dict.fromkeys(node.names, owner or scope))
        elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            inner = Scope(node, scope, self)
            scope.bind(node.name, Binding(node, scope, inner))
            if inner.is_class:
                self.classes.append(inner)
            return inner
        elif isinstance(node, (ast.Lambda, *_COMPREHENSIONS)):
            return Scope(node, scope, self)
        elif isinstance(node, ast.ExceptHandler | ast.MatchAs | ast.MatchStar) and node.name:
            scope.bind(node.name, Binding(node, scope))
        elif isinstance(node, ast.MatchMapping) and node.rest:
            scope.bind(node.rest, Binding(node, scope))
        return scope

    def _store(self, target: ast.Name | ast.Attribute, scope: Scope) -> None:
        statement = self.parents[target]
        binding = Binding(target, scope)
        if isinstance(statement, ast.Assign | ast.AnnAssign | ast.NamedExpr):
            if statement.value is None:
                return
            binding = Binding(target, scope, statement.value)
        if isinstance(target, ast.Name):
            is_walrus = isinstance(statement, ast.NamedExpr)
            while is_walrus and isinstance(scope.node, _COMPREHENSIONS) and scope.parent:
                scope = scope.parent
            scope.bind(target.id, binding)
        elif isinstance(target.value, ast.Name):
            for holder in scope.look_up(target.value.id):
                if isinstance(holder.value, Scope):
                    holder.value.attributes.setdefault(target.attr, []).append(binding)


def last_name(node: ast.AST) -> str:
    """`c` for `c`, `a.b.c` and `a.b.c()`."""
    if isinstance(node, ast.Call):
        node = node.func
    if isinstance(node, ast.Attribute):
        return node.attr
    return node.id if isinstance(node, ast.Name) else ""


def arguments_of(call: ast.Call, *keywords: str) -> list[ast.expr]:
    """Those given by position, and then these keywords, in this order."""
    given = {keyword.arg: keyword.value for keyword in call.keywords}
    return [*call.args, *(given[name] for name in keywords if name in given)]


def decorators_of(node: ast.AST) -> set[str]:
    return set(map(last_name, getattr(node, "decorator_list", ())))


def _evaluated_outside(node: ast.AST) -> list[ast.expr]:
    return [*getattr(node, "decorator_list", ()), *getattr(node, "bases", ())]


def _is_self(parameter: ast.arg, scope: Scope) -> bool:
    method = scope.node
    if not isinstance(method, ast.FunctionDef | ast.AsyncFunctionDef):
        return False
    if not scope.parent or not scope.parent.is_class:
        return False
    is_first = [parameter] == [*method.args.posonlyargs, *method.args.args][:1]
    return is_first and "staticmethod" not in decorators_of(method)


def _none_default(parameter: ast.arg, scope: Scope) -> ast.expr | None:
    """A parameter that is None unless given only stands in for what the code would use itself."""
    assert isinstance(scope.node, FUNCTIONS)
    given = scope.node.args
    by_position = zip(
        reversed(given.posonlyargs + given.args), reversed(given.defaults), strict=False
    )
    for other, default in (*by_position, *zip(given.kwonlyargs, given.kw_defaults, strict=True)):
        if other is parameter and is_none(default):
            return default
    return None


def is_none(value: object) -> bool:
    return isinstance(value, ast.Constant) and value.value is None


class OwnModules:
    """Which of the project's own files an import means."""

    def __init__(self, modules: Iterable[Module]) -> None:
        # By the path without `.py` or `/__init__.py`.
        self._by_stem = {_stem(module): module for module in modules}
        self._roots: dict[Module, list[str]] = {}

    def find(self, dotted: str, importer: Module, level: int = 0) -> Module | None:
        """`level` counts the dots of a relative import."""
        if level:
            roots = [os.path.abspath(importer.path.joinpath(*[".."] * level))]
        else:
            roots = self._roots_of(importer)
        tail = f"/{dotted.replace('.', '/')}" if dotted else ""
        for root in roots:
            found = self._by_stem.get(root + tail)
            # A file named after the package that it wraps does not import itself.
            if found and (level or found is not importer):
                return found
        return None

    def submodule(self, package: Module, name: str) -> Module | None:
        return self._by_stem.get(f"{_stem(package)}/{name}")

    def _roots_of(self, importer: Module) -> list[str]:
        if importer not in self._roots:
            folders = map(str, Path(os.path.abspath(importer.path)).parents)
            outside = [folder for folder in folders if folder not in self._by_stem]
            self._roots[importer] = [root + sub for root in outside for sub in ("", "/src")]
        return self._roots[importer]


def _stem(module: Module) -> str:
    return os.path.abspath(module.path).removesuffix(".py").removesuffix("/__init__")

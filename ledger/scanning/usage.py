"""The imported names and keyword arguments that a Python file uses, found without running it."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from ledger.scanning.bindings import COMPREHENSIONS, FUNCTIONS, Meaning, Scope

_FORGIVEN = re.compile(r"\b((Import|ModuleNotFound|Attribute|Type)Error|(Base)?Exception)\b")
_EXPECTS_TROUBLE = re.compile(r"suppress\(|raises\(|Raises|patch")
_FEATURE_TEST = re.compile(
    r"attr\(|TYPE_CHECKING|version.*[<>=]|[<>=].*version|platform|os\.name|\bHAS_|_GE_|_LT_", re.I
)


@dataclass(frozen=True)
class Use:
    meaning: Meaning
    line: int
    keyword: str | None = None


def uses_in(tree: ast.Module) -> list[Use]:
    reader = _Reader()
    reader.read(tree, Scope(tree, None), guarded=False)
    # Only now is every binding known.
    patched = {m.dotted for node, scope in reader.stores if (m := scope.meaning(node))}
    uses = reader.imports
    for node, scope, guarded, keywords in reader.references:
        if meaning := scope.meaning(node):
            is_patched = any(f"{meaning.dotted}.".startswith(f"{name}.") for name in patched)
            meaning = replace(meaning, guarded=guarded or meaning.guarded or is_patched)
            # A plain name was checked where it was bound.
            if isinstance(node, ast.Attribute):
                uses.append(Use(meaning, node.lineno))
            if meaning.dotted != meaning.made_by:
                uses += [
                    Use(meaning, keyword.lineno, keyword.arg) for keyword in keywords if keyword.arg
                ]
    return sorted(dict.fromkeys(uses), key=lambda use: use.line)


class _Reader:
    def __init__(self) -> None:
        self.imports: list[Use] = []
        self.references: list[tuple[ast.expr, Scope, bool, list[ast.keyword]]] = []
        # Attributes that the file sets or tests for.
        self.stores: list[tuple[ast.expr, Scope]] = []

    def read(self, node: ast.AST, scope: Scope, guarded: bool) -> None:
        if isinstance(node, ast.Import | ast.ImportFrom):
            self._import(node, scope, guarded)
        elif isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store):
            self.stores.append((node, scope))
            self.read(node.value, scope, guarded)
        elif isinstance(node, ast.Attribute):
            self._reference(node, scope, guarded, [])
        elif isinstance(node, ast.Call):
            self._reference(node.func, scope, guarded, node.keywords)
            match node:
                # A file that asks whether a name is there, anywhere, is ready for it not to be.
                case ast.Call(
                    ast.Name("hasattr" | "getattr" | "setattr"),
                    [holder, ast.Constant(str(tested)), *_],
                ):
                    self.stores.append((ast.Attribute(holder, tested), scope))
            for argument in (*node.args, *node.keywords):
                self.read(argument, scope, guarded)
        elif name := _assigned_name(node):
            assert isinstance(node, ast.Assign | ast.AnnAssign) and node.value
            scope.bind(name, None if guarded else node.value)
            for part in filter(None, (node.value, getattr(node, "annotation", None))):
                self.read(part, scope, guarded or part is not node.value)
        else:
            _bind(node, scope)
            inner = scope
            if isinstance(node, (*FUNCTIONS, *COMPREHENSIONS, ast.ClassDef)):
                inner = Scope(node, scope)
            for child, protected in _children(node):
                self.read(child, inner, guarded or protected)

    def _reference(
        self, node: ast.expr, scope: Scope, guarded: bool, keywords: list[ast.keyword]
    ) -> None:
        self.references.append((node, scope, guarded, keywords))
        while isinstance(node, ast.Attribute):
            node = node.value
        self.read(node, scope, guarded)

    def _import(self, node: ast.Import | ast.ImportFrom, scope: Scope, guarded: bool) -> None:
        for alias in node.names:
            if isinstance(node, ast.Import):
                used = alias.name
                name = alias.asname or used.partition(".")[0]
                # Whether the package is there at all is no doubt about what is in it.
                meaning = Meaning(used if alias.asname else name, guarded=guarded and "." in used)
            else:
                used = f"{'.' * node.level}{node.module}.{alias.name}".removesuffix(".*")
                name, meaning = alias.asname or alias.name, Meaning(used, guarded=guarded)
            scope.bind(name, meaning)
            self.imports.append(Use(Meaning(used, guarded=guarded), alias.lineno))


def _assigned_name(node: ast.AST) -> str | None:
    """The name that a plain `name = value` binds."""
    if not isinstance(node, ast.Assign | ast.AnnAssign) or not node.value:
        return None
    targets = node.targets if isinstance(node, ast.Assign) else [node.target]
    return targets[0].id if len(targets) == 1 and isinstance(targets[0], ast.Name) else None


def _bind(node: ast.AST, scope: Scope) -> None:
    """Every other way of binding a name, after which we no longer know what it is."""
    if isinstance(node, ast.Global | ast.Nonlocal):
        owner = scope.parent
        while isinstance(node, ast.Global) and owner and owner.parent:
            owner = owner.parent
        scope.borrowed.update(dict.fromkeys(node.names, owner or scope))
    elif isinstance(node, ast.NamedExpr):
        while isinstance(scope.node, COMPREHENSIONS) and scope.parent:
            scope = scope.parent
        scope.bind(node.target.id, None)
    elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
        scope.bind(node.id, None)
    elif isinstance(node, ast.arg):
        scope.bind(node.arg, None)
    elif isinstance(name := getattr(node, "name", None) or getattr(node, "rest", None), str):
        scope.bind(name, None)


def _children(node: ast.AST) -> Iterator[tuple[ast.AST, bool]]:
    """Each child, and whether this node is ready for something in it to be absent."""
    protected: list[ast.AST | None] = []
    if isinstance(node, ast.Try):
        handlers = [h for h in node.handlers if not h.type or _FORGIVEN.search(ast.unparse(h.type))]
        # A handler that only raises again has no other way to go.
        if handlers and not any(isinstance(handler.body[-1], ast.Raise) for handler in handlers):
            protected = [*node.body, *node.handlers, *node.orelse]
    elif isinstance(node, ast.If | ast.IfExp | ast.BoolOp):
        if _FEATURE_TEST.search(ast.unparse(getattr(node, "test", node))):
            protected = list(ast.iter_child_nodes(node))
    elif isinstance(node, ast.With) and any(
        _EXPECTS_TROUBLE.search(ast.unparse(i)) for i in node.items
    ):
        protected = list(node.body)
    # An annotation may name what exists only for type checkers.
    protected += [getattr(node, "annotation", None), getattr(node, "returns", None)]
    return ((child, child in protected) for child in ast.iter_child_nodes(node))

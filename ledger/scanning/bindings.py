"""What each name in a Python file stands for, as far as its scopes settle that."""

import ast
from dataclasses import dataclass, field, replace

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


@dataclass(frozen=True)
class Meaning:
    dotted: str
    # Set when this is reached through what calling that name returned.
    made_by: str | None = None
    # Whether the code is ready for it to be absent.
    guarded: bool = False


@dataclass(eq=False)
class Scope:
    node: ast.AST
    parent: "Scope | None"
    # Each way in which a name is bound here: an import, an assigned value, or None for unknown.
    bindings: dict[str, list[Meaning | ast.expr | None]] = field(default_factory=dict)
    # Names declared global or nonlocal.
    borrowed: dict[str, "Scope"] = field(default_factory=dict)

    def bind(self, name: str, value: Meaning | ast.expr | None) -> None:
        owner = self.borrowed.get(name, self)
        # An expression could not be resolved in another scope than its own.
        kept = value if owner is self or isinstance(value, Meaning) else None
        owner.bindings.setdefault(name, []).append(kept)

    def meaning(self, node: ast.expr, depth: int = 0) -> Meaning | None:
        """None unless every binding of the name agrees."""
        if depth > 40:
            return None
        if isinstance(node, ast.Attribute):
            holder = self.meaning(node.value, depth + 1)
            return holder and replace(holder, dotted=f"{holder.dotted}.{node.attr}")
        if isinstance(node, ast.Call):
            maker = self.meaning(node.func, depth + 1)
            return replace(maker, made_by=maker.dotted) if maker and not maker.made_by else None
        if not isinstance(node, ast.Name) or not (owner := self._owner(node.id)):
            return None
        # `x = None`, as after a failed import, has no attributes to be confused with.
        bound = [b for b in owner.bindings[node.id] if not _is_none(b)]
        if len(bound) > 1 and any(not isinstance(binding, Meaning) for binding in bound):
            return None
        found = [owner.meaning(b, depth + 1) if isinstance(b, ast.expr) else b for b in bound]
        known = list(filter(None, found))
        if not known or len(known) < len(found) or len({m.dotted for m in known}) > 1:
            return None
        return replace(known[0], guarded=any(meaning.guarded for meaning in known))

    def _owner(self, name: str) -> "Scope | None":
        scope: Scope | None = self.borrowed.get(name, self)
        while scope and (name not in scope.bindings or (scope is not self and scope.is_class)):
            scope = scope.parent
        return scope

    @property
    def is_class(self) -> bool:
        return isinstance(self.node, ast.ClassDef)


def _is_none(binding: object) -> bool:
    return isinstance(binding, ast.Constant) and binding.value is None

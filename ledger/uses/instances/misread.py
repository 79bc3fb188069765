"""The variables of comprehensions and patterns, which jedi takes for others of the same name."""

import ast
from collections.abc import Iterator

_Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp


class Misread:
    def __init__(self) -> None:
        # Each leads to the place where it is bound, if jedi reads that one right.
        self._names: dict[ast.AST, ast.Name | None] = {}

    def note(self, node: ast.AST) -> None:
        """An outer node must come before those within it."""
        if isinstance(node, _Comprehension):
            self._comprehension(node)
        elif isinstance(node, ast.match_case):
            captured = set(_captures(node.pattern))
            self._names |= {name: None for name in _names_in(node) if name.id in captured}

    def stand_in_for(self, node: ast.expr) -> ast.expr | None:
        """What jedi can be asked about to learn this value's class, which is mostly itself."""
        node = self._names.get(node) or node
        return node if self._names.keys().isdisjoint(ast.walk(node)) else None

    def _comprehension(self, node: _Comprehension) -> None:
        # Each variable's target, or None if it is drawn from another of them.
        bound: dict[str, ast.Name | None] = {}
        for clause in node.generators:
            drawn_from = [name for name in _names_in(clause.iter) if name.id in bound]
            self._names |= {name: bound[name.id] for name in drawn_from}
            bound |= {name.id: None if drawn_from else name for name in _names_in(clause.target)}
            tested = [name for name in _names_in(*clause.ifs) if name.id in bound]
            self._names |= {name: bound[name.id] for name in tested}
        results = (node.key, node.value) if isinstance(node, ast.DictComp) else (node.elt,)
        for name in _names_in(*results):
            if bound.get(name.id):
                self._names.pop(name, None)  # It hides that of a comprehension around this one.
            elif name.id in bound:
                self._names[name] = None


def _captures(pattern: ast.pattern) -> Iterator[str]:
    for part in ast.walk(pattern):
        match part:
            case ast.MatchAs(name=str(name)) | ast.MatchStar(str(name)):
                yield name
            case ast.MatchMapping(rest=str(name)):
                yield name


def _names_in(*nodes: ast.AST) -> list[ast.Name]:
    return [part for node in nodes for part in ast.walk(node) if isinstance(part, ast.Name)]

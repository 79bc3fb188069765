"""What the code around a place is ready for."""

import ast
from typing import NamedTuple

from ledger.scanning.bindings import Resolver
from ledger.scanning.flags import Flags
from ledger.scanning.handlers import TRIES, caught, expected, recovered, tried
from ledger.scanning.scopes import FUNCTIONS, Module, last_name
from ledger.scanning.use import Guard

_SKIPS = ("skipif", "skipIf", "skipUnless", "xfail")


class Shelter(NamedTuple):
    # The errors that are caught here.
    catches: Guard = Guard.NONE
    # Whether this runs only with some releases or on some machines, or never.
    is_conditional: bool = False
    # Names that were tried first.
    behind: tuple[str, ...] = ()

    @property
    def guard(self) -> Guard:
        return Guard.ALL if self.is_conditional else self.catches

    def after(self, names: list[str]) -> "Shelter":
        return self._replace(behind=(*self.behind, *names)) if names else self


_CONDITIONAL = Shelter(is_conditional=True)


class Guards:
    """Those of one file, each worked out when it is first asked for."""

    def __init__(self, module: Module, names: Resolver, flags: Flags) -> None:
        self._module, self._names, self._flags = module, names, flags
        self._shelters: dict[ast.AST, Shelter] = {module.scope.node: Shelter()}

    def at(self, node: ast.AST) -> Shelter:
        unknown, inner = [], node
        while inner not in self._shelters:
            inner = self._module.parents[inner]
            unknown.append(inner)
        for parent in reversed(unknown):
            self._shelter_children(parent, self._shelters[parent])
        return self._shelters[node]

    def _shelter_children(self, node: ast.AST, outer: Shelter) -> None:
        shelters = self._shelters
        shelters.update(dict.fromkeys(ast.iter_child_nodes(node), outer))
        if outer.is_conditional:
            return
        if isinstance(node, TRIES):
            self._try(node, outer)
        elif isinstance(node, ast.With | ast.AsyncWith):
            guard = Guard.NONE
            for item in node.items:
                guard |= expected(item.context_expr, self._module)
            self._block(node.body, outer._replace(catches=outer.catches | guard), guard)
        elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef) and self._is_global(node):
            # Its body runs later, when the `try` around its definition is over.
            self._block(node.body, outer._replace(catches=Guard.NONE))
        else:
            for block in (getattr(node, "body", None), getattr(node, "orelse", None)):
                if isinstance(block, list):
                    self._block(block, outer)
        shelters.update(dict.fromkeys(self._conditional_children(node), _CONDITIONAL))

    def _try(self, node: ast.Try | ast.TryStar, outer: Shelter) -> None:
        guard = recovered(node, self._module)
        self._block(node.body, outer._replace(catches=outer.catches | guard), guard)
        self._block(node.orelse, outer.after(self._tried(node.body, guard)))
        self._block(node.finalbody, outer)
        # A fallback runs only with the releases that lack what was tried.
        for handler in node.handlers:
            if caught(handler.type, self._module):
                self._shelters[handler] = _CONDITIONAL

    def _block(self, steps: list[ast.stmt], shelter: Shelter, guard: Guard = Guard.NONE) -> None:
        """A statement that may leave the block shelters those after it."""
        for step in steps:
            self._shelters[step] = shelter
            if guard:
                shelter = shelter.after(self._tried([step], guard))
            if isinstance(step, TRIES) and any(_leaves(h.body) for h in step.handlers):
                shelter = shelter.after(self._tried(step.body, recovered(step, self._module)))
            elif self._leaves_on_a_flag(step):
                shelter = _CONDITIONAL

    def _leaves_on_a_flag(self, step: ast.stmt) -> bool:
        if isinstance(step, ast.Assign | ast.Expr) and isinstance(step.value, ast.Call):
            if last_name(step.value) == "importorskip":
                return len(step.value.args) + len(step.value.keywords) > 1
            return self._skips(step.value)
        if not isinstance(step, ast.If):
            return False
        leaving = [branch for branch in (step.body, step.orelse) if _leaves(branch)]
        if leaving and self._is_flag(step.test):
            # Refusing an old Python says nothing of any package.
            is_refusal = not isinstance(leaving[0][-1], ast.Return | ast.Continue | ast.Break)
            return not (is_refusal and "sys.version" in ast.unparse(step.test))
        return len(step.orelse) == 1 and self._leaves_on_a_flag(step.orelse[0])

    def _conditional_children(self, node: ast.AST) -> list[ast.AST]:
        match node:
            case ast.If(test) if last_name(test) == "TYPE_CHECKING":
                return [*node.body]
            case ast.If(ast.UnaryOp(ast.Not(), test)) if last_name(test) == "TYPE_CHECKING":
                return [*node.orelse]
            case ast.If(test) | ast.IfExp(test) | ast.Match(test) if self._is_flag(test):
                return [child for child in ast.iter_child_nodes(node) if child is not test]
            case ast.BoolOp(_, values):
                for position, value in enumerate(values[:-1], 1):
                    if self._is_flag(value):
                        return [*values[position:]]
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
                if any(map(self._skips, node.decorator_list)):
                    return list(ast.iter_child_nodes(node))
        # An annotation may name what exists only for type checkers.
        annotation = getattr(node, "annotation", None) or getattr(node, "returns", None)
        return [annotation] if annotation else []

    def _skips(self, mark: ast.expr) -> bool:
        """Whether this is a test's mark that skips it on a flag."""
        if isinstance(mark, ast.Call):
            return last_name(mark) in _SKIPS and any(map(self._is_flag, mark.args[:1]))
        values = [binding.value for binding in self._names.bindings(mark, self._module)]
        return any(isinstance(value, ast.Call) and last_name(value) in _SKIPS for value in values)

    def _is_global(self, node: ast.AST) -> bool:
        while parent := self._module.parents.get(node):
            if isinstance(parent, FUNCTIONS):
                return False
            node = parent
        return True

    def _is_flag(self, test: ast.expr) -> bool:
        return self._flags.is_flag(test, self._module)

    def _tried(self, steps: list[ast.stmt], guard: Guard) -> list[str]:
        return tried(steps, guard, self._module, self._names)


def _leaves(block: list[ast.stmt]) -> bool:
    match block[-1:]:
        case [ast.Return() | ast.Raise() | ast.Continue() | ast.Break()]:
            return True
        case [ast.Expr(ast.Call() as call)]:
            return last_name(call) in ("exit", "skip", "skipTest")
    return False

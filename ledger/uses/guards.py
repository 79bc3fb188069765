"""What the code around a place is ready for: the errors that it catches, and what it tests."""

import ast
from itertools import pairwise

from msgspec import Struct
from msgspec.structs import replace

from ledger.uses.bindings import Resolver, is_dotted
from ledger.uses.conditions import (
    ALWAYS,
    NEVER,
    PYTHON,
    Condition,
    NameTest,
    Unclear,
    ValueTest,
    VersionOf,
    VersionTest,
    all_of,
    any_of,
    rewritten,
)
from ledger.uses.flags import Flags
from ledger.uses.handlers import TRIES, caught, expected, gives_up, leaves, recovered, tried
from ledger.uses.records import Guard
from ledger.uses.scopes import FUNCTIONS, Module, arguments_of, last_name
from ledger.uses.versions import package_of

# What a mark's condition must be for the test to run.
_RUNS_IF = {"skipif": False, "skipIf": False, "xfail": False, "skipUnless": True}
_EAGER_ANNOTATIONS = VersionTest(VersionOf(PYTHON, "numbers"), "<", (3, 14))


class Protection(Struct, frozen=True):
    # The errors that are caught here.
    catches: Guard = Guard.NONE
    when: Condition = ALWAYS
    # Names that were tried first.
    behind: tuple[str, ...] = ()

    @property
    def guard(self) -> Guard:
        return Guard.ALL if self.when == NEVER else self.catches

    @property
    def is_guarded(self) -> bool:
        return bool(self.catches) or self.when != ALWAYS

    def after(self, names: list[str]) -> "Protection":
        return replace(self, behind=(*self.behind, *names)) if names else self

    def only(self, when: Condition) -> "Protection":
        return self if when == ALWAYS else replace(self, when=all_of(self.when, when))


class Guards:
    """Those of one file, each worked out when it is first asked for."""

    def __init__(self, module: Module, names: Resolver, flags: Flags) -> None:
        self._module, self._names, self._flags = module, names, flags
        self._protections: dict[ast.AST, Protection] = {module.scope.node: Protection()}

    def at(self, node: ast.AST) -> Protection:
        unknown, inner = [], node
        while inner not in self._protections:
            inner = self._module.parents[inner]
            unknown.append(inner)
        for parent in reversed(unknown):
            self._protect_children(parent, self._protections[parent])
        return self._protections[node]

    def condition_at(self, node: ast.AST, dotted: str) -> Condition:
        """When this use of `dotted` is reached, leaving out tests that have no bearing on it."""
        return rewritten(self.at(node).when, lambda test: _bearing(test, node, dotted))

    def _protect_children(self, node: ast.AST, outer: Protection) -> None:
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            outer = outer.only(all_of(*(self._runs(m, self._module) for m in self._marks(node))))
        protections = self._protections
        protections.update(dict.fromkeys(ast.iter_child_nodes(node), outer))
        match node:
            case ast.Try() | ast.TryStar():
                self._try(node, outer)
            case ast.With(items, body) | ast.AsyncWith(items, body):
                guard = expected(items, self._module)
                self._block(body, replace(outer, catches=outer.catches | guard), guard)
            case ast.FunctionDef() | ast.AsyncFunctionDef() if not self._function_around(node):
                # Its body runs later, when the `try` around its definition is over.
                self._block(node.body, replace(outer, catches=Guard.NONE))
            case ast.If(test, body, orelse):
                self._block(body, outer.only(self._when(test, True)))
                self._block(orelse, outer.only(self._when(test, False)))
            case ast.IfExp(test, first, second):
                protections[first] = outer.only(self._when(test, True))
                protections[second] = outer.only(self._when(test, False))
            case ast.BoolOp(kind, values):
                for value, following in pairwise(values):
                    goes_on = self._when(value, isinstance(kind, ast.And))
                    protections[following] = protections[value].only(goes_on)
            case (
                ast.ListComp(item, loops) | ast.SetComp(item, loops) | ast.GeneratorExp(item, loops)
            ):
                filters = (self._when(test, True) for loop in loops for test in loop.ifs)
                protections[item] = outer.only(all_of(*filters))
            case ast.Match(subject, cases):
                unclear = self._flags.unclear(subject, self._module)
                protections.update(dict.fromkeys(cases, outer.only(unclear)))
            case _:
                for block in (getattr(node, "body", None), getattr(node, "orelse", None)):
                    if isinstance(block, list):
                        self._block(block, outer)
        if annotation := getattr(node, "annotation", None) or getattr(node, "returns", None):
            protections[annotation] = outer.only(self._when_evaluated(node))

    def _try(self, node: ast.Try | ast.TryStar, outer: Protection) -> None:
        guard = recovered(node, self._module, self._names)
        self._block(node.body, replace(outer, catches=outer.catches | guard), guard)
        self._block(node.orelse, outer.after(self._tried(node.body, guard)))
        self._block(node.finalbody, outer)
        for handler in node.handlers:
            if errors := caught(handler.type, self._module):
                raised = self._flags.when_raised(node, errors, self._module)
                self._protections[handler] = outer.only(raised)

    def _block(
        self, steps: list[ast.stmt], protection: Protection, guard: Guard = Guard.NONE
    ) -> None:
        """A statement that may leave the block protects those after it."""
        for step in steps:
            self._protections[step] = protection
            if guard:
                protection = protection.after(self._tried([step], guard))
            if isinstance(step, TRIES) and any(self._leaves(h.body) for h in step.handlers):
                survived = recovered(step, self._module, self._names)
                protection = protection.after(self._tried(step.body, survived))
            protection = protection.only(self._when_passed(step))

    def _when_passed(self, step: ast.stmt) -> Condition:
        """What must be so for the next statement to run."""
        match step:
            case ast.Assign(_, ast.Call() as call) | ast.Expr(ast.Call() as call):
                return self._when_imported(call) if last_name(call) == "importorskip" else ALWAYS
            case ast.If(test, body, orelse):
                first, second = self._when_finished(body), self._when_finished(orelse)
                if first == second:
                    return first
                passed = any_of(
                    all_of(self._when(test, True), first), all_of(self._when(test, False), second)
                )
                if self._refuses(body) or self._refuses(orelse):
                    return rewritten(passed, _of_the_interpreter)
                return passed
        return ALWAYS

    def _when_finished(self, block: list[ast.stmt]) -> Condition:
        return NEVER if self._leaves(block) else all_of(*map(self._when_passed, block))

    def _refuses(self, block: list[ast.stmt]) -> bool:
        """Whether the program ends here. An error from a function leaves its caller a way on."""
        if not gives_up(block, self._module, self._names):
            return False
        last = block[-1]
        is_error = isinstance(last, ast.Raise) and last_name(last.exc or last) != "SystemExit"
        return not (is_error and self._function_around(last))

    def _when_imported(self, call: ast.Call) -> Condition:
        """Of `pytest.importorskip(name, minversion)`."""
        arguments = arguments_of(call, "minversion")
        match [self._flags.versions.literal(each, self._module) for each in arguments]:
            case [str(name)]:
                return NameTest(name)
            case [str(name), str(oldest), *_]:
                version = VersionOf(package_of(name), "parsed")
                return all_of(NameTest(name), VersionTest(version, ">=", oldest))
        return Unclear()

    def _marks(self, node: ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef) -> list[ast.AST]:
        """Its decorators, and the marks of its whole file."""
        shared = [each.value for each in self._module.scope.bindings.get("pytestmark", ())]
        return [*node.decorator_list, *(mark for mark in shared if isinstance(mark, ast.AST))]

    def _runs(self, mark: ast.AST, module: Module, seen: tuple[ast.AST, ...] = ()) -> Condition:
        """What must be so for a test with this mark to run."""
        match mark:
            case ast.List(marks) | ast.Tuple(marks):
                return all_of(*(self._runs(each, module, seen) for each in marks))
            case ast.Call() if last_name(mark) in _RUNS_IF:
                tests = arguments_of(mark, "condition")
                if not tests:
                    return NEVER
                if isinstance(tests[0], ast.Constant):
                    return Unclear()
                return self._flags.when(tests[0], module, _RUNS_IF[last_name(mark)])
        meaning = self._names.meaning(mark, module)
        if meaning and meaning.dotted in ("pytest.mark.skip", "pytest.mark.xfail", "unittest.skip"):
            return NEVER
        match self._names.bindings(mark, module):
            case [binding] if isinstance(binding.value, ast.AST) and mark not in seen:
                return self._runs(binding.value, binding.scope.module, (*seen, mark))
        return ALWAYS

    def _when_evaluated(self, annotated: ast.AST) -> Condition:
        """An annotation that Python does not evaluate may name what only type checkers see."""
        for binding in self._module.scope.bindings.get("annotations", ()):
            if getattr(self._module.parents[binding.site], "module", None) == "__future__":
                return NEVER
        if isinstance(annotated, ast.AnnAssign):
            owner = self._module.parents[annotated]
            while not isinstance(owner, (ast.Module, ast.ClassDef, *FUNCTIONS)):
                owner = self._module.parents[owner]
            if isinstance(owner, FUNCTIONS):
                return NEVER
        return _EAGER_ANNOTATIONS

    def _function_around(self, node: ast.AST) -> ast.AST | None:
        parent = self._module.parents.get(node)
        while parent and not isinstance(parent, FUNCTIONS):
            parent = self._module.parents.get(parent)
        return parent

    def _when(self, test: ast.expr, truth: bool) -> Condition:
        return self._flags.when(test, self._module, truth)

    def _leaves(self, block: list[ast.stmt]) -> bool:
        return leaves(block, self._module, self._names)

    def _tried(self, steps: list[ast.stmt], guard: Guard) -> list[str]:
        return tried(steps, guard, self._module, self._names)


def _of_the_interpreter(test: Condition) -> Condition:
    """A program that refuses a release is broken by it, so such a test shelters nothing."""
    return test if isinstance(test, VersionTest) and test.version.package == PYTHON else ALWAYS


def _bearing(test: Condition, node: ast.AST, dotted: str) -> Condition:
    """What is left of a test for the use of `dotted` at `node`."""
    package = dotted.partition(".")[0]
    match test:
        case NameTest(name, is_there) if name.partition(".")[0] != package:
            if package_of(name) == PYTHON:
                return Unclear()
            if is_there:
                return ALWAYS
            return replace(test, is_foreign=True) if is_dotted(name) else Unclear()
        case ValueTest(otherwise=otherwise):
            left = rewritten(otherwise, lambda each: _bearing(each, node, dotted))
            return replace(test, otherwise=left)
        case Unclear(_, str(attribute)):
            holder, _, name = attribute.rpartition(".")
            is_same_object = isinstance(node, ast.Attribute) and ast.unparse(node.value) == holder
            return Unclear() if is_same_object or name in dotted.split(".")[1:] else ALWAYS
        case Unclear(tested) if tested == package:
            return Unclear()
    return test

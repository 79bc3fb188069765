"""What a test in the code says of the environment, directly or through flags in any file.

A test of anything else can go either way in any environment, so both its branches are ALWAYS.
"""

import ast
import os
import re
import sys
from itertools import pairwise

from msgspec.structs import replace

from ledger.uses.bindings import Resolver
from ledger.uses.conditions import (
    ALWAYS,
    NEVER,
    OPERATORS,
    Condition,
    NameTest,
    Unclear,
    ValueTest,
    VersionOf,
    VersionTest,
    all_of,
    any_of,
    as_constant,
)
from ledger.uses.handlers import TRIES, caught, expected, recovered, tried
from ledger.uses.records import Guard
from ledger.uses.scopes import FUNCTIONS, Binding, Module, Scope, decorators_of, last_name
from ledger.uses.versions import Versions, package_of, unpacked

_SIGNS = {ast.Lt: "<", ast.LtE: "<=", ast.Eq: "==", ast.GtE: ">=", ast.Gt: ">", ast.In: "in"}
_OPPOSITES = {ast.NotEq: ast.Eq, ast.NotIn: ast.In, ast.IsNot: ast.Is}
_MIRRORED = {"<": ">", "<=": ">=", "==": "==", ">=": "<=", ">": "<"}
_PLATFORM_MODULES = {"os": os, "sys": sys}
# Only for a flag whose definition is out of sight, such as `six.PY2`.
_FLAG_NAME = re.compile(r"^_*(PY\d|HAS_|IS_|WIN)|VERSION|_(GE|GT|LE|LT)_|_V?\d+$")
_DEEPEST = 40


class Flags:
    def __init__(self, names: Resolver) -> None:
        self._names, self.versions = names, Versions(names)
        self._known: dict[tuple[ast.AST, bool], Condition] = {}
        self._depth = 0

    def when(self, test: ast.AST, module: Module, truth: bool) -> Condition:
        """What must be so for the test to come out as `truth`."""
        key = test, truth
        if key not in self._known and self._depth < _DEEPEST:
            self._known[key] = ALWAYS  # A name may be defined by itself.
            self._depth += 1
            self._known[key] = self._decide(test, module, truth)
            self._depth -= 1
        return self._known.get(key, ALWAYS)

    def when_raised(
        self, statement: ast.Try | ast.TryStar, guard: Guard, module: Module
    ) -> Condition:
        """What must be so for the body of a `try` to raise one of these errors."""
        reasons: list[Condition] = []
        for step in statement.body:
            names = tried([step], guard, module, self._names)
            reasons += [NameTest(name, False) for name in names]
            value = getattr(step, "value", None)
            is_plain = names or isinstance(value, ast.Constant | ast.Name)
            if not is_plain or any(isinstance(node, ast.Call) for node in ast.walk(step)):
                reasons.append(Unclear())
        return any_of(*reasons) if reasons else Unclear()

    def unclear(self, node: ast.AST, module: Module) -> Condition:
        return all_of(*map(Unclear, self.versions.asked_about(node, module)))

    def _decide(self, test: ast.AST, module: Module, truth: bool) -> Condition:
        if last_name(test) == "TYPE_CHECKING":
            return NEVER if truth else ALWAYS
        match test:
            case ast.UnaryOp(ast.Not(), inner):
                return self.when(inner, module, not truth)
            case ast.NamedExpr(_, inner) | ast.Call(ast.Name("bool" | "callable"), [inner]):
                return self.when(inner, module, truth)
            case ast.BoolOp(kind, values):
                join = all_of if isinstance(kind, ast.And) == truth else any_of
                return join(*(self.when(value, module, truth) for value in values))
            case ast.IfExp(inner, ast.Constant(first), ast.Constant(second)):
                if bool(first) != bool(second):
                    return self.when(inner, module, bool(first) == truth)
            case ast.Compare(left, signs, others):
                steps = zip(signs, pairwise([left, *others]), strict=True)
                join = all_of if truth else any_of
                return join(*(self._compared(sign, *pair, module, truth) for sign, pair in steps))
            case ast.Call():
                return self._called(test, module, truth)
            case ast.Name() | ast.Attribute() | ast.alias():
                return self._named(test, module, truth)
        return self.unclear(test, module)

    def _compared(
        self, sign: ast.cmpop, left: ast.expr, right: ast.expr, module: Module, truth: bool
    ) -> Condition:
        kind: type[ast.cmpop] = type(sign)
        if kind in _OPPOSITES:
            kind, truth = _OPPOSITES[kind], not truth
        match right:
            case ast.Constant(None | bool() as value) if kind in (ast.Is, ast.Eq):
                return self.when(left, module, bool(value) == truth)
            case ast.Call(ast.Name("dir" | "vars"), [holder]) | ast.Attribute(holder, "__dict__"):
                if kind is ast.In:
                    return self._has(holder, left, module, truth)
        return self._tested(left, _SIGNS.get(kind, "is"), right, module, truth)

    def _tested(
        self, left: ast.expr, sign: str, right: ast.expr, module: Module, truth: bool
    ) -> Condition:
        versions = self.versions
        facts = [versions.platform(side, module) for side in (left, right)]
        first = facts[0] or versions.literal(left, module)
        second = facts[1] or versions.literal(right, module)
        are_texts = isinstance(first, str) and isinstance(second, str | tuple)
        if any(facts) and are_texts and sign in ("==", "in", "startswith"):
            return ALWAYS if OPERATORS[sign](first, second) == truth else NEVER
        found = None
        if held := versions.held(left, module):
            found = _version_test(held, sign, second, truth)
        elif (held := versions.held(right, module)) and sign in _MIRRORED:
            found = _version_test(held, _MIRRORED[sign], first, truth)
        found = found or all_of(self.unclear(left, module), self.unclear(right, module))
        sides = [(left, sign, right, second), (right, _MIRRORED.get(sign, "is"), left, first)]
        for side, its_sign, other, literal in sides:
            dotted, operand = versions.constant(side, module), as_constant(literal)
            # In `MODE == demo.FAST` it is the user's setting that is tested, and that may change.
            is_setting = found == ALWAYS and isinstance(other, ast.Name | ast.Attribute)
            if dotted and operand is not None and its_sign in OPERATORS and not is_setting:
                return ValueTest(dotted, its_sign, operand, truth, found)
        return found

    def _called(self, call: ast.Call, module: Module, truth: bool) -> Condition:
        match call:
            case ast.Call(ast.Name("hasattr"), [holder, name]) | ast.Call(
                ast.Name("getattr"), [holder, name, ast.Constant(None | False)]
            ):
                return self._has(holder, name, module, truth)
            case ast.Call(ast.Attribute(text, "startswith"), [prefix]):
                return self._tested(text, "startswith", prefix, module, truth)
            case ast.Call(ast.Attribute(specifiers, "contains"), [version]):
                return self._tested(version, "in", specifiers, module, truth)
            case ast.Call(_, [ast.Constant(str(dotted))]) if last_name(call) == "find_spec":
                return NameTest(dotted, truth)
        function = self._names.value(call.func, module)
        asked: Condition = ALWAYS
        # A function that is given a version alone has nothing to compare it with.
        if len(call.args) + len(call.keywords) > 1:
            asked = all_of(*(self.unclear(argument, module) for argument in call.args))
        if isinstance(function, Scope) and function.returns:
            return all_of(asked, self._one_of(function.returns, truth, is_result=True))
        return all_of(asked, self.unclear(call.func, module))

    def _has(self, holder: ast.expr, name: ast.expr, module: Module, truth: bool) -> Condition:
        meaning = self._names.meaning(holder, module)
        text = self.versions.literal(name, module)
        if not meaning:
            return Unclear(attribute=f"{ast.unparse(holder)}.{text}")
        if meaning.made_by or not isinstance(text, str):
            return Unclear(package_of(meaning.dotted))
        if meaning.dotted in _PLATFORM_MODULES:
            return ALWAYS if hasattr(_PLATFORM_MODULES[meaning.dotted], text) == truth else NEVER
        return NameTest(f"{meaning.dotted}.{text}", truth)

    def _named(self, node: ast.AST, module: Module, truth: bool) -> Condition:
        if bindings := self._names.bindings(node, module):
            return self._one_of(bindings, truth)
        name = node.name if isinstance(node, ast.alias) else last_name(node)
        if name.isupper() and _FLAG_NAME.search(name):
            return Unclear()
        return ALWAYS

    def _one_of(self, bindings: list[Binding], truth: bool, is_result: bool = False) -> Condition:
        """The last assignment that runs gives the value, or the first `return`."""
        ways: list[Condition] = []
        overruled: list[Condition] = []
        is_setting = True
        for binding in bindings if is_result else reversed(bindings):
            reached, missed = (self._when_run(binding, runs) for runs in (True, False))
            is_optional = reached != ALWAYS or missed not in (ALWAYS, NEVER)
            ways.append(all_of(*overruled, reached, self._value(binding, truth, is_optional)))
            if is_optional:
                overruled.append(missed)
            is_setting = is_setting and not is_optional and isinstance(binding.value, ast.Constant)
        if is_result and not truth and missed != NEVER:
            ways.append(all_of(*overruled))  # It may end without a `return`.
        # The user may change a plain setting, such as `DEBUG = False`.
        return ALWAYS if is_setting else any_of(*ways)

    def _value(self, binding: Binding, truth: bool, is_optional: bool) -> Condition:
        value, module = binding.value or unpacked(binding), binding.scope.module
        if value is None or isinstance(binding.site, ast.arg):
            return ALWAYS
        if binding.value is None and not isinstance(value, ast.Constant | Scope):
            return self.unclear(value, module)
        if isinstance(value, ast.Constant):
            return ALWAYS if bool(value.value) == truth else NEVER
        if isinstance(value, Scope):
            is_property = any("property" in name for name in decorators_of(value.node))
            if is_property and value.returns:
                return self._one_of(value.returns, truth, is_result=True)
            return ALWAYS
        meaning = self._names.meaning(value, module)
        if is_optional and meaning and not meaning.made_by:
            return ALWAYS if truth else NEVER
        return self.when(value, module, truth)

    def _when_run(self, binding: Binding, runs: bool) -> Condition:
        """What must be so for the statement to run, or for it not to."""
        module, child = binding.scope.module, binding.site
        parts: list[Condition] = []
        while (node := module.parents.get(child)) and not isinstance(node, FUNCTIONS):
            if isinstance(node, ast.If) and child is not node.test:
                parts.append(self.when(node.test, module, (child in node.body) == runs))
            elif isinstance(node, TRIES) and child not in node.finalbody:
                parts.append(self._when_run_in_try(node, child, module, runs))
            elif isinstance(node, ast.With):
                guard = expected(node.items, module)
                names = tried(node.body, guard, module, self._names)
                if names:
                    parts.append((all_of if runs else any_of)(*(NameTest(n, runs) for n in names)))
            elif isinstance(node, ast.For | ast.While | ast.Match):
                parts.append(ALWAYS)
            child = node
        return all_of(*parts) if runs else any_of(*parts)

    def _when_run_in_try(
        self, node: ast.Try | ast.TryStar, child: ast.AST, module: Module, runs: bool
    ) -> Condition:
        guard = recovered(node, module, self._names)
        if isinstance(child, ast.ExceptHandler):
            guard &= caught(child.type, module)
        names = tried(node.body, guard, module, self._names)
        if not names:
            return ALWAYS
        if isinstance(child, ast.ExceptHandler) == runs:
            return self.when_raised(node, guard, module)
        return all_of(*map(NameTest, names))


def _version_test(held: VersionOf, sign: str, operand: object, truth: bool) -> Condition | None:
    """None if the two sides are not of kinds that are understood."""
    if sign in ("in", "startswith") and isinstance(operand, tuple):
        each_sign = "==" if sign == "in" else sign
        tests = [_version_test(held, each_sign, each, truth) for each in operand]
        return None if None in tests else (any_of if truth else all_of)(*filter(None, tests))
    if sign == "in" and isinstance(operand, str) and held.stop is None:
        sign = "satisfies"
    if isinstance(operand, int) or (held.form == "words" and isinstance(operand, str)):
        if held.stop != held.start + 1:
            return None
        operand = (operand,)
    if sign in ("in", "is") or not isinstance(operand, str | tuple):
        return None
    if isinstance(operand, tuple):
        if not all(isinstance(part, int | str) for part in operand):
            return None
        # `VERSION` is a text in some packages and a tuple in others: the other side tells which.
        if held.form == "text":
            held = replace(held, form="numbers")
    return VersionTest(held, sign, operand, truth)

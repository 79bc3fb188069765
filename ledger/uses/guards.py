"""What the code around a place is ready for: the errors that it catches, and what it tests."""

import ast
import re
from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import replace

from ledger.uses.bindings import Meaning, Resolver, imported_name
from ledger.uses.conditions import ALWAYS, NEVER, Condition
from ledger.uses.records import Guard
from ledger.uses.scopes import FUNCTIONS, Binding, Module, Scope, is_none, last_name

_TRIES = (ast.Try, ast.TryStar)
_CATCHES = {
    "ModuleNotFoundError": Guard.MISSING_MODULE,
    "ImportError": Guard.MISSING_MODULE | Guard.MISSING_IMPORT,
    "AttributeError": Guard.MISSING_ATTRIBUTE,
    "TypeError": Guard.WRONG_CALL,
    "Exception": Guard.ALL,
    "BaseException": Guard.ALL,
}
_FLAG_NAME = re.compile(r"TYPE_CHECKING|VERSION|__version|version_info|^_*HAS_|_(GE|GT|LE|LT)_")
_ASKS = re.compile(r"^(hasattr|find_spec|signature|getfullargspec|get_distribution)$|version", re.I)
_OUTSIDE_FACT = re.compile(r"version|platform|^os\.name", re.I)
# What is computed from a flag by these is a flag too.
_CARRIERS = (
    *(ast.BoolOp, ast.UnaryOp, ast.BinOp, ast.Compare, ast.IfExp, ast.NamedExpr, ast.Subscript),
    *(ast.Tuple, ast.GeneratorExp, ast.ListComp, ast.comprehension, ast.Attribute),
)
_CONVERTERS = {
    *("int", "float", "str", "bool", "tuple", "list", "map", "len", "any", "all", "callable"),
    *("parse", "match", "contains"),
}
_DEEPEST = 60
_SKIPS = ("skipif", "skipIf", "skipUnless", "xfail")


def _caught(errors: ast.expr | None, module: Module) -> Guard:
    """What `except errors` catches. A name may stand for a tuple of them."""
    if errors is None:
        return Guard.ALL
    named = list(ast.walk(errors))
    if isinstance(errors, ast.Name):
        for binding in module.scopes[errors].look_up(errors.id):
            if isinstance(binding.value, ast.expr):
                named += ast.walk(binding.value)
    guard = Guard.NONE
    for node in named:
        guard |= _CATCHES.get(last_name(node), Guard.NONE)
    return guard


def _recovered(statement: ast.Try | ast.TryStar, module: Module) -> Guard:
    guard = taken = Guard.NONE
    for handler in statement.handlers:
        errors = _caught(handler.type, module)
        # A handler that only raises again has no other way to go.
        branches = any(isinstance(step, ast.If) for step in handler.body)
        if branches or not isinstance(handler.body[-1], ast.Raise):
            guard |= errors & ~taken
        taken |= errors
    return guard


def _expected(manager: ast.expr, module: Module) -> Guard:
    """What the body of `with manager` may do."""
    if not isinstance(manager, ast.Call):
        return Guard.NONE
    name = last_name(manager)
    if name in ("dict", "multiple") and "patch" in ast.unparse(manager.func):
        return Guard.ALL
    guard = Guard.NONE
    if name in ("suppress", "raises") or "Raises" in name:
        for errors in manager.args:
            guard |= _caught(errors, module)
    return guard


def _tried(steps: Iterable[ast.stmt], guard: Guard, module: Module, names: Resolver) -> list[str]:
    """The names in these statements whose absence leads to a handler."""
    found: list[str] = []
    for step in steps:
        if isinstance(step, ast.Import | ast.ImportFrom):
            if guard & Guard.MISSING_MODULE:
                found += [imported_name(alias, step) for alias in step.names]
            continue
        if not isinstance(step, ast.Expr | ast.Assign | ast.AnnAssign) or not step.value:
            continue
        if meaning := names.meaning(step.value, module):
            is_import = any(origin.site is step.value for origin in meaning.origins)
            if guard & (Guard.MISSING_MODULE if is_import else Guard.MISSING_ATTRIBUTE):
                found.append(meaning.dotted)
    return found


class Flags:
    """Whether a condition asks about versions, platforms or features, here or through a flag."""

    def __init__(self, names: Resolver) -> None:
        self._names = names
        self._known: dict[ast.AST, bool] = {}
        self._depth = 0

    def is_flag(self, node: ast.AST, module: Module) -> bool:
        if node not in self._known and self._depth < _DEEPEST:
            self._known[node] = False  # A name may be defined by itself.
            self._depth += 1
            self._known[node] = self._decide(node, module)
            self._depth -= 1
        return self._known.get(node, False)

    def _decide(self, node: ast.AST, module: Module) -> bool:
        if isinstance(node, ast.Call):
            return self._call_asks(node, module)
        if _FLAG_NAME.search(last_name(node)):
            return True
        if isinstance(node, ast.Compare) and "version" in ast.unparse(node).lower():
            return True
        meaning = self._names.meaning(node, module)
        if meaning and _OUTSIDE_FACT.search(meaning.dotted):
            return True
        if self._all_set_flag(self._names.bindings(node, module)):
            return True
        parts = ast.iter_child_nodes(node) if isinstance(node, _CARRIERS) else ()
        return any(self.is_flag(part, module) for part in parts)

    def _call_asks(self, call: ast.Call, module: Module) -> bool:
        name = last_name(call)
        if _ASKS.search(name):
            return True
        if name in ("getattr", "dir", "vars") and call.args:
            if isinstance(self._names.value(call.args[0], module), Meaning):
                return True
            return len(call.args) == 3 and is_none(call.args[2]) and _is_text(call.args[1])
        parts = [call.func, *call.args] if name in _CONVERTERS else [call.func]
        return any(self.is_flag(part, module) for part in parts)

    def _all_set_flag(self, bindings: list[Binding]) -> bool:
        """A name that also holds other data is no flag."""
        others = [binding for binding in bindings if not self._sets_flag(binding)]
        defaults = (ast.Constant, ast.Tuple, ast.Name, ast.Lambda, Scope)
        return len(others) < len(bindings) and all(
            isinstance(other.value, defaults)
            or self._depends_on_feature(other.site, other.scope.module)
            for other in others
        )

    def _sets_flag(self, binding: Binding) -> bool:
        value, module = binding.value, binding.scope.module
        if isinstance(value, Scope):
            return self._all_set_flag(value.returns)
        if value is None:
            # As in `major, minor = version.split(".")`.
            unpacking = module.parents.get(module.parents[binding.site])
            return isinstance(unpacking, ast.Assign) and self.is_flag(unpacking.value, module)
        if self.is_flag(value, module):
            return True
        is_plain = isinstance(value, ast.alias | ast.Constant)
        if isinstance(value, ast.Attribute):
            is_plain = self._names.meaning(value, module) is not None
        return is_plain and self._depends_on_feature(binding.site, module)

    def _depends_on_feature(self, site: ast.AST, module: Module) -> bool:
        """Whether a flag, or a name that may be absent, decides if this place is reached."""
        node = module.parents.get(site)
        # Whether a package is there at all is no doubt about what is in it.
        if isinstance(site, ast.alias) and _is_whole_package(site, node):
            return False
        while node and not isinstance(node, FUNCTIONS):
            if isinstance(node, ast.If) and last_name(node.test) != "TYPE_CHECKING":
                if self.is_flag(node.test, module):
                    return True
            elif isinstance(node, _TRIES) and self._tries_a_feature(node, site, module):
                return True
            node = module.parents.get(node)
        return False

    def _tries_a_feature(self, node: ast.Try | ast.TryStar, site: ast.AST, module: Module) -> bool:
        imports = [step for step in node.body if isinstance(step, ast.Import)]
        packages = [a for step in imports for a in step.names if _is_whole_package(a, step)]
        if last_name(site) in (alias.asname or alias.name for alias in packages):
            return False
        guard = _recovered(node, module)
        # `except Exception` around a call is about its failing, more than about its absence.
        steps = [step for step in node.body if guard != Guard.ALL or not self._calls(step, module)]
        names = _tried(steps, guard, module, self._names)
        return any("." in name for name in names)

    def _calls(self, step: ast.stmt, module: Module) -> bool:
        meaning = self._names.meaning(getattr(step, "value", step), module)
        return bool(meaning and meaning.made_by)


def _is_text(node: ast.expr) -> bool:
    return isinstance(node, ast.Constant) and isinstance(node.value, str)


def _is_whole_package(alias: ast.alias, statement: ast.AST | None) -> bool:
    return isinstance(statement, ast.Import) and "." not in alias.name


class Protection(Struct, frozen=True):
    # The errors that are caught here.
    catches: Guard = Guard.NONE
    # Whether this runs only with some releases or on some machines, or never.
    is_conditional: bool = False
    # Names that were tried first.
    behind: tuple[str, ...] = ()

    @property
    def guard(self) -> Guard:
        return Guard.ALL if self.is_conditional else self.catches

    @property
    def is_guarded(self) -> bool:
        return bool(self.guard)

    def after(self, names: list[str]) -> "Protection":
        return replace(self, behind=(*self.behind, *names)) if names else self


_CONDITIONAL = Protection(is_conditional=True)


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
        """When this use of `dotted` is reached."""
        return NEVER if self.at(node).is_conditional else ALWAYS

    def _protect_children(self, node: ast.AST, outer: Protection) -> None:
        protections = self._protections
        protections.update(dict.fromkeys(ast.iter_child_nodes(node), outer))
        if outer.is_conditional:
            return
        if isinstance(node, _TRIES):
            self._try(node, outer)
        elif isinstance(node, ast.With | ast.AsyncWith):
            guard = Guard.NONE
            for item in node.items:
                guard |= _expected(item.context_expr, self._module)
            self._block(node.body, replace(outer, catches=outer.catches | guard), guard)
        elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef) and self._is_global(node):
            # Its body runs later, when the `try` around its definition is over.
            self._block(node.body, replace(outer, catches=Guard.NONE))
        else:
            for block in (getattr(node, "body", None), getattr(node, "orelse", None)):
                if isinstance(block, list):
                    self._block(block, outer)
        protections.update(dict.fromkeys(self._conditional_children(node), _CONDITIONAL))

    def _try(self, node: ast.Try | ast.TryStar, outer: Protection) -> None:
        guard = _recovered(node, self._module)
        self._block(node.body, replace(outer, catches=outer.catches | guard), guard)
        self._block(node.orelse, outer.after(self._tried(node.body, guard)))
        self._block(node.finalbody, outer)
        # A fallback runs only with the releases that lack what was tried.
        for handler in node.handlers:
            if _caught(handler.type, self._module):
                self._protections[handler] = _CONDITIONAL

    def _block(
        self, steps: list[ast.stmt], protection: Protection, guard: Guard = Guard.NONE
    ) -> None:
        """A statement that may leave the block protects those after it."""
        for step in steps:
            self._protections[step] = protection
            if guard:
                protection = protection.after(self._tried([step], guard))
            if isinstance(step, _TRIES) and any(_leaves(h.body) for h in step.handlers):
                protection = protection.after(
                    self._tried(step.body, _recovered(step, self._module))
                )
            elif self._leaves_on_a_flag(step):
                protection = _CONDITIONAL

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
        return _tried(steps, guard, self._module, self._names)


def _leaves(block: list[ast.stmt]) -> bool:
    match block[-1:]:
        case [ast.Return() | ast.Raise() | ast.Continue() | ast.Break()]:
            return True
        case [ast.Expr(ast.Call() as call)]:
            return last_name(call) in ("exit", "skip", "skipTest")
    return False

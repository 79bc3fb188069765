"""Whether a condition asks about versions, platforms or features, here or through a flag."""

import ast
import re

from ledger.scanning.bindings import Meaning, Resolver
from ledger.scanning.handlers import TRIES, recovered, tried
from ledger.scanning.scopes import FUNCTIONS, Binding, Module, Scope, is_none, last_name
from ledger.scanning.use import Guard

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


class Flags:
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
            elif isinstance(node, TRIES) and self._tries_a_feature(node, site, module):
                return True
            node = module.parents.get(node)
        return False

    def _tries_a_feature(self, node: ast.Try | ast.TryStar, site: ast.AST, module: Module) -> bool:
        imports = [step for step in node.body if isinstance(step, ast.Import)]
        packages = [a for step in imports for a in step.names if _is_whole_package(a, step)]
        if last_name(site) in (alias.asname or alias.name for alias in packages):
            return False
        guard = recovered(node, module)
        # `except Exception` around a call is about its failing, more than about its absence.
        steps = [step for step in node.body if guard != Guard.ALL or not self._calls(step, module)]
        names = tried(steps, guard, module, self._names)
        return any("." in name for name in names)

    def _calls(self, step: ast.stmt, module: Module) -> bool:
        meaning = self._names.meaning(getattr(step, "value", step), module)
        return bool(meaning and meaning.made_by)


def _is_text(node: ast.expr) -> bool:
    return isinstance(node, ast.Constant) and isinstance(node.value, str)


def _is_whole_package(alias: ast.alias, statement: ast.AST | None) -> bool:
    return isinstance(statement, ast.Import) and "." not in alias.name

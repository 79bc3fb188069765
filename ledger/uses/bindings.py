"""What an expression stands for, as far as plain rules settle that across the project's files."""

import ast
from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from ledger.uses.scopes import Binding, Module, OwnModules, Scope, decorators_of, is_none

IMPORTERS = ("importlib.import_module", "pytest.importorskip")
_PROPERTIES = {"property", "cached_property"}
_HARMLESS_DECORATORS = {"staticmethod", "classmethod", "cache", "lru_cache", *_PROPERTIES}
_DEEPEST = 60


class Origin(Struct, frozen=True):
    """An import through which a name is reached."""

    dotted: str
    site: ast.AST
    module: Module


class Meaning(Struct, frozen=True):
    """Something that is not the project's own."""

    dotted: str
    origins: tuple[Origin, ...] = ()
    # Set when this is reached through what calling that name returned.
    made_by: str | None = None

    def member(self, name: str) -> "Meaning":
        return replace(self, dotted=f"{self.dotted}.{name}")


# A Scope stands for one of the project's own modules, classes or functions.
Value = Meaning | Scope | None


class Resolver:
    """Works out what each expression stands for, once."""

    def __init__(self, own: OwnModules) -> None:
        self._own = own
        self._values: dict[ast.AST, Value] = {}
        self._depth = 0
        # The functions whose result was followed into some caller.
        self.followed: set[Scope] = set()

    def meaning(self, node: ast.AST, module: Module) -> Meaning | None:
        value = self.value(node, module)
        return value if isinstance(value, Meaning) else None

    def value(self, node: ast.AST, module: Module) -> Value:
        if node not in self._values and node in module.scopes and self._depth < _DEEPEST:
            self._values[node] = None  # What is defined by itself is unknown.
            self._depth += 1
            self._values[node] = self._evaluate(node, module)
            self._depth -= 1
        return self._values.get(node)

    def bindings(self, node: ast.AST, module: Module) -> list[Binding]:
        """Where the project binds this name, attribute or imported name."""
        if isinstance(node, ast.Name):
            return module.scopes[node].look_up(node.id)
        if isinstance(node, ast.Attribute):
            holder = self.value(node.value, module)
            return self._members(holder, node.attr) if isinstance(holder, Scope) else []
        statement = module.parents.get(node)
        if isinstance(node, ast.alias) and isinstance(statement, ast.ImportFrom):
            source = self._own.find(statement.module or "", module, statement.level)
            members = self._members(source.scope, node.name) if source else []
            return [binding for binding in members if binding.site is not node]
        return []

    def agreed(self, bindings: list[Binding]) -> Value:
        """None unless all of them mean the same."""
        values = [self._bound(each) for binding in bindings for each in _alternatives(binding)]
        meanings = [value for value in values if isinstance(value, Meaning)]
        if len(meanings) < len(values):
            return values[0] if all(value is values[0] for value in values) else None
        if len({(meaning.dotted, meaning.made_by) for meaning in meanings}) != 1:
            return None
        origins = dict.fromkeys(origin for meaning in meanings for origin in meaning.origins)
        return replace(meanings[0], origins=tuple(origins))

    def named(self, dotted: str, module: Module) -> Value:
        """What a dotted name in a string means, which may lead through the project's modules."""
        first, *rest = dotted.split(".")
        own = self._own.find(first, module)
        value: Value = own.scope if own else Meaning(first)
        for name in rest:
            value = self.member(value, name)
        return value

    def member(self, holder: Value, name: str) -> Value:
        if not isinstance(holder, Scope):
            return holder.member(name) if holder else None
        bindings = self._members(holder, name)
        if not holder.parent and (submodule := self._own.submodule(holder.module, name)):
            return self.agreed(bindings) or submodule.scope
        value = self.agreed(bindings)
        if isinstance(value, Scope) and _PROPERTIES & decorators_of(value.node):
            return self._result(value)
        if isinstance(value, Meaning) and value.made_by:
            return None
        # A function that a class holds turns into a method, with other arguments.
        if isinstance(value, Meaning) and any(binding.scope.is_class for binding in bindings):
            return value if any(not binding.scope.is_class for binding in bindings) else None
        return value

    def _evaluate(self, node: ast.AST, module: Module) -> Value:
        if isinstance(node, ast.alias):
            return self._imported(node, module)
        if isinstance(node, ast.Attribute):
            return self.member(self.value(node.value, module), node.attr)
        if isinstance(node, ast.Call):
            return self._called(node, module)
        return self.agreed(self.bindings(node, module))

    def _imported(self, alias: ast.alias, module: Module) -> Value:
        statement = module.parents[alias]
        whole = imported_name(alias, statement)
        origins = (Origin(whole, alias, module),)
        if not isinstance(statement, ast.ImportFrom):
            bound = whole if alias.asname else whole.partition(".")[0]
            own = self._own.find(bound, module)
            return own.scope if own else Meaning(bound, origins)
        if bindings := self.bindings(alias, module):
            return self.agreed(bindings)
        if own := self._own.find(whole.lstrip("."), module, statement.level):
            return own.scope
        return None if statement.level else Meaning(whole, origins)

    def _called(self, call: ast.Call, module: Module) -> Value:
        callee = self.value(call.func, module)
        if isinstance(callee, Scope):
            return self._result(callee)
        match call:
            case ast.Call(ast.Name("getattr"), [holder, ast.Constant(str(name))]):
                return self.member(self.value(holder, module), name)
            case ast.Call(_, [ast.Constant(str(name)), *_]) if is_dotted(name):
                if callee and callee.dotted in IMPORTERS:
                    own = self._own.find(name, module)
                    return own.scope if own else Meaning(name, (Origin(name, call, module),))
        if not callee or callee.made_by:
            return None
        if callee.dotted == "typing.cast" and len(call.args) == 2:
            return self.value(call.args[1], module)
        return replace(callee, made_by=callee.dotted)

    def _result(self, function: Scope) -> Value:
        is_plain = isinstance(function.node, ast.FunctionDef)
        if not is_plain or decorators_of(function.node) - _HARMLESS_DECORATORS:
            return None
        value = self.agreed(function.returns)
        if not isinstance(value, Meaning) or value.made_by:
            return None
        self.followed.add(function)
        return value

    def _bound(self, binding: Binding) -> Value:
        if isinstance(binding.value, ast.AST):
            return self.value(binding.value, binding.scope.module)
        return binding.value

    def _members(self, holder: Scope, name: str) -> list[Binding]:
        """Those of a module, or of a class and its bases in the project."""
        found: list[Binding] = []
        holders = [holder] if holder.is_class or not holder.parent else []
        for scope in holders:
            found += [*scope.bindings.get(name, ()), *scope.attributes.get(name, ())]
            bases = (self.value(base, scope.module) for base in getattr(scope.node, "bases", ()))
            holders += [base for base in bases if isinstance(base, Scope) and base not in holders]
        return found


def imported_name(alias: ast.alias, statement: ast.AST) -> str:
    """A relative name keeps its leading dots."""
    if not isinstance(statement, ast.ImportFrom):
        return alias.name
    parts = [part for part in (statement.module, alias.name) if part and part != "*"]
    return "." * statement.level + ".".join(parts)


def is_dotted(text: str) -> bool:
    return all(part.isidentifier() for part in text.split("."))


def _alternatives(binding: Binding) -> Iterator[Binding]:
    """Each side of `a or b` and `a if c else b`, except those that are None."""
    match binding.value:
        case ast.BoolOp(ast.Or(), sides):
            for side in sides:
                yield from _alternatives(replace(binding, value=side))
        case ast.IfExp(_, body, orelse):
            for side in (body, orelse):
                yield from _alternatives(replace(binding, value=side))
        case ast.Name(name) if bound := binding.scope.look_up(name):
            if not all(is_none(other.value) for other in bound):
                yield binding
        # `x = None`, as after a failed import, has no attributes to be confused with.
        case value if not is_none(value):
            yield binding

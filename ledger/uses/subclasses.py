"""What the project's classes ask of the classes of other packages that they inherit from."""

import ast
from collections.abc import Iterator
from functools import cached_property

from msgspec import Struct
from msgspec.structs import replace

from ledger.uses.bindings import Meaning
from ledger.uses.keywords import keeps_its_keys
from ledger.uses.records import Use
from ledger.uses.scopes import Module, Scope, decorators_of, last_name
from ledger.uses.sources import Source, Sources

_EMPTY_BASES = ("abc.ABC", "typing.Generic", "typing_extensions.Generic")
_HARMLESS_DECORATORS = {"final", "override", "abstractmethod", "total_ordering"}


class _Lineage(Struct):
    """A class and all that it inherits from."""

    own: list[Scope]
    # Each with the place that names it as a base.
    foreign: list[tuple[Meaning, Scope]] = []
    # Whether no unknown base, decorator or metaclass can have changed what the source shows.
    is_plain: bool = True

    @property
    def has_one_base(self) -> bool:
        """Which of several foreign bases gives a member cannot be told from here."""
        return self.is_plain and len({base.dotted for base, _ in self.foreign}) == 1

    @property
    def fields(self) -> set[str]:
        """The annotated names, of which a base may make parameters."""
        steps = (step for scope in self.own for step in ast.iter_child_nodes(scope.node))
        return {last_name(step.target) for step in steps if isinstance(step, ast.AnnAssign)}

    @property
    def names(self) -> set[str]:
        return self.fields.union(*(scope.bindings for scope in self.own))


class Subclasses:
    def __init__(self, project: Sources) -> None:
        self._project, self._names = project, project.names

    def uses_in(self, source: Source) -> Iterator[Use]:
        for scope in source.module.classes:
            yield from self._overrides(scope, source)
        for node in source.module.scopes:
            if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Load):
                yield from self._member(node, source)
            if not isinstance(node, ast.Call):
                continue
            if made := self._class_named(source.callee(node), source):
                yield from self._instance(node, made, source)
            elif heir := _class_calling_super(node, source.module):
                yield from self._super_call(node, heir, source)

    def is_among_bases(self, node: ast.expr, module: Module) -> bool:
        """Whether this is the callee of `Base.method(self, ...)`, and `self` has other bases."""
        match module.parents[node]:
            case ast.Call(ast.Attribute(), [ast.Name() as first, *_]):
                heir = self._names.value(first, module)
                if isinstance(heir, Scope) and heir.is_class:
                    has_several = any(len(self._bases(s)) > 1 for s in self._lineage(heir).own)
                    return has_several or heir in self._mixins
        return False

    def _member(self, node: ast.Attribute, source: Source) -> Iterator[Use]:
        """`Mine.name`, where only the base can have that name."""
        heir = self._class_named(node.value, source)
        if not heir or node.attr.startswith("__"):
            return
        lineage = self._lineage(heir)
        is_own = node.attr in lineage.names or any(node.attr in s.attributes for s in lineage.own)
        if is_own or not lineage.has_one_base or "__init_subclass__" in lineage.names:
            return
        base, child = lineage.foreign[0]
        use = source.also_guarded(
            source.use(node, base.member(node.attr)), child.node, child.module
        )
        yield replace(use, is_implied=True)
        yield from source.call_uses(node, use)

    def _overrides(self, scope: Scope, source: Source) -> Iterator[Use]:
        bases = self._lineage(scope).foreign
        for name, (binding, *rebound) in scope.bindings.items():
            method = binding.site
            if rebound or not isinstance(method, ast.FunctionDef | ast.AsyncFunctionDef):
                continue
            # A constructor need not fit its base's, and Python itself calls the other dunders.
            if (name.startswith("__") and name != "__call__") or _is_decorated(method):
                continue
            for base, _ in bases:
                use = source.use(method, base.member(name))
                yield replace(use, override=_parameters(method.args))

    def _instance(self, call: ast.Call, made: Scope, source: Source) -> Iterator[Use]:
        lineage = self._lineage(made)
        if not lineage.has_one_base or lineage.names & {"__new__", "__init_subclass__"}:
            return
        use = self._use_of_base(call, lineage, source)
        yield replace(use, defines=tuple(sorted(lineage.names)))
        if "__init__" not in lineage.names:
            yield from _constructor_uses(call, use, lineage, source)
        else:
            yield from _handed_on(call, use, lineage, source)

    def _super_call(self, call: ast.Call, heir: Scope, source: Source) -> Iterator[Use]:
        lineage = self._lineage(heir)
        is_intercepted = any("__init__" in scope.bindings for scope in lineage.own[1:])
        if lineage.has_one_base and not is_intercepted and heir not in self._mixins:
            use = self._use_of_base(call, lineage, source)
            yield from _constructor_uses(call, use, lineage, source)

    def _use_of_base(self, call: ast.Call, lineage: _Lineage, source: Source) -> Use:
        base, child = lineage.foreign[0]
        return source.also_guarded(source.use(source.callee(call), base), child.node, child.module)

    def _class_named(self, node: ast.expr, source: Source) -> Scope | None:
        found = self._names.value(node, source.module)
        if not isinstance(found, Scope) or not isinstance(found.node, ast.ClassDef):
            return None
        # `self` and `cls` stand for the class too, but may be an instance or a subclass.
        bindings = self._names.bindings(node, source.module)
        is_named = all(isinstance(each.site, ast.ClassDef | ast.alias) for each in bindings)
        return found if is_named else None

    @cached_property
    def _mixins(self) -> set[Scope]:
        """The classes whose `super()` may lead to a sibling, and not to their own base."""
        return {
            ancestor
            for source in self._project.files
            for scope in source.module.classes
            for base in self._bases(scope)[:-1]
            if isinstance(base, Scope)
            for ancestor in self._lineage(base).own
        }

    def _lineage(self, first: Scope) -> _Lineage:
        lineage = _Lineage([first])
        for scope in lineage.own:
            assert isinstance(scope.node, ast.ClassDef)
            if scope.node.keywords or _is_decorated(scope.node) or "__init__" in scope.attributes:
                lineage.is_plain = False
            for base in self._bases(scope):
                if isinstance(base, Meaning) and not base.made_by:
                    lineage.foreign.append((base, scope))
                elif not isinstance(base, Scope) or not base.is_class:
                    lineage.is_plain = False
                elif base not in lineage.own:
                    lineage.own.append(base)
        return lineage

    def _bases(self, scope: Scope) -> list[Meaning | Scope | None]:
        assert isinstance(scope.node, ast.ClassDef)
        named = [b.value if isinstance(b, ast.Subscript) else b for b in scope.node.bases]
        bases = [self._names.value(b, scope.module) for b in named if last_name(b) != "object"]
        return [b for b in bases if not (isinstance(b, Meaning) and b.dotted in _EMPTY_BASES)]


def _constructor_uses(call: ast.Call, use: Use, lineage: _Lineage, source: Source) -> Iterator[Use]:
    """A model's constructor takes the subclass's fields, which are no business of the base's."""
    is_direct = last_name(call) != "__init__"
    for each in source.argument_uses(call, replace(use, inherited=True)):
        if is_direct and each.keyword in lineage.names:
            continue
        if is_direct and each.arguments and lineage.fields:
            continue
        yield each


def _handed_on(call: ast.Call, use: Use, lineage: _Lineage, source: Source) -> Iterator[Use]:
    """The keywords that each `__init__` of the project's leaves in `**kwargs`, for the next."""
    declared: set[str] = set()
    for scope in lineage.own:
        for binding in scope.bindings.get("__init__", ()):
            method = binding.site
            if not isinstance(method, ast.FunctionDef) or not (step := _hands_on(method, scope)):
                return
            declared.update(each.arg for each in (*method.args.args, *method.args.kwonlyargs))
            use = source.also_guarded(use, step, scope.module)
    for each in source.argument_uses(call, replace(use, inherited=True)):
        if each.keyword and each.keyword not in declared | lineage.names:
            yield each


def _hands_on(method: ast.FunctionDef, owner: Scope) -> ast.Call | None:
    """The `super().__init__(**kwargs)` that gets every keyword which the method does not name."""
    if _is_decorated(method) or not method.args.kwarg:
        return None
    for step in method.body:
        match step:
            case ast.Expr(ast.Call(keywords=[*_, ast.keyword(None, ast.Name() as rest)]) as call):
                is_whole = rest.id == method.args.kwarg.arg and keeps_its_keys(rest, owner.module)
                if is_whole and _class_calling_super(call, owner.module) is owner:
                    return call
    return None


def _class_calling_super(call: ast.Call, module: Module) -> Scope | None:
    match call.func:
        case ast.Attribute(ast.Call(ast.Name("super"), arguments), "__init__"):
            owner = module.scopes[call].parent
            if owner and isinstance(owner.node, ast.ClassDef):
                is_own = not arguments or last_name(arguments[0]) == owner.node.name
                return owner if is_own else None
    return None


def _is_decorated(node: ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef) -> bool:
    return bool(decorators_of(node) - _HARMLESS_DECORATORS)


def _parameters(declared: ast.arguments) -> str:
    """Without `self`, annotations and the values of defaults."""

    def bare(parameters: list[ast.arg]) -> list[ast.arg]:
        return [ast.arg(parameter.arg) for parameter in parameters]

    by_position = declared.posonlyargs[1:]
    either = declared.args if declared.posonlyargs else declared.args[1:]
    defaults = min(len(declared.defaults), len(by_position) + len(either))
    return ast.unparse(
        ast.arguments(
            posonlyargs=bare(by_position),
            args=bare(either),
            vararg=ast.arg(declared.vararg.arg) if declared.vararg else None,
            kwonlyargs=bare(declared.kwonlyargs),
            kw_defaults=[ast.Constant(...) if each else None for each in declared.kw_defaults],
            kwarg=ast.arg(declared.kwarg.arg) if declared.kwarg else None,
            defaults=[ast.Constant(...)] * defaults,
        )
    )

"""Which expressions hold a version, a fact of the platform or a literal, through any names."""

import ast
import os
import platform
import re
import sys
from contextlib import suppress

from msgspec.structs import replace

from ledger.uses.bindings import Resolver
from ledger.uses.conditions import ANY_PACKAGE, PYTHON, VersionOf
from ledger.uses.scopes import Binding, Module, Scope

_OWN_VERSION = re.compile(
    r"(\w+)(\._*(version|about)_*)?\.(_*version(_info|_tuple)?_*|get_version)", re.IGNORECASE
)
_NAMES_A_VERSION = re.compile(r"version|^__(build|release|revision)__$", re.IGNORECASE)
_METADATA = re.compile(r"importlib[._]metadata\.(version|distribution)|.*\.get_distribution")
_PARSER = re.compile(r".*\.(version\.(parse|\w*Version)|parse_version|SpecifierSet)")
_INSPECTORS = ("inspect.signature", "inspect.getfullargspec")
_PARTS = ("major", "minor", "micro")
_PLATFORM = {
    "sys.platform": sys.platform,
    "sys.implementation.name": sys.implementation.name,
    "os.name": os.name,
    "platform.system": platform.system(),
    "platform.machine": platform.machine(),
    "platform.python_implementation": platform.python_implementation(),
}
_LONGEST_CHAIN = 20


class Versions:
    def __init__(self, names: Resolver) -> None:
        self._names = names
        self._held: dict[ast.AST, VersionOf | None] = {}
        self._asked: dict[ast.AST, list[str]] = {}

    def literal(self, node: ast.AST, module: Module) -> object:
        """None if it is not one. `Version("2")` gives "2"."""
        node, module = self._definition(node, module)
        if isinstance(node, ast.Call) and node.args and self._parses(node, module):
            node, module = self._definition(node.args[0], module)
        if isinstance(node, ast.expr):
            with suppress(ValueError, TypeError):
                value = ast.literal_eval(node)
                return tuple(value) if isinstance(value, list | set) else value
        return None

    def platform(self, node: ast.AST, module: Module) -> str | None:
        """The value here of `sys.platform` and its like."""
        node, module = self._definition(node, module)
        match node:
            case ast.Call(ast.Attribute(text, "lower")):
                return _PLATFORM.get(self._dotted(text, module), "").lower() or None
            case ast.Subscript(text, ast.Slice(None, ast.Constant(int(stop)), None)):
                return _PLATFORM.get(self._dotted(text, module), "")[:stop] or None
        return _PLATFORM.get(self._dotted(node, module))

    def constant(self, node: ast.AST, module: Module) -> str | None:
        """The dotted name, if this is another package's and is spelled as a constant."""
        node, module = self._definition(node, module)
        dotted = "" if isinstance(node, ast.Call) else self._dotted(node, module)
        holder, _, name = dotted.rpartition(".")
        is_constant = name.isupper() or name.startswith("__") or _NAMES_A_VERSION.search(name)
        return dotted if holder and is_constant and package_of(dotted) != PYTHON else None

    def held(self, node: ast.AST, module: Module) -> VersionOf | None:
        """The version that this is, if every step from its source is understood."""
        if node not in self._held:
            self._held[node] = None  # A name may be defined by itself.
            self._held[node] = self._follow(*self._definition(node, module))
        return self._held[node]

    def asked_about(self, node: ast.AST, module: Module) -> list[str]:
        """The packages whose version or signatures go into this value, by whatever steps."""
        if node not in self._asked:
            self._asked[node] = []
            self._asked[node] = list(dict.fromkeys(self._sources(node, module)))
        return self._asked[node]

    def _sources(self, node: ast.AST, module: Module) -> list[str]:
        if held := self.held(node, module):
            return [held.package]
        dotted = self._dotted(node, module)
        if _METADATA.fullmatch(dotted):
            return [ANY_PACKAGE]
        if dotted.startswith("platform.") or dotted in _PLATFORM:
            return [PYTHON]
        match node:
            case ast.Call(_, [function, *_]) if dotted in _INSPECTORS:
                return [package_of(self._dotted(function, module))]
            case ast.Call(ast.Name("getattr"), [holder, ast.Constant(str(name)), _]):
                dotted = f"{self._dotted(holder, module)}.{name}"
            case ast.Dict() | ast.JoinedStr():
                return []
        # A vendor's names cannot be followed to where they are bound.
        if _NAMES_A_VERSION.search(dotted.rpartition(".")[2]) and not _PARSER.fullmatch(dotted):
            return [package_of(dotted)]
        parts = [(part, module) for part in ast.iter_child_nodes(node)]
        for binding in self._names.bindings(node, module):
            for each in binding.value.returns if isinstance(binding.value, Scope) else [binding]:
                value = each.value or unpacked(each)
                if isinstance(value, ast.AST):
                    parts.append((value, each.scope.module))
        return [
            package
            for part, home in parts
            if not isinstance(part, ast.expr_context)
            for package in self.asked_about(part, home)
        ]

    def _follow(self, node: ast.AST, module: Module) -> VersionOf | None:
        dotted = self._dotted(node, module)
        match node:
            case ast.Call(_, [argument]) if _METADATA.fullmatch(dotted):
                name = self.literal(argument, module)
                return VersionOf(name) if isinstance(name, str) else None
            case ast.Name() | ast.Attribute() | ast.alias() | ast.Call(_, []):
                if dotted in ("sys.version_info", "platform.python_version"):
                    return VersionOf(PYTHON)
                own = _OWN_VERSION.fullmatch(dotted)
                if own and package_of(dotted) != PYTHON:
                    return VersionOf(own[1])
        match node:
            case ast.Name(ctx=ast.Store()):
                target = module.parents[node]
                statement = module.parents[target]
                if isinstance(target, ast.Tuple) and isinstance(statement, ast.Assign):
                    position = target.elts.index(node)
                    if not any(isinstance(each, ast.Starred) for each in target.elts[:position]):
                        return _slice(self.held(statement.value, module), position, position + 1)
            case ast.Subscript(whole, ast.Constant(int(position))):
                return _slice(self.held(whole, module), position, position + 1)
            case ast.Subscript(
                whole, ast.Slice(None | ast.Constant(0), ast.Constant(int(stop)), None)
            ):
                return _slice(self.held(whole, module), 0, stop)
            case ast.Attribute(whole, name) if held := self.held(whole, module):
                return _attribute(held, name)
            case ast.Call(ast.Name("tuple" | "list"), [whole]):
                return self.held(whole, module)
            case ast.Call(ast.Attribute(whole, "split"), [ast.Constant("."), *_]):
                held = self.held(whole, module)
                return VersionOf(held.package, "words") if held else None
            case (
                ast.Call(ast.Name("int"), [whole])
                | ast.Call(ast.Name("map"), [ast.Name("int"), whole])
                | ast.GeneratorExp(ast.Call(ast.Name("int")), [ast.comprehension(_, whole)])
                | ast.ListComp(ast.Call(ast.Name("int")), [ast.comprehension(_, whole)])
            ):
                held = self.held(whole, module)
                return replace(held, form="numbers") if held and held.form != "text" else None
            case ast.Call(_, [whole]) if self._parses(node, module):
                held = self.held(whole, module)
                return replace(held, form="parsed") if held and held.stop is None else None
        return None

    def _definition(self, node: ast.AST, module: Module) -> tuple[ast.AST, Module]:
        """Follows names that are bound once, and calls of functions that only return a value."""
        for _ in range(_LONGEST_CHAIN):
            bindings = self._names.bindings(node, module)
            if isinstance(node, ast.Call) and not node.args and not node.keywords:
                function = self._names.value(node.func, module)
                bindings = function.returns if isinstance(function, Scope) else []
            if len(bindings) != 1 or isinstance(bindings[0].site, ast.arg):
                break
            value = bindings[0].value or bindings[0].site
            if isinstance(value, Scope) or value is node:
                break
            node, module = value, bindings[0].scope.module
        return node, module

    def _parses(self, call: ast.Call, module: Module) -> bool:
        return bool(_PARSER.fullmatch(self._dotted(call.func, module)))

    def _dotted(self, node: ast.AST, module: Module) -> str:
        """The outside name that this is or calls. Members of a call's result have none."""
        meaning = self._names.meaning(node, module)
        if not meaning or meaning.made_by not in (None, meaning.dotted):
            return ""
        return meaning.dotted


def package_of(dotted: str) -> str:
    top = dotted.partition(".")[0]
    return PYTHON if top in sys.stdlib_module_names else top


def unpacked(binding: Binding) -> ast.expr | None:
    """What a name gets in `a, b = 1, 2`, or the whole right side of `a, b = pair`."""
    parents = binding.scope.module.parents
    match parents.get(parents[binding.site]):
        case ast.Assign([ast.Tuple(names)], ast.Tuple(values)) if len(names) == len(values):
            return next((v for n, v in zip(names, values, strict=True) if n is binding.site), None)
        case ast.Assign(_, value):
            return value
    return None


def _slice(held: VersionOf | None, start: int, stop: int) -> VersionOf | None:
    if not held:
        return None
    start, stop = held.start + start, held.start + stop
    return replace(held, start=start, stop=min(stop, held.stop or stop))


def _attribute(held: VersionOf, name: str) -> VersionOf | None:
    if name in _PARTS:
        position = _PARTS.index(name)
        return VersionOf(held.package, "numbers", position, position + 1)
    if name == "release":
        return VersionOf(held.package, "numbers")
    if name == "parsed_version":
        return VersionOf(held.package, "parsed")
    return held if name == "version" else None

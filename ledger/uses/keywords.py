"""The keywords that a call passes, with the literal keys of each `**dict` among them."""

import ast
from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from ledger.uses.scopes import Module

_ONLY_READ = ("get", "keys", "values", "items", "copy")


class Key(Struct, frozen=True):
    """A keyword, and where it is spelled. One without a name stands for any that are not known."""

    name: str | None
    site: ast.expr | ast.keyword
    # Whether every call passes it.
    is_certain: bool = True


def keys_of(keyword: ast.keyword, module: Module, shared: set[str]) -> list[Key]:
    """`shared` has the global names through which other files could change a dict."""
    if keyword.arg:
        return [Key(keyword.arg, keyword)]
    return list(_Reader(module, shared).keys(keyword.value))


def keeps_its_keys(variable: ast.Name, module: Module) -> bool:
    """Whether a function's own dict still has every key that it began with."""
    return _Reader(module, set()).other_mentions(variable) is not None


class _Reader:
    def __init__(self, module: Module, shared: set[str]) -> None:
        self._module, self._shared = module, shared
        self._followed: set[ast.Name] = set()

    def keys(self, mapping: ast.expr) -> Iterator[Key]:
        match mapping:
            case ast.Dict(keys, values):
                for key, value in zip(keys, values, strict=True):
                    yield from [_literal(key)] if key else self.keys(value)
            case ast.Call(ast.Name("dict")) if not self._module.scopes[mapping].look_up("dict"):
                yield from self._arguments(mapping)
            case ast.BinOp(left, ast.BitOr(), right):
                yield from (*self.keys(left), *self.keys(right))
            case ast.IfExp(_, body, orelse):
                yield from map(_uncertain, (*self.keys(body), *self.keys(orelse)))
            case ast.Name() if mapping not in self._followed:
                self._followed.add(mapping)
                yield from self._variable(mapping)
            case _:
                yield Key(None, mapping)

    def _arguments(self, call: ast.Call) -> Iterator[Key]:
        """Those of `dict(...)` or `update(...)`."""
        for argument in call.args:
            yield from self.keys(argument)
        for keyword in call.keywords:
            yield from [Key(keyword.arg, keyword)] if keyword.arg else self.keys(keyword.value)

    def other_mentions(self, name: ast.Name) -> dict[ast.Name, list[Key]] | None:
        """Each with the keys that it adds. None if anything could take a key from the dict."""
        scopes = self._module.scopes
        bindings = scopes[name].look_up(name.id)
        if len(bindings) != 1:
            return None
        [binding] = bindings
        if binding.scope.is_class or (not binding.scope.parent and name.id in self._shared):
            return None
        mentions = {}
        for other in self._module.mentions[name.id]:
            if other not in (name, binding.site) and scopes[other].look_up(name.id) is bindings:
                if (added := self._added(other)) is None:
                    return None
                mentions[other] = added
        return mentions

    def _variable(self, name: ast.Name) -> Iterator[Key]:
        mentions = self.other_mentions(name)
        if mentions is None:
            yield Key(None, name)
            return
        scopes = self._module.scopes
        first = scopes[name].look_up(name.id)[0].value
        yield from self.keys(first) if isinstance(first, ast.expr) else [Key(None, name)]
        # Of several calls, each may get only the keys that were added on its own branch.
        is_only_call = not any(map(self._is_unpacked, mentions))
        for other, added in mentions.items():
            if is_only_call and scopes[other] is scopes[name] and other.lineno < name.lineno:
                yield from map(_uncertain, added)
            elif added:
                yield Key(None, other)

    def _added(self, name: ast.Name) -> list[Key] | None:
        """The keys that this mention of a dict adds to it. None if it may remove some."""
        parent = self._module.parents[name]
        match parent, self._module.parents[parent]:
            case ast.Subscript(holder, key, ast.Store()), _ if holder is name:
                return [_literal(key)]
            case ast.Attribute(_, "setdefault"), ast.Call(_, [key, *_]):
                return [_literal(key)]
            case ast.Attribute(_, "update"), ast.Call() as call if call.func is parent:
                return list(self._arguments(call))
            case ast.Attribute(_, method), _ if method in _ONLY_READ:
                return []
            case ast.Subscript(ctx=ast.Load()) | ast.Compare() | ast.FormattedValue(), _:
                return []
        return [] if self._is_unpacked(name) else None

    def _is_unpacked(self, name: ast.Name) -> bool:
        match self._module.parents[name]:
            case ast.keyword(None) | ast.BinOp(op=ast.BitOr()):
                return True
            case ast.Dict(keys, values):
                return (None, name) in zip(keys, values, strict=True)
        return False


def _literal(key: ast.expr) -> Key:
    match key:
        case ast.Constant(str(name)) if name.isidentifier():
            return Key(name, key)
    return Key(None, key)


def _uncertain(key: Key) -> Key:
    return replace(key, is_certain=False)

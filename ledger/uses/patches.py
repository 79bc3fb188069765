"""The names that a test replaces, through `mock.patch` or pytest's `monkeypatch`."""

import ast
import builtins

from msgspec import Struct

from ledger.uses.bindings import Meaning, Resolver, Value, is_dotted
from ledger.uses.scopes import Module, arguments_of, last_name

_OPTIONS_OF_MULTIPLE = ("target", "spec", "create", "spec_set", "autospec", "new_callable")


class Patch(Struct, frozen=True):
    target: Meaning
    # Where the name is spelled.
    node: ast.expr
    # Whether the patch works without the name.
    creates: bool


def patches_in(call: ast.Call, module: Module, names: Resolver) -> list[Patch]:
    kind = patch_kind(call, module, names)
    if not kind:
        return []
    given = {keyword.arg: keyword.value for keyword in call.keywords}
    targets: list[tuple[Value, ast.expr]] = []
    match arguments_of(call, "target", "attribute", "name"):
        case [holder, *_] if kind == "multiple":
            value = _value(holder, module, names)
            members = [name for name in given if name and name not in _OPTIONS_OF_MULTIPLE]
            targets = [(names.member(value, name), given[name]) for name in members]
        case [ast.Constant(str()) as text, *_] if kind != "object":
            targets = [(_value(text, module, names), text)]
        case [holder, ast.Constant(str(name)) as text, *_] if kind != "patch":
            targets = [(names.member(names.value(holder, module), name), text)]
    creates = None in given or _may_be(given.get("create"), True)
    creates = creates or _may_be(given.get("raising"), False)
    return [
        # mock adds a built-in's name to a module without being asked.
        Patch(target, node, creates or hasattr(builtins, target.dotted.rpartition(".")[2]))
        for target, node in targets
        if isinstance(target, Meaning) and is_dotted(target.dotted)
    ]


def patch_kind(call: ast.Call, module: Module, names: Resolver) -> str | None:
    """One of patch, object, multiple and setattr, if this call patches."""
    function, name = call.func, last_name(call)
    if isinstance(function, ast.Attribute):
        if name in ("setattr", "delattr") and "patch" in last_name(function.value).lower():
            return "setattr"
        if name in ("object", "multiple") and _is_patch(function.value, module, names):
            return name
    return "patch" if _is_patch(function, module, names) else None


def _is_patch(node: ast.expr, module: Module, names: Resolver) -> bool:
    if meaning := names.meaning(node, module):
        return meaning.dotted in ("unittest.mock.patch", "mock.patch")
    # The fixtures of pytest-mock.
    is_member = isinstance(node, ast.Attribute) and last_name(node.value).endswith("mocker")
    return is_member and last_name(node) == "patch"


def _value(node: ast.expr, module: Module, names: Resolver) -> Value:
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        return names.named(node.value, module)
    return names.value(node, module)


def _may_be(option: ast.expr | None, value: bool) -> bool:
    if isinstance(option, ast.Constant):
        return bool(option.value) is value
    return option is not None

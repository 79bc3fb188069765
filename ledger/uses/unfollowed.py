"""The places where another package's module or object goes out of sight."""

import ast

from ledger.uses.bindings import IMPORTERS, Meaning, imported_name, is_dotted
from ledger.uses.patches import patch_kind
from ledger.uses.records import Unfollowed
from ledger.uses.scopes import last_name
from ledger.uses.sources import Source

# These look at their argument, and keep nothing of it.
_ONLY_LOOK = {
    *("isinstance", "issubclass", "hasattr", "setattr", "callable", "cast", "TypeVar", "super"),
    *("print", "repr", "str", "len", "bool", "raises", "warns", "suppress", "assertRaises"),
}
_PASS_THROUGH = (ast.IfExp, ast.BoolOp, ast.Starred, ast.keyword, ast.Await)
_CONTAINERS = (ast.List, ast.Tuple, ast.Set, ast.Dict)


def unfollowed_in(source: Source) -> list[Unfollowed]:
    """Each once for a line and a name."""
    places = {}
    for node in source.module.scopes:
        if isinstance(node, ast.alias | ast.expr) and (lost := _lost(node, source)):
            dotted, how = lost
            places[node.lineno, dotted] = Unfollowed(source.file, node.lineno, dotted, how)
    return [places[key] for key in sorted(places)]


def _lost(node: ast.alias | ast.expr, source: Source) -> tuple[str, str] | None:
    """The name that is lost here, and how."""
    meaning = source.meaning(node)
    if isinstance(node, ast.alias):
        if node.name == "*":
            return imported_name(node, source.module.parents[node]), "imported with *"
        bindings = source.module.scopes[node].look_up(node.asname or node.name.partition(".")[0])
        if meaning and not source.names.agreed(bindings):
            return meaning.dotted, "bound to a name that has other values too"
        return None
    if isinstance(node, ast.Call) and (package := _imported_by_name(node, source)):
        return package, "imported by a computed name"
    if not meaning or isinstance(getattr(node, "ctx", None), ast.Store) or _is_plain(meaning):
        return None
    how = _way_out(node, meaning, source)
    return (meaning.dotted, how) if how else None


def _imported_by_name(call: ast.Call, source: Source) -> str | None:
    """The package in `import_module(f"package.{name}")` and the like."""
    callee = source.meaning(call.func)
    if last_name(call) != "__import__" and not (callee and callee.dotted in IMPORTERS):
        return None
    match call.args:
        case [ast.Constant(str(name)), *_] if callee and is_dotted(name):
            return None
    parts = [part for argument in (*call.args, *call.keywords) for part in ast.walk(argument)]
    for part in list(parts):
        bindings = source.names.bindings(part, source.module)
        parts += [binding.value for binding in bindings if isinstance(binding.value, ast.Constant)]
    for part in parts:
        if isinstance(part, ast.Constant) and isinstance(part.value, str):
            package = part.value.partition(".")[0]
            if package.isidentifier():
                return package
    return None


def _is_plain(meaning: Meaning) -> bool:
    """By its spelling: a constant, an error, or data that a function or an object gave."""
    name = meaning.dotted.rpartition(".")[2]
    if name.isupper() or name.startswith("__") or name.endswith(("Error", "Exception", "Warning")):
        return True
    return bool(meaning.made_by) and (meaning.made_by != meaning.dotted or not name[0].isupper())


def _way_out(node: ast.expr, meaning: Meaning, source: Source) -> str | None:
    parents = source.module.parents
    child: ast.AST = node
    parent = parents[node]
    is_packed = False
    while isinstance(parent, (*_PASS_THROUGH, *_CONTAINERS)) or _casts(parent, child):
        if child is getattr(parent, "test", None) or child in getattr(parent, "keys", ()):
            return None
        is_packed = is_packed or isinstance(parent, _CONTAINERS)
        child, parent = parent, parents[parent]
    if isinstance(parent, ast.Call) and child is not parent.func:
        return _as_argument(parent, child, meaning, source)
    if isinstance(parent, ast.Return | ast.Yield | ast.Lambda):
        is_followed = source.module.scopes[node] in source.names.followed
        return None if is_followed else "returned"
    if isinstance(parent, ast.arguments):
        return "passed on"
    if isinstance(parent, ast.Assign | ast.AnnAssign) and child is parent.value:
        targets = parent.targets if isinstance(parent, ast.Assign) else [parent.target]
        # An object in a variable or an attribute is followed by its class.
        if meaning.made_by and not is_packed and not isinstance(targets[0], ast.Subscript):
            return None
        is_kept = not is_packed and all(_holds(target, source) for target in targets)
        return None if is_kept else "stored"
    return None


def _casts(call: ast.AST, value: ast.AST) -> bool:
    return isinstance(call, ast.Call) and last_name(call) == "cast" and call.args[1:] == [value]


def _holds(target: ast.expr, source: Source) -> bool:
    """Whether what is assigned here is followed from here on."""
    if not source.names.bindings(target, source.module):
        return False
    is_in_class = isinstance(target, ast.Name) and source.module.scopes[target].is_class
    return not is_in_class and source.meaning(target) is not None


def _as_argument(call: ast.Call, argument: ast.AST, meaning: Meaning, source: Source) -> str | None:
    if last_name(call) == "getattr" and call.args[1:] and argument is call.args[0]:
        return None if isinstance(call.args[1], ast.Constant) else "read by a computed name"
    if last_name(call) in _ONLY_LOOK or patch_kind(call, source.module, source.names):
        return None
    callee = source.meaning(call.func)
    goes_home = callee and callee.dotted.partition(".")[0] == meaning.dotted.partition(".")[0]
    return None if goes_home else "passed on"

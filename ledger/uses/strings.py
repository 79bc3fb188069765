"""Dotted names in strings, such as those of plugins and backends that a framework will import."""

import ast
import re
from collections.abc import Iterator

from msgspec.structs import replace

from ledger.uses.bindings import IMPORTERS, Meaning
from ledger.uses.records import Guard, Use
from ledger.uses.scopes import last_name
from ledger.uses.sources import Source

_DOTTED = re.compile(r"[A-Za-z_]\w*(\.[A-Za-z]\w*|\._[A-Za-z]\w*)+(:[A-Za-z]\w*)?", re.ASCII)
_FILE_NAME = re.compile(r"\w+\.(py|txt|md|html|js|css|json|ya?ml|toml|cfg|ini|csv|log)")
_SEQUENCES = (ast.List, ast.Tuple, ast.Set)
# In these a string is compared, looked up, built on, or only a type.
_NOT_LOADED = (
    *(ast.Compare, ast.Subscript, ast.MatchValue, ast.JoinedStr, ast.BinOp, ast.Attribute),
    *(ast.Expr, ast.arg, ast.FunctionDef, ast.AsyncFunctionDef, ast.For, ast.comprehension),
)
_TAKES_TEXT = re.compile(
    r"(?i)log|warn|^assert|^print$|^(starts|ends)with$|^(cast|TypeVar|replace|find_spec|pop)$"
)
_LOADS = re.compile(r"import|^(locate|resolve_name|symbol_by_name|load_object)$")


def string_uses(source: Source) -> Iterator[Use]:
    patched = {patch.node for patch in source.patches}
    found = [
        (node, meaning)
        for node in source.module.strings
        if node not in patched and (meaning := _meaning(node, source))
    ]
    has_fallback = bool(found) and _tries_to_load(source)
    for node, meaning in found:
        use = replace(source.use(node, meaning), in_string=True)
        # Which error a missing name raises is up to whoever loads it.
        yield replace(use, guard=Guard.ALL) if use.guard or has_fallback else use


def _meaning(node: ast.Constant, source: Source) -> Meaning | None:
    text = str(node.value)
    if (
        not _DOTTED.fullmatch(text)
        or _FILE_NAME.fullmatch(text)
        or not _may_be_loaded(node, source)
    ):
        return None
    value = source.names.named(text.replace(":", "."), source.module)
    return value if isinstance(value, Meaning) and not value.origins else None


def _may_be_loaded(node: ast.AST, source: Source) -> bool:
    parent = source.module.parents[node]
    while isinstance(parent, _SEQUENCES):
        node, parent = parent, source.module.parents[parent]
    match parent:
        case ast.Dict(keys):
            # Keys are the names of loggers, or old names that are mapped to new ones.
            return node not in keys
        case ast.AnnAssign(annotation=annotation):
            return node is not annotation
        case ast.keyword(name):
            is_label = name in ("name", "logger", "module", "match")
            return not is_label and _may_be_loaded(parent, source)
        case ast.Call(function):
            callee = source.meaning(function)
            is_import = callee is not None and callee.dotted in IMPORTERS
            return not is_import and not _TAKES_TEXT.search(last_name(parent))
    return not isinstance(parent, _NOT_LOADED)


def _tries_to_load(source: Source) -> bool:
    """Whether the file imports by a computed name, and is ready for that to fail."""
    return any(
        source.guard_at(node)
        for node in source.module.scopes
        if isinstance(node, ast.Call) and _LOADS.search(last_name(node))
        if node.args and not isinstance(node.args[0], ast.Constant)
    )

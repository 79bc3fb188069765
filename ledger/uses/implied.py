"""Names that code uses without spelling them whole: after `import *`, or through its syntax."""

import ast
import builtins
from collections.abc import Iterator

from msgspec.structs import replace

from ledger.uses.bindings import Meaning, Origin, imported_name
from ledger.uses.records import Guard, Use
from ledger.uses.scopes import Scope, last_name
from ledger.uses.sources import Source


def implied_uses(source: Source) -> Iterator[Use]:
    for node in source.module.scopes:
        if isinstance(node, ast.Name | ast.Attribute):
            yield from _starred(node, source)
        if isinstance(node, ast.expr) and (method := _special_method(node, source)):
            made = source.meaning(node)
            if made and made.made_by == made.dotted:
                yield _implied(source.use(node, made.member(method)))


def _starred(node: ast.Name | ast.Attribute, source: Source) -> Iterator[Use]:
    """A name that this module, or another of the project's, has only from its `import *`."""
    module, name = source.module, last_name(node)
    if isinstance(node, ast.Attribute):
        holder = source.names.value(node.value, module)
        if not isinstance(holder, Scope) or holder.parent or source.names.member(holder, name):
            return
        module = holder.module
    # With a second `import *`, a name may have moved from one module to the other.
    stars = module.scope.bindings.get("*", [])
    if len(stars) != 1 or not isinstance(star := stars[0].site, ast.alias):
        return
    is_builtin = isinstance(node, ast.Name) and hasattr(builtins, name)
    if is_builtin or name.startswith("_") or source.names.bindings(node, source.module):
        return
    dotted = imported_name(star, module.parents[star])
    if dotted.startswith(".") or not isinstance(source.names.named(dotted, module), Meaning):
        return
    meaning = Meaning(f"{dotted}.{name}", (Origin(dotted, star, module),))
    use = source.also_guarded(source.use(node, meaning), star, module)
    yield _implied(use)
    yield from source.call_uses(node, use)


def _special_method(node: ast.expr, source: Source) -> str | None:
    """The one that Python calls on this value."""
    parents = source.module.parents
    match parents[node]:
        case ast.withitem(value) as item if value is node:
            return "__aenter__" if isinstance(parents[item], ast.AsyncWith) else "__enter__"
        case ast.Subscript(value, _, ast.Load()) if value is node:
            return "__getitem__"
    return None


def _implied(use: Use) -> Use:
    """The error is not that of an ordinary attribute, so any handler counts."""
    return replace(use, is_implied=True, guard=Guard.ALL if use.guard else use.guard)

"""Which receivers could be a vendor's objects. It goes by names, and only spares ty work."""

import ast
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from ledger.uses.instances.outline import Block, Outline

# A function's variable; or with None, a global or an attribute of that name anywhere; or with
# "vendor", a dotted name that is imported from one; or with "import", what some module calls that.
_Key = tuple[Block | Literal["vendor", "import"] | None, str]
_BUILT_IN_NAMES = {name for kind in (str, bytes, dict, list, set) for name in dir(kind)}


class Lead(NamedTuple):
    """A vendor's name, and through how many of the project's names its object may have come."""

    steps: int
    dotted: str


class Suspects:
    def __init__(self, outline: Outline, modules: Iterable[str]) -> None:
        self._outline = outline
        self._prefixes = tuple(f"{module}." for module in modules)
        self._own_names = {name for own in outline.classes for name in own.names}
        feeds: dict[_Key, list[_Key]] = defaultdict(list)
        for imports in outline.imports.values():
            for name, dotted in imports.items():
                # Another module may import it from this one.
                if self.is_vendors(dotted):
                    feeds["vendor", dotted].append(("import", name))
        for flow in outline.flows:
            target: _Key
            if isinstance(flow.target, ast.Name):
                target = (flow.block.binder(flow.target.id), flow.target.id)
                if not flow.block.is_function:
                    target = (None, flow.target.id)
            else:
                target = (None, flow.target.attr)
            for origin in self._origins(flow.value, flow.value_block):
                feeds[origin].append(target)
        self._reached = {key: Lead(0, key[1]) for key in feeds if key[0] == "vendor"}
        waiting = list(self._reached)
        for origin in waiting:
            steps, dotted = self._reached[origin]
            for target in feeds[origin]:
                if target not in self._reached:
                    self._reached[target] = Lead(steps + 1, dotted)
                    waiting.append(target)

    def is_vendors(self, dotted: str) -> bool:
        return f"{dotted}.".startswith(self._prefixes)

    def lead_to(self, receiver: ast.expr, block: Block) -> Lead | None:
        """The nearest of the vendors' names that the receiver may have come from."""
        leads = [
            Lead(0, origin[1]) if origin[0] == "vendor" else self._reached.get(origin)
            for origin in self._origins(receiver, block)
        ]
        return min(filter(None, leads), default=None)

    def is_far_fetched(self, lead: Lead, name: str) -> bool:
        """In a large project, some chain of names leads from a vendor to nearly everything."""
        return lead.steps > 1 and (name in self._own_names or name in _BUILT_IN_NAMES)

    def _origins(self, node: ast.AST, block: Block) -> Iterator[_Key]:
        dotted = self._outline.imported_name(node, block.source)
        match node:
            case ast.Call(ast.Name("super")) if block.within:
                yield None, block.within.node.name
            case ast.Name() if own := block.class_of_self(node):
                yield None, own.node.name
            case ast.Name(name) if binder := block.binder(name):
                yield binder, name
            case ast.Name() | ast.Attribute() if dotted:
                if self.is_vendors(dotted):
                    yield "vendor", dotted
                elif dotted.partition(".")[0] not in sys.stdlib_module_names:
                    for part in filter(None, dotted.split(".")[1:]):
                        yield from ((None, part), ("import", part))
            case ast.Name(name):
                yield from ((None, name), ("import", name))
            case ast.Attribute(holder, name):
                yield None, name
                if not (name in self._own_names and block.class_of_self(holder)):
                    yield from self._origins(holder, block)
            case ast.Call(ast.Name("cast") | ast.Attribute(attr="cast"), [annotation, _]):
                yield from self._origins(annotation, block)
            case ast.Call(ast.Attribute(attr="enter_context" | "enter_async_context"), [manager]):
                yield from self._origins(manager, block)
            case ast.Call(function):
                yield from self._origins(function, block)
            case ast.JoinedStr() | ast.Compare() | ast.Lambda():
                pass
            case _:
                for child in ast.iter_child_nodes(node):
                    yield from self._origins(child, block)

"""What the project's syntax says of its classes, and of how values pass from name to name."""

import ast
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from ledger.uses.sources import Source

_Function = ast.FunctionDef | ast.AsyncFunctionDef
_CONTAINERS = (ast.List, ast.Dict, ast.Set, ast.ListComp, ast.DictComp, ast.SetComp)


@dataclass(eq=False)
class OwnClass:
    source: Source
    node: ast.ClassDef
    # All that it defines, or assigns through `self`.
    names: set[str] = field(default_factory=set)


@dataclass(eq=False)
class Block:
    """The body of a module, class or function."""

    source: Source
    parent: "Block | None" = None
    is_function: bool = False
    # The class that this is the body or a method of, and what the method calls its instance.
    within: OwnClass | None = None
    self_name: str | None = None
    bound: Counter[str] = field(default_factory=Counter)
    # How many of the bindings are by a comprehension, which has variables of its own.
    comprehended: Counter[str] = field(default_factory=Counter)
    annotated: set[str] = field(default_factory=set)
    # How many of the bindings are to a list, dict or set that is written out.
    containers: Counter[str] = field(default_factory=Counter)
    # The names of the classes that each expression is tested to be an instance of.
    narrowed: dict[str, set[str]] = field(default_factory=dict)

    def binder(self, name: str) -> "Block | None":
        """The function whose variable that is."""
        if self.is_function and name in self.bound:
            return self
        return self.parent and self.parent.binder(name)

    def is_own_container(self, node: ast.expr) -> bool:
        if isinstance(node, ast.Name) and (function := self.binder(node.id)):
            return function.containers[node.id] == function.bound[node.id]
        return False

    def is_steady(self, name: str) -> bool:
        """Whether it is the same thing wherever this block uses it."""
        return self.bound[name] <= 1 and name not in self.narrowed

    def is_redeclared(self, node: ast.expr) -> bool:
        """ty goes by the annotation of a parameter that is given something unknown later."""
        if isinstance(node, ast.Name) and (function := self.binder(node.id)):
            bindings = function.bound[node.id] - function.comprehended[node.id]
            return node.id in function.annotated and bindings > 1
        return False

    def class_of_self(self, node: ast.expr) -> OwnClass | None:
        if isinstance(node, ast.Name) and (method := self.binder(node.id)):
            return method.within if method.self_name == node.id else None
        return None


@dataclass(frozen=True)
class Flow:
    """A name gets a value, or is annotated."""

    target: ast.Name | ast.Attribute
    block: Block
    value: ast.expr
    value_block: Block


class Outline:
    def __init__(self, sources: Iterable[Source]) -> None:
        # The dotted name that each imported name stands for.
        self.imports: dict[Source, dict[str, str]] = defaultdict(dict)
        self.classes: list[OwnClass] = []
        self.attributes: list[tuple[ast.Attribute, Block]] = []
        self.flows: list[Flow] = []
        # The attributes that the project sets on objects other than `self`.
        self.planted: set[str] = set()
        self._heirs: dict[str, list[OwnClass]] = defaultdict(list)
        for source in sources:
            self._read(source.tree, Block(source), None)

    def imported_name(self, node: ast.AST, source: Source) -> str:
        """The dotted name of what is reached from an import by attributes alone, or else ""."""
        if isinstance(node, ast.Attribute):
            holder = self.imported_name(node.value, source)
            return holder and f"{holder}.{node.attr}"
        return self.imports[source].get(node.id, "") if isinstance(node, ast.Name) else ""

    def descendants(self, own: OwnClass) -> list[OwnClass]:
        """As far as the names of their bases tell."""
        found = [own]
        for ancestor in found:
            found += [heir for heir in self._heirs[ancestor.node.name] if heir not in found]
        return found[1:]

    def _read(self, node: ast.AST, block: Block, result: ast.Name | None) -> None:
        """`result` stands for what the function that is being read gives back."""
        if isinstance(node, _Function):
            return self._function(node, block)
        if isinstance(node, ast.ClassDef):
            return self._class(node, block)
        self._note_names(node, block)
        for target, value in _assignments(node):
            self._flow(target, block, value, block)
        if isinstance(node, ast.Return | ast.Yield) and node.value and result and block.parent:
            self._flow(result, block.parent, node.value, block)
        for child in ast.iter_child_nodes(node):
            self._read(child, block, result)
        return None

    def _note_names(self, node: ast.AST, block: Block) -> None:
        if isinstance(node, ast.arg) and node.annotation:
            block.annotated.add(node.arg)
        match node:
            case ast.Name(name, ast.Store()) | ast.arg(name):
                self._bind(name, block)
            case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, value):
                block.containers[name] += isinstance(value, _CONTAINERS)
            case ast.comprehension(target):
                block.comprehended.update(_words(target))
            case ast.ExceptHandler(name=str(name)) | ast.MatchAs(name=str(name)):
                self._bind(name, block)
            case ast.Attribute(holder, name, ast.Store()) | ast.Call(
                ast.Name("setattr"), [holder, ast.Constant(str(name)), _]
            ):
                own = block.class_of_self(holder)
                (own.names if own else self.planted).add(name)
            case ast.Attribute(ctx=ast.Load()):
                self.attributes.append((node, block))
            case ast.Call(ast.Name("isinstance"), [tested, classes]):
                block.narrowed.setdefault(ast.unparse(tested), set()).update(_words(classes))
            case ast.Match(tested, cases):
                names = (word for case in cases for word in _words(case.pattern))
                block.narrowed.setdefault(ast.unparse(tested), set()).update(names)
            case ast.Import(aliases):
                for alias in aliases:
                    top = alias.name.partition(".")[0]
                    dotted = alias.name if alias.asname else top
                    self.imports[block.source][alias.asname or top] = dotted
            case ast.ImportFrom(module, aliases, level):
                for alias in aliases:
                    dotted = f"{'.' * level}{module}.{alias.name}"
                    self.imports[block.source][alias.asname or alias.name] = dotted

    def _function(self, node: _Function, outer: Block) -> None:
        self._bind(node.name, outer)
        block = Block(outer.source, outer, is_function=True, within=outer.within)
        positional = [*node.args.posonlyargs, *node.args.args]
        decorators = {word for decorator in node.decorator_list for word in _words(decorator)}
        is_method = outer.within and not outer.is_function and "staticmethod" not in decorators
        if is_method and positional:
            block.self_name = positional[0].arg
        result = ast.Name(node.name)
        if node.returns:
            self._flow(result, outer, _unquoted(node.returns), outer)
        for decorator in node.decorator_list:
            self._read(decorator, outer, None)
            # As `click.group()` does, a decorator may put its own object in the function's place.
            self._flow(result, outer, decorator, outer)
        for child in (node.args, *node.body):
            self._read(child, block, result)

    def _class(self, node: ast.ClassDef, outer: Block) -> None:
        self._bind(node.name, outer)
        own = OwnClass(outer.source, node)
        self.classes.append(own)
        for base in node.bases:
            self._read(base, outer, None)
            # `self` stands for the class by its name alone, even for one inside a function.
            for block in (outer, Block(outer.source)):
                self._flow(ast.Name(node.name), block, base, outer)
            for word in _words(base):
                self._heirs[word].append(own)
        block = Block(outer.source, outer, within=own)
        for child in node.body:
            self._read(child, block, None)

    def _bind(self, name: str, block: Block) -> None:
        block.bound[name] += 1
        if block.within and not block.is_function:
            block.within.names.add(name)

    def _flow(self, target: ast.expr, block: Block, value: ast.expr, value_block: Block) -> None:
        if isinstance(target, ast.Tuple | ast.List):
            for part in target.elts:
                self._flow(part, block, value, value_block)
        elif isinstance(target, ast.Name | ast.Attribute):
            self.flows.append(Flow(target, block, value, value_block))


def _assignments(node: ast.AST) -> Iterator[tuple[ast.expr, ast.expr]]:
    match node:
        case ast.Assign(targets, value):
            yield from ((target, value) for target in targets)
        case ast.AnnAssign(target, annotation, assigned):
            yield target, _unquoted(annotation)
            if assigned:
                yield target, assigned
        case ast.arg(name, ast.expr() as value):
            yield ast.Name(name), _unquoted(value)
        case ast.ExceptHandler(ast.expr() as value, str(name)):
            yield ast.Name(name), value
        case ast.withitem(value, ast.expr() as target):
            yield target, value
        case ast.For() | ast.AsyncFor() | ast.comprehension():
            yield node.target, node.iter
        case ast.NamedExpr(target, value):
            yield target, value


def _unquoted(annotation: ast.expr) -> ast.expr:
    with suppress(SyntaxError):
        return ast.parse(re.sub("['\"]", "", ast.unparse(annotation)), mode="eval").body
    return annotation


def _words(node: ast.AST) -> list[str]:
    return re.findall(r"\w+", ast.unparse(node))

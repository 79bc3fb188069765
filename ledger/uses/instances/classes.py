"""Asks ty what class an expression has in one environment, and by what name it is imported."""

import ast
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from ledger.uses.instances.mirror import Mirror
from ledger.uses.instances.outline import Block, Outline, OwnClass
from ledger.uses.instances.suspects import Suspects
from ledger.uses.instances.ty_server import Position, TyServer
from ledger.uses.sources import Source

# One of the project's, or the dotted name of any other.
Class = OwnClass | str

_EMPTY_BASES = ("object", "Generic", "Protocol", "ABC")
_NONE, _UNKNOWN = "types.NoneType", "typing.Any"
_VAGUE = (_UNKNOWN, "builtins.object")
# How ty writes a class, a module or a function, alone or in a union.
_NO_INSTANCE = re.compile(r"(^|\| )\(?(type\[|<class |<module |def |bound method |Overload\[)")
_CLASS = re.compile(r"class (\w+)")
# The last base of a class that is not at the top of its module.
_INNER_CLASS = re.compile(r"\s+class \w+Proxy\(.*?(\w+)\):")
_PROXY = re.compile(r"\w+: .+ = [\w.]*Proxy\(")


class Inferred(NamedTuple):
    """The classes that an object may have. There are none if it is no instance."""

    classes: set[Class]
    may_be_other: bool
    # Whether ty knows nothing of it, and so nothing of its attributes.
    is_blank: bool = False


class Classes:
    def __init__(
        self,
        ty: TyServer,
        search_path: Sequence[str],
        mirror: Mirror,
        outline: Outline,
        suspects: Suspects,
    ) -> None:
        self._ty, self._mirror, self._outline, self._suspects = ty, mirror, outline, suspects
        self._folders = [Path(folder).resolve() for folder in search_path]
        self._own = {mirror.position(own.node, own.source)[:2]: own for own in outline.classes}
        self._bases: dict[OwnClass, list[Class | None]] = {}
        self._defined: dict[Position, Class | None] = {}
        self._inferred: dict[object, Inferred] = {}
        self._modules: dict[Path, str] = {}
        self._has: dict[tuple[str, str], bool] = {}
        self._lines: dict[Path, list[bytes]] = {}
        self._spellings = Counter(d for names in outline.imports.values() for d in names.values())
        self._spellings.update(outline.imported_name(n, b.source) for n, b in outline.attributes)

    def of_instance(self, node: ast.expr, block: Block) -> Inferred:
        key = (block, node.id) if isinstance(node, ast.Name) and block.is_steady(node.id) else node
        if key not in self._inferred:
            inferred = self._infer(self._mirror.position(node, block.source))
            if inferred.is_blank and (entered := self._entered(node, block.source)):
                inferred = Inferred({entered}, may_be_other=False)
            self._inferred[key] = inferred
        return self._inferred[key]

    def bases(self, own: OwnClass) -> list[Class | None]:
        """None stands for one that is not known."""
        if own not in self._bases:
            self._bases[own] = [
                self._base(node, own.source)
                for node in (b.value if isinstance(b, ast.Subscript) else b for b in own.node.bases)
                if ast.unparse(node).rpartition(".")[2] not in _EMPTY_BASES
            ]
        return self._bases[own]

    def has(self, dotted: str, name: str) -> bool:
        """Whether the source of that class, or of its bases, shows the name."""
        if (dotted, name) not in self._has:
            self._has[dotted, name] = bool(self._member(dotted, name))
        return self._has[dotted, name]

    def offers(self, dotted: str) -> bool:
        return bool(self._class_named(dotted))

    def spellings(self, dotted: str) -> Iterator[str]:
        """The other names by which this class can be imported."""
        for place in self._class_named(dotted):
            home = f"{self._module_of(place.file)}.{dotted.rpartition('.')[2]}"
            yield from (n for n in (*self._names_for(home), home) if place in self._class_named(n))

    def is_proxy(self, node: ast.expr, source: Source) -> bool:
        """Whether it is declared as what it stands for: `request: Request = LocalProxy(...)`."""
        places = self._ty.definitions(self._mirror.position(node, source))
        return any(_PROXY.match(self._line_at(place)) for place in places)

    def is_defined_elsewhere(self, node: ast.Attribute, source: Source) -> bool:
        """Whether ty finds this attribute, and not in a vendor's code."""
        places = self._ty.definitions(self._mirror.position(node, source))
        modules = (self._module_of(place.file) for place in places)
        return bool(places) and not any(map(self._suspects.is_vendors, modules))

    def _member(self, dotted: str, name: str) -> list[Position]:
        module = dotted.rpartition(".")[0]
        text = f"import {module}\ndef _(instance: {dotted}): instance.{name}"
        return self._ty.definitions(self._ty.end_of(text))

    def _entered(self, node: ast.expr, source: Source) -> str | None:
        """The class in `with Client() as name`. ty needs `__enter__` to be annotated for that."""
        parents, found = source.module.parents, set()
        for binding in source.names.bindings(node, source.module):
            match parents.get(binding.site):
                case ast.withitem(ast.Call(callee)) as item:
                    method = "__enter__" if isinstance(parents[item], ast.With) else "__aenter__"
                    found.add((self._outline.imported_name(callee, source), method))
                case _:
                    return None
        if len(found) != 1:
            return None
        dotted, method = found.pop()
        places = self._member(dotted, method) if self._suspects.is_vendors(dotted) else []
        return dotted if len(places) == 1 and self._returns_self(places[0]) else None

    def _returns_self(self, method: Position) -> bool:
        header = self._line_at(method)
        depth, returns = len(header) - len(header.lstrip()), set[bytes]()
        for line in self._lines[method.file][method.line :]:
            code = line.partition(b"#")[0]
            if code[: depth + 1].strip():
                break
            returns.update(value.strip() for value in re.findall(rb"(?:^|:)\s+return\b(.*)", code))
        return returns == {b"self"}

    def _infer(self, position: Position) -> Inferred:
        found = {self._class_at(place) for place in self._ty.type_definitions(position)}
        if found and found <= {*_VAGUE, _NONE}:
            return Inferred(set(), may_be_other=True, is_blank=True)
        if _NO_INSTANCE.search(self._ty.type_text(position)):
            return Inferred(set(), may_be_other=False)
        found.discard(_NONE)
        classes = {each for each in found if each and each not in _VAGUE}
        return Inferred(classes, may_be_other=not classes or classes != found)

    def _base(self, node: ast.expr, source: Source) -> Class | None:
        dotted = self._outline.imported_name(node, source)
        if dotted.endswith(".TypedDict"):
            return "builtins.dict"
        if self._suspects.is_vendors(dotted):
            return dotted
        if not isinstance(node, ast.Name | ast.Attribute):
            return None
        found = {
            self._class_at(p)
            for p in self._ty.type_definitions(self._mirror.position(node, source))
        }
        is_class = self._ty.type_text(self._mirror.position(node, source)).startswith("<class ")
        return found.pop() if is_class and len(found) == 1 else None

    def _class_at(self, place: Position) -> Class | None:
        if place not in self._defined:
            self._defined[place] = self._own.get(place[:2]) or self._outside_class_at(place)
        return self._defined[place]

    def _outside_class_at(self, place: Position) -> Class | None:
        module, line = self._module_of(place.file), self._line_at(place)
        if module.startswith("ty_extensions"):
            return _UNKNOWN
        if module and (match := _CLASS.match(line)):
            home = f"{module}.{match[1]}"
            if not self._suspects.is_vendors(home):
                return home
            return next((n for n in self._names_for(home) if place in self._class_named(n)), home)
        # Such a class is there for type checkers alone, and stands for its base.
        if match := _INNER_CLASS.match(line):
            bases = self._ty.type_definitions(place._replace(column=match.start(1)))
            return self._class_at(bases[0]) if len(bases) == 1 and bases != [place] else None
        return None

    def _names_for(self, home: str) -> Iterator[str]:
        """Where a class is defined changes between releases more often than where it is offered."""
        *modules, name = home.split(".")
        for dotted, _ in self._spellings.most_common():
            if dotted.endswith(f".{name}") and self._suspects.is_vendors(dotted):
                yield dotted
        for depth in range(1, len(modules)):
            yield ".".join([*modules[:depth], name])

    def _class_named(self, dotted: str) -> list[Position]:
        module, _, name = dotted.rpartition(".")
        places = self._ty.type_definitions(self._ty.end_of(f"from {module} import {name}\n{name}"))
        return [place for place in places if self._line_at(place).startswith(f"class {name}")]

    def _module_of(self, file: Path) -> str:
        """Empty for a file of the project."""
        if file not in self._modules:
            self._modules[file] = self._module_name(file.resolve())
        return self._modules[file]

    def _module_name(self, file: Path) -> str:
        folder = next((each for each in self._folders if file.is_relative_to(each)), None)
        if file.is_relative_to(self._ty.cache):
            folder = next((each for each in file.parents if each.name == "stdlib"), None)
        if not folder:
            return ""
        parts = file.relative_to(folder).with_suffix("").parts
        return ".".join(part.removesuffix("-stubs") for part in parts if part != "__init__")

    def _line_at(self, place: Position) -> str:
        if place.file not in self._lines:
            self._lines[place.file] = place.file.read_bytes().splitlines()
        lines = self._lines[place.file][place.line - 1 : place.line]
        return b"".join(lines).decode(errors="replace")

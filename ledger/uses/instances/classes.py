"""Asks jedi what class an expression has, and by what name that class can be imported."""

import ast
import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import jedi  # type: ignore[import-untyped]
from jedi.api.classes import Name  # type: ignore[import-untyped]

from ledger.uses.instances.jedi_setup import script_of
from ledger.uses.instances.outline import Outline, OwnClass
from ledger.uses.instances.suspects import Suspects
from ledger.uses.instances.vendors import Vendors
from ledger.uses.sources import Source

# One of the project's, or the dotted name of any other.
Class = OwnClass | str

_SAYS_NOTHING = ("NoneType", "None", "Any", "object")
_EMPTY_BASES = ("object", "Generic", "Protocol", "ABC")


class Classes:
    def __init__(
        self, files: Sequence[str], vendors: Vendors, outline: Outline, suspects: Suspects
    ) -> None:
        self._outline, self._suspects = outline, suspects
        self._own = {(os.path.abspath(c.source.file), c.node.lineno): c for c in outline.classes}
        self._folders = [*_roots(files, vendors.modules), *vendors.search_path]
        self._scripts: dict[Source, tuple[jedi.Script, list[str]]] = {}
        self._bases: dict[OwnClass, list[Class | None]] = {}
        self._public: dict[str, str] = {}
        self._spellings = Counter(d for names in outline.imports.values() for d in names.values())
        self._spellings.update(outline.imported_name(n, b.source) for n, b in outline.attributes)

    def of_instance(self, node: ast.expr, source: Source) -> set[Class] | None:
        """The classes that it may have: none if it is no instance, and None if nothing is known."""
        if not (asked := self._outline.misread.stand_in_for(node)):
            return None
        found = [name for name in self._infer(asked, source) if name.name not in _SAYS_NOTHING]
        # jedi looks past a decorator that it cannot follow, which may have made an object.
        if not found or any(name.type == "function" for name in found):
            return None
        return {self._class(name) for name in found if name.type == "instance"}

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
        module, _, class_name = dotted.rpartition(".")
        return bool(self._script(f"import {module}\n{module}.{class_name}().{name}").goto())

    def forget(self) -> None:
        """An inference that was cut short leaves wrong answers in jedi's memory."""
        self._scripts.clear()

    def _base(self, node: ast.expr, source: Source) -> Class | None:
        dotted = self._outline.imported_name(node, source)
        if dotted.endswith(".TypedDict"):
            return "builtins.dict"
        if self._suspects.is_vendors(dotted):
            return dotted
        found = {self._class(name) for name in self._infer(node, source) if name.type == "class"}
        return found.pop() if len(found) == 1 else None

    def _infer(self, node: ast.expr, source: Source) -> list[Name]:
        if source not in self._scripts:
            self._scripts[source] = self._script(source.text, source.file), source.text.split("\n")
        script, lines = self._scripts[source]
        line = node.end_lineno or node.lineno
        # `ast` counts bytes, and jedi characters.
        column = len(lines[line - 1].encode()[: node.end_col_offset].decode())
        if not isinstance(node, ast.Name | ast.Attribute | ast.Call | ast.Subscript):
            # Only its closing bracket stands for the whole of `(await made())`.
            if not lines[line - 1].startswith(")", column):
                return []
            column += 1
        found: list[Name] = script.infer(line, column, prefer_stubs=True)
        if len(found) > 1 and isinstance(node, ast.Attribute):
            # jedi adds guesses from a property's body to what its definition declares.
            declared = " ".join(name.get_line_code() for name in script.goto(line, column))
            words = set(re.findall(r"\w+", declared)).difference(_SAYS_NOTHING)
            return [name for name in found if name.name in words] or found
        return found

    def _script(self, text: str, path: str | None = None) -> jedi.Script:
        return script_of(text, self._folders, path)

    def _class(self, found: Name) -> Class:
        if own := self._own.get((str(found.module_path), found.line)):
            return own
        home: str = found.full_name or f"builtins.{found.name}"
        if home not in self._public and self._suspects.is_vendors(home):
            same = (name for name in self._names_for(home) if self._leads_to(name, home))
            self._public[home] = next(same, home)
        return self._public.get(home, home)

    def _names_for(self, home: str) -> Iterator[str]:
        """Where a class is defined changes between releases more often than where it is offered."""
        *modules, name = home.split(".")
        for dotted, _ in self._spellings.most_common():
            if dotted.endswith(f".{name}") and self._suspects.is_vendors(dotted):
                yield dotted
        for depth in range(1, len(modules)):
            yield ".".join([*modules[:depth], name])

    def _leads_to(self, dotted: str, home: str) -> bool:
        if dotted == home:
            return True
        module, _, name = dotted.rpartition(".")
        found = self._script(f"from {module} import {name}").infer()
        return any(each.full_name == home for each in found)


def _roots(files: Sequence[str], modules: Sequence[str]) -> list[str]:
    """The folders that the project's modules are imported from, unless one would hide a vendor."""
    folders = {Path(os.path.abspath(file)).parent for file in files}
    top = Path(os.path.commonpath(folders))
    roots = set()
    for folder in {top, top / "src", *folders}:
        outside = (f for f in (folder, *folder.parents) if not (f / "__init__.py").exists())
        roots.add(next(outside, folder))
    hiding = [f"{module}{end}" for module in modules for end in (".py", "/__init__.py")]
    clear = (root for root in roots if not any((root / name).exists() for name in hiding))
    return [str(root) for root in sorted(clear, key=lambda root: (len(root.parts), root))]

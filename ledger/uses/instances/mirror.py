"""The copy of the user's code that ty reads. It holds no settings, and nothing but that code."""

import ast
import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from ledger.uses.instances.ty_server import Position
from ledger.uses.sources import Source


class Mirror:
    """ty tells only the types of names, so `f().x` is copied as `(_receiver0 := (f())).x`."""

    def __init__(
        self,
        folder: Path,
        sources: Sequence[Source],
        asked: Iterable[tuple[ast.Attribute, Source]],
    ) -> None:
        self._folder = folder
        self._lines = {source: source.text.encode().splitlines() for source in sources}
        # For each line, the columns at which something is inserted, in order.
        self._inserted: dict[tuple[Source, int], list[tuple[int, bytes]]] = defaultdict(list)
        self._openings: dict[ast.expr, tuple[int, bytes]] = {}
        for node, source in asked:
            if not isinstance(node.value, ast.Name | ast.Attribute) and self.has(node, source):
                self._bind(node.value, source)
        for source in sources:
            for name in source.module.scopes:
                if isinstance(name, ast.alias) and "." in name.name and not name.asname:
                    self._import_package(name, source)
        for insertions in self._inserted.values():
            # The sort is stable, and an outer receiver comes before those within it.
            insertions.sort(key=lambda insertion: insertion[0])
        self._taken: set[Path] = set()
        self._paths = {source: self._write(source, n) for n, source in enumerate(sources)}

    def has(self, node: ast.Attribute, source: Source) -> bool:
        """Before Python 3.12, `ast` may misplace what is inside an f-string."""
        line, column = _end(node)
        text = b"".join(self._lines[source][line - 1 : line])
        return text[:column].endswith(node.attr.encode())

    def position(self, node: ast.expr | ast.ClassDef, source: Source) -> Position:
        """Of the name that stands for this node."""
        if isinstance(node, ast.expr) and node in self._openings:
            insertions = self._inserted[source, node.lineno]
            earlier = insertions[: insertions.index(self._openings[node])]
            column = node.col_offset + sum(len(text) for _, text in earlier) + 1
            return Position(self._paths[source], node.lineno, column)
        if isinstance(node, ast.ClassDef):
            return Position(self._paths[source], node.lineno, node.col_offset)
        line, end = _end(node)
        shift = sum(len(text) for column, text in self._inserted[source, line] if column < end)
        length = len((node.attr if isinstance(node, ast.Attribute) else ast.unparse(node)).encode())
        return Position(self._paths[source], line, max(end + shift - length, 0))

    def roots(self, modules: Sequence[str]) -> list[str]:
        """The folders that the project is imported from, unless one would hide a vendor."""
        folders = {path.parent for path in self._paths.values()}
        top = Path(os.path.commonpath(folders))
        roots = set()
        for folder in {top, top / "src", *folders}:
            outside = (f for f in (folder, *folder.parents) if not (f / "__init__.py").exists())
            roots.add(next(outside))
        hiding = [f"{module}{end}" for module in modules for end in (".py", "/__init__.py")]
        clear = (root for root in roots if not any((root / name).exists() for name in hiding))
        return [str(root) for root in sorted(clear, key=lambda root: (len(root.parts), root))]

    def _bind(self, receiver: ast.expr, source: Source) -> None:
        opening = (receiver.col_offset, b"(_receiver%d := (" % len(self._openings))
        self._openings[receiver] = opening
        self._inserted[source, receiver.lineno].append(opening)
        line, column = _end(receiver)
        self._inserted[source, line].append((column, b"))"))

    def _import_package(self, alias: ast.alias, source: Source) -> None:
        """After `import a.b`, ty knows nothing of `a` if `a.b` is compiled, or is gone."""
        statement = source.module.parents[alias]
        if isinstance(statement, ast.Import):
            line, column = _end(statement)
            again = f"; import {alias.name.partition('.')[0]}"
            self._inserted[source, line].append((column, again.encode()))

    def _write(self, source: Source, number: int) -> Path:
        original = Path(os.path.abspath(source.file))
        path = self._copy_of(original)
        if path.suffix != ".py" or path in self._taken:
            path = path.with_name(f"_script{number}.py")
        self._taken.add(path)
        path.parent.mkdir(parents=True, exist_ok=True)
        # A package is one even where its `__init__.py` is not scanned.
        for package in original.parents:
            if not os.path.exists(package / "__init__.py"):
                break
            self._copy_of(package / "__init__.py").touch()
        lines = []
        for line_number, line in enumerate(self._lines[source], 1):
            for column, text in reversed(self._inserted.get((source, line_number), [])):
                line = line[:column] + text + line[column:]
            lines.append(line)
        # A script's inline metadata may hold settings for ty.
        path.write_bytes(b"\n".join(lines).replace(b"# /// script", b"# --- script"))
        return path

    def _copy_of(self, original: Path) -> Path:
        return self._folder.joinpath(
            *(p.encode(errors="replace").decode() for p in original.parts[1:])
        )


def _end(node: ast.expr | ast.stmt) -> tuple[int, int]:
    return node.end_lineno or node.lineno, node.end_col_offset or 0

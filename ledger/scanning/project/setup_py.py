"""The arguments of `setup()` in setup.py, as far as they are literals. The file is never run."""

import ast
import warnings
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from ledger.scanning.project.declared import Place, Reading

_REMEDY = "declare that in pyproject.toml, or name each dependency with --package"


class _NotLiteral(Exception):
    pass


class _Literals:
    """A name stands for its value only if nothing in the file could have changed that."""

    def __init__(self, tree: ast.Module) -> None:
        changes: Counter[str] = Counter()
        for node in ast.walk(tree):
            match node:
                case ast.Name(name, ast.Store()) | ast.Subscript(ast.Name(name), _, ast.Store()):
                    changes[name] += 1
                case ast.Attribute(ast.Name(name), method) if method not in ("values", "items"):
                    changes[name] += 1
        self._values: dict[str, ast.expr] = {}
        for statement in tree.body:
            match statement:
                case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, value):
                    if value and changes[name] == 1:
                        self._values[name] = self.value(value)

    def value(self, node: ast.expr) -> ast.expr:
        return self._values.get(node.id, node) if isinstance(node, ast.Name) else node

    def text(self, node: ast.expr | None) -> str:
        """Empty if it is anything else."""
        match node and self.value(node):
            case ast.Constant(str(text)):
                return text
        return ""

    def entries(self, node: ast.expr) -> Iterator[tuple[str, ast.expr]]:
        """Those of a dict, or the keywords of a call."""
        match self.value(node):
            case ast.Dict(keys, values):
                for key, value in zip(keys, values, strict=True):
                    if key and not self.text(key):
                        raise _NotLiteral
                    yield from [(self.text(key), value)] if key else self.entries(value)
            case ast.Call(function, [], keywords) if _name_of(function) in ("dict", "setup"):
                for each in keywords:
                    yield from [(each.arg, each.value)] if each.arg else self.entries(each.value)
            case _:
                raise _NotLiteral

    def requirements(self, node: ast.expr) -> Iterator[tuple[str, int]]:
        """Each with its line."""
        match self.value(node):
            case ast.Constant(str(text)) as constant:
                for line in text.splitlines():
                    if requirement := line.partition(" #")[0].strip():
                        yield from [] if requirement[0] == "#" else [(requirement, constant.lineno)]
            case ast.List(parts) | ast.Tuple(parts):
                for part in parts:
                    yield from self.requirements(part)
            case ast.BinOp(left, ast.Add(), right) if not (self.text(left) or self.text(right)):
                yield from self.requirements(left)
                yield from self.requirements(right)
            case ast.Starred(value):
                yield from self.requirements(value)
            case _:
                raise _NotLiteral


def read_setup_py(file: Path, reading: Reading) -> Place | None:
    """Returns where it computes what is always installed, for another file may yet give that."""
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(reading.text_of(file) or "")
    except (SyntaxError, ValueError, RecursionError):
        return Place(file)
    calls = [n for n in ast.walk(tree) if isinstance(n, ast.Call) and _name_of(n.func) == "setup"]
    if len(calls) != 1:
        return Place(file) if calls or not reading.name else None
    literals = _Literals(tree)
    try:
        arguments = dict(literals.entries(calls[0]))
    except (_NotLiteral, RecursionError):
        return Place(file, calls[0].lineno)
    reading.name = reading.name or literals.text(arguments.get("name"))
    python = literals.text(arguments.get("python_requires"))
    reading.requires_python = reading.requires_python or python
    reading.repositories += filter(None, [literals.text(arguments.get("url"))])
    if extras := arguments.get("extras_require"):
        _read_extras(extras, literals, file, reading)
    if not (main := arguments.get("install_requires")):
        return None if reading.name else Place(file, calls[0].lineno)
    try:
        requirements = list(literals.requirements(main))
    except (_NotLiteral, RecursionError):
        return Place(file, main.lineno)
    reading.has_main_list = True
    for text, line in requirements:
        reading.add(text, Place(file, line))
    return None


def report_computed(place: Place, reading: Reading) -> None:
    message = "setup.py is never run, so the requirements that it computes are not read"
    if reading.has_main_list:
        reading.passed_over.append(place.says(f"{message}; requirements files are"))
    else:
        reading.complain(place, f"{message}; {_REMEDY}")


def _read_extras(node: ast.expr, literals: _Literals, file: Path, reading: Reading) -> None:
    try:
        for key, value in literals.entries(node):
            # A key may carry a marker, as in `"fast:python_version<'3.9'"`.
            extra, _, marker = key.partition(":")
            for text, line in literals.requirements(value):
                marked = f"{text}; {marker}" if marker and ";" not in text else text
                reading.add(marked, Place(file, line), extra)
    except (_NotLiteral, RecursionError):
        message = "setup.py is never run, so the extras that it computes are not read"
        reading.passed_over.append(Place(file, node.lineno).says(message))


def _name_of(function: ast.expr) -> str:
    match function:
        case ast.Name(name) | ast.Attribute(_, name):
            return name
    return ""

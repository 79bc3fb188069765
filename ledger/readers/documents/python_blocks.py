"""A document's Python blocks as `>>>` steps, and what each needs from those before it."""

import ast
import re
import warnings
from collections.abc import Sequence
from textwrap import dedent
from typing import TYPE_CHECKING

from msgspec import Struct

if TYPE_CHECKING:
    # Its reader of HTML is slow to import.
    from ledger.readers.documents.document import CodeBlock

_LANGUAGES = {"python", "python3", "py", "py3", "pycon"}
# What markup says of a block whose language is not given.
_NO_LANGUAGE = {"literal-block", "code", "text", "console", "doctest"}
_PROMPT = re.compile(r"(?m)^[ \t]*>>> ")
_IMPORT = re.compile(r"(?m)^(from [\w.]+ )?import \w")
_STEP = re.compile(r"(?m)^[ \t]*>>> .*(?:\n[ \t]*\.\.\.(?: .*)?$)*")


def is_python(block: "CodeBlock") -> bool:
    if block.labels & _LANGUAGES:
        return True
    if _PROMPT.search(block.text):
        return True
    is_unlabelled = block.labels <= _NO_LANGUAGE
    return is_unlabelled and bool(_IMPORT.search(block.text)) and bool(parsed(block.text))


def parsed(source: str) -> ast.Module | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(dedent(source))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def as_steps(text: str) -> str:
    """Plain code gets a prompt before each statement."""
    if _PROMPT.search(text):
        return text
    lines, tree = dedent(text).split("\n"), parsed(text)
    starts = {1}
    for before, statement in zip(tree.body, tree.body[1:], strict=False) if tree else ():
        # A comment goes with the statement below it.
        if statement.lineno > (before.end_lineno or 0):
            starts.add((before.end_lineno or 0) + 1)
    ends = [*sorted(starts)[1:], len(lines) + 1]
    sources = ["\n".join(lines[a - 1 : b - 1]) for a, b in zip(sorted(starts), ends, strict=True)]
    return "\n".join(">>> " + source.strip("\n").replace("\n", "\n... ") for source in sources)


class _Statement(Struct, frozen=True):
    step: str
    binds: frozenset[str]
    uses: frozenset[str]
    is_import: bool


def _statements(text: str) -> list[_Statement]:
    statements = []
    for step in _STEP.findall(as_steps(text)):
        tree = parsed(re.sub(r"(?m)^[ \t]*(>>>|\.\.\.) ?", "", step))
        if tree and tree.body:
            is_import = all(isinstance(node, ast.Import | ast.ImportFrom) for node in tree.body)
            statements.append(_Statement(dedent(step), *names_in(tree), is_import))
    return statements


def names_in(tree: ast.AST) -> tuple[frozenset[str], frozenset[str]]:
    """Those that it binds, and those that it uses."""
    binds, uses = set(), set()
    for node in ast.walk(tree):
        match node:
            case ast.AugAssign(ast.Name(name)) | ast.Name(name, ast.Load() | ast.Del()):
                uses.add(name)
            case ast.Name(name) | ast.FunctionDef(name) | ast.AsyncFunctionDef(name):
                binds.add(name)
            case ast.ClassDef(name):
                binds.add(name)
            case ast.alias(name, alias):
                binds.add(alias or name.split(".")[0])
    return frozenset(binds), frozenset(uses)


class Blocks:
    """The Python blocks of one document, in order."""

    def __init__(self, blocks: Sequence["CodeBlock"]) -> None:
        self._statements = {block: _statements(block.text) for block in blocks if is_python(block)}

    def setup_for(self, block: "CodeBlock") -> str:
        """The earlier steps that made, or may have changed, what it uses and does not define."""
        wanted: set[str] = set()
        for statement in reversed(self._statements[block]):
            wanted = (wanted - statement.binds) | statement.uses
        earlier = [
            statement
            for other, statements in self._statements.items()
            if other.span.start < block.span.start
            for statement in statements
        ]
        # Using a module or a function does not change it, and using an object may.
        objects = {name for each in earlier if not each.is_import for name in each.binds}
        needed = []
        for statement in reversed(earlier):
            if statement.binds & {*wanted, "*"} or statement.uses & wanted & objects:
                needed.append(statement.step)
                wanted = (wanted - statement.binds) | statement.uses
        return "\n".join(reversed(needed))

"""The names, keywords and calls of other packages that some code uses, found without running it."""

import ast
from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec.structs import replace

from ledger.model.values import sha256
from ledger.system.files import MOST_BYTES
from ledger.uses.bindings import Meaning, imported_name
from ledger.uses.cache import cached
from ledger.uses.files import python_files, read_sources
from ledger.uses.implied import implied_uses
from ledger.uses.records import FoundUses, Guard, Use
from ledger.uses.scopes import last_name
from ledger.uses.sources import UNREADABLE, Source, Sources, parse, unread_note
from ledger.uses.strings import string_uses
from ledger.uses.subclasses import Subclasses
from ledger.uses.unfollowed import unfollowed_in


def uses_in_text(text: str, name: str = "<text>", first_line: int = 1) -> FoundUses:
    """Of code that is no file, such as a block that starts at some line of a README."""
    path = Path(name)
    try:
        parsed = parse("\n" * (first_line - 1) + text, path)
    except UNREADABLE as error:
        return FoundUses(unread=[unread_note(path, error)])
    return find_uses(Sources([parsed], []))


def uses_in_files(paths: Sequence[str]) -> FoundUses:
    """The files are cached together, as a flag in one may guard a use in another."""
    contents = [(str(file), _content_of(file)) for file in python_files(paths)]
    key = ("uses", str(Path.cwd()), contents)
    return cached(key, FoundUses, lambda: find_uses(read_sources(paths)))


def _content_of(file: Path) -> str:
    try:
        with file.open("rb") as stream:
            return sha256(stream.read(MOST_BYTES + 1))
    except OSError as error:
        return str(error)


def find_uses(sources: Sources) -> FoundUses:
    found = FoundUses(unread=list(sources.unread))
    subclasses = Subclasses(sources)
    for source in sources.files:
        try:
            uses = [
                *_uses_in(source, subclasses),
                *subclasses.uses_in(source),
                *string_uses(source),
                *implied_uses(source),
            ]
            found.uses += sorted(dict.fromkeys(uses), key=lambda use: use.line)
        except RecursionError:
            found.unread.append(f"{source.file}:1: it is nested too deeply")
    # Only now is it known which functions' results were followed.
    for source in sources.files:
        found.unfollowed += unfollowed_in(source)
    return found


def _uses_in(source: Source, subclasses: Subclasses) -> Iterator[Use]:
    for node in source.module.scopes:
        if isinstance(node, ast.alias):
            yield from _import(node, source)
        elif isinstance(node, ast.expr) and (meaning := source.meaning(node)):
            among_bases = subclasses.is_among_bases(node, source.module)
            for use in _reference(node, meaning, source):
                yield replace(use, among_bases=True) if use.keyword and among_bases else use
    for patch in source.patches:
        yield source.use(patch.node, patch.target)


def _import(alias: ast.alias, source: Source) -> Iterator[Use]:
    statement = source.module.parents[alias]
    dotted = imported_name(alias, statement)
    if not dotted.startswith("."):
        is_module = isinstance(statement, ast.Import) or alias.name == "*"
        yield source.use(alias, Meaning(dotted), "import" if is_module else "from")


def _reference(node: ast.expr, meaning: Meaning, source: Source) -> Iterator[Use]:
    parent = source.module.parents[node]
    if any(origin.site is node for origin in meaning.origins):
        use = source.use(node, Meaning(meaning.dotted), "import")
        skips = last_name(node) == "importorskip"
        yield replace(use, guard=use.guard | Guard.MISSING_MODULE) if skips else use
        return
    # Of `a.b.c` only the whole counts, and what a call returned has no name of its own.
    is_part = isinstance(parent, ast.Attribute) and not isinstance(parent.ctx, ast.Store)
    is_stored = isinstance(getattr(node, "ctx", None), ast.Store)
    if is_part or is_stored or meaning.dotted == meaning.made_by:
        return
    # A plain name was checked where it was bound, and so was what the project keeps or returns.
    is_new = _takes_member(node, source)
    is_called = isinstance(parent, ast.Call) or node in getattr(parent, "decorator_list", ())
    if not is_new and not is_called:
        return
    use = source.use(node, meaning)
    if any(meaning.dotted.startswith(f"{mock}.") for mock in source.replaced):
        use = replace(use, guard=Guard.ALL)
    if is_new:
        yield use
    yield from source.call_uses(node, use)


def _takes_member(node: ast.expr, source: Source) -> bool:
    match node:
        case ast.Attribute(holder) | ast.Call(ast.Name("getattr"), [holder, _]):
            return source.meaning(holder) is not None
    return False

"""Which of a vendor's classes each object in the user's code has. None of their code is run."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

from ledger.model.values import sha256
from ledger.system.files import MOST_BYTES
from ledger.uses.cache import cached
from ledger.uses.files import read_sources
from ledger.uses.find import find_uses
from ledger.uses.instances.following import Followed, follow
from ledger.uses.instances.ty_server import TyFailed
from ledger.uses.records import FoundUses
from ledger.uses.sources import UNREADABLE, Sources, parse, unread_note


def with_uses_through_objects(
    code: FoundUses,
    files: Sequence[Path],
    modules: Sequence[str],
    environments: Sequence[Sequence[str]],
) -> FoundUses:
    """`code`, and what the files use of these modules through objects.

    `files` are all the project's, as an object may be made in one and used in another. Each
    environment is a search path. The newest releases come first, and then the floors.
    """
    hashes = {}
    for file in files:
        with suppress(OSError):
            if file.stat().st_size <= MOST_BYTES:
                hashes[str(file)] = sha256(file.read_bytes())
    if not (hashes and modules and environments):
        return code
    # The releases may change in an environment that is the user's own.
    installed = [(list(folders), _installed_in(folders)) for folders in environments]
    key = ("objects", version("ty"), str(Path.cwd()), hashes, sorted(modules), installed)
    try:
        followed = cached(
            key, Followed, lambda: follow(read_sources(list(hashes)), modules, environments)
        )
    except TyFailed as failure:
        return code.merged(_not_followed(failure))
    return followed.added_to(code)


def with_uses_through_objects_in_text(
    code: FoundUses,
    text: str,
    modules: Sequence[str],
    environments: Sequence[Sequence[str]],
    name: str = "<text>",
    first_line: int = 1,
) -> FoundUses:
    """The same for code that is no file. `code` is what `uses_in_text` found in it."""
    try:
        parsed = parse("\n" * (first_line - 1) + text, Path(name))
    except UNREADABLE:
        return code
    try:
        return follow(Sources([parsed], []), modules, environments).added_to(code)
    except TyFailed as failure:
        return code.merged(_not_followed(failure))


def uses_in_texts(
    texts: Mapping[str, str], modules: Sequence[str], environments: Sequence[Sequence[str]]
) -> FoundUses:
    """All the uses in some texts, which are given by name. One ty follows the objects of all."""
    parsed, unread = [], []
    for name, text in texts.items():
        try:
            parsed.append(parse(text, Path(name)))
        except UNREADABLE as error:
            unread.append(unread_note(Path(name), error))
    sources = Sources(parsed, unread)
    code = find_uses(sources)
    try:
        return follow(sources, modules, environments).added_to(code)
    except (TyFailed, RecursionError) as failure:
        return code.merged(_not_followed(failure))


def _installed_in(folders: Sequence[str]) -> list[str]:
    return sorted(found.name for folder in folders for found in Path(folder).glob("*.dist-info"))


def _not_followed(failure: Exception) -> FoundUses:
    return FoundUses(unread=[f"uses through objects were not read: {failure}"])

"""What the Python blocks of some pages use of a package, read as `scan` reads code."""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from ledger.drafting.pages import Page
from ledger.drafting.programs import programs_of
from ledger.model.values import digest
from ledger.uses.cache import cached
from ledger.uses.records import Use


class Mention(Struct, frozen=True):
    # Without its place, so that it is checked once however often it is repeated.
    use: Use
    page: int
    line: int
    # Whether the block itself calls the class that the name is read from.
    is_made_here: bool
    # As in `Program`.
    is_loose: bool


class Mentions(Struct):
    mentions: list[Mention] = []
    blocks: int = 0
    passed_over: list[str] = []
    # The pages that have such blocks.
    partly_read: set[int] = set()
    # If not, objects could not be followed this time.
    is_whole: bool = True


def mentions_in(pages: Sequence[Page], modules: list[str], search_path: Sequence[str]) -> Mentions:
    key = ("mentions", [digest(page.path, page.text) for page in pages], modules, list(search_path))
    return cached(
        key, Mentions, lambda: _read(pages, modules, search_path), lambda read: read.is_whole
    )


def _read(pages: Sequence[Page], modules: list[str], search_path: Sequence[str]) -> Mentions:
    # It is slow to import, and a warm run does not need it.
    from ledger.uses.instances import uses_in_texts

    read, programs = Mentions(), {}
    for number, page in enumerate(pages):
        passed_over: list[str] = []
        for program in programs_of(page, modules, passed_over):
            read.blocks += 1
            if any(module.partition(".")[0] in program.text for module in modules):
                programs[f"/pages/_block{read.blocks}.py"] = number, program
        if passed_over:
            read.passed_over += passed_over
            read.partly_read.add(number)
    texts = {file: program.text for file, (_, program) in programs.items()}
    found = uses_in_texts(texts, modules, [search_path]).of(modules)
    read.passed_over += ["blocks, or sets of them, whose uses could not be read"] * len(
        found.unread
    )
    read.is_whole = not found.unread
    own = [use for use in found.uses if use.line > programs[use.file][1].borrowed]
    # Calling a subclass, as of a declarative base, may give an object of quite another class.
    calls = [use for use in own if use.arguments and not use.inherited]
    called = {(use.file, use.dotted.rpartition(".")[2]) for use in calls}
    for use in own:
        number, program = programs[use.file]
        is_guess = use.in_string or use.is_implied
        is_of_subclass = use.override is not None or use.defines is not None
        if is_guess or is_of_subclass or (use.arguments and use.line in program.abbreviated):
            continue
        if use.made_by and use.holder != use.made_by:
            # Of `Client().a.b`, only `a` is the class's. ty follows the rest.
            member = use.dotted.removeprefix(f"{use.made_by}.").partition(".")[0]
            use = replace(use, dotted=f"{use.made_by}.{member}", keyword=None, arguments=None)
        line = program.line + use.line - program.borrowed - 1
        is_made_here = (use.file, use.holder.rpartition(".")[2]) in called
        placeless = replace(use, file="", line=0)
        read.mentions.append(Mention(placeless, number, line, is_made_here, program.is_loose))
    read.mentions.sort(key=lambda mention: (mention.page, mention.line))
    return read

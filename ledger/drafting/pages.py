"""The pages that say how to use a release today: its README, and the docs in its sdist."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from ledger.drafting.interface import Subject
from ledger.model.errors import CannotCheck, NoSdist
from ledger.model.reports.draft import Origin
from ledger.probes.documents import MOST_BYTES, description
from ledger.readers.documents.code_blocks import Block, code_blocks
from ledger.readers.documents.rendering import markup_of
from ledger.system.files import files_under, sha256_of
from ledger.system.text import NotText, decode
from ledger.uses.cache import cached

# The path of a README that is known only from the release's metadata.
DESCRIPTION = "README"
_MOST_BYTES_IN_ALL = 64 * 1024 * 1024
_MOST_PAGES = 20_000
_PAGE = re.compile(r"(?i)readme(\.(md|mdx|markdown|rst|txt))?|(docs?|documentation)/.*\.(mdx?|rst)")
# Words of a path that tell of the past, of the future, of one version among several, or of
# code that the reader has yet to write.
_OF_ANOTHER_TIME = re.compile(
    r"(?i)(?<![a-z])(change_?logs?|changes|history|news|releases?|release_?notes|whats_?new|blog"
    r"|migrat\w+|upgrad\w+|porting|deprecat\w+|legacy|old|archived?|versioned"
    r"|contribut\w+|plans?|planning|designs?|proposals?|rfcs?|adrs?|specs?|roadmap|todo|drafts?"
    r"|ideas|(?<=/)templates?(?=/)|v\d+|\d+\.[\dx]+)(?![a-z])"
)


class Page(Struct, frozen=True):
    # From the top of the sdist or the folder.
    path: str
    origin: Origin
    text: str
    # In every language.
    blocks: list[Block]

    @property
    def location(self) -> str:
        """As a claim names it."""
        return "package" if self.path == DESCRIPTION else f"sdist:{self.path}"


class Pages(Struct, frozen=True):
    # The README first.
    pages: list[Page] = []
    # As in `Drafted`.
    passed_over: list[str] = []
    # The starts of the locations of pages that may say anything, as they could not be read.
    unread: list[str] = []
    # Then there are no docs to miss.
    lacks_sdist: bool = False


def pages_of(subject: Subject) -> Pages:
    """Read once in a run, however many sources ask."""
    return subject.context.once(("pages", subject.context.setup), lambda: _of_release(subject))


def _of_release(subject: Subject) -> Pages:
    try:
        found = read_pages(subject.context.source_archive())
    # An encrypted zip file raises RuntimeError.
    except (CannotCheck, OSError, RuntimeError) as error:
        why = "sdists that are missing or cannot be read, with any docs in them"
        found = Pages([], [why], unread=["sdist:"], lacks_sdist=isinstance(error, NoSdist))
    if not any(page.origin is Origin.README for page in found.pages):
        text, declared = readme_in_metadata(subject)
        if text.strip():
            found.pages.insert(0, _page(DESCRIPTION, text, declared))
        else:
            found.passed_over.append("READMEs that are missing")
    return found


def readme_in_metadata(subject: Subject) -> tuple[str, str]:
    """Its text, and its declared content type."""
    from email.parser import HeaderParser

    metadata = re.sub(r"\r\n?", "\n", subject.context.metadata())
    return description(HeaderParser().parsestr(metadata))


def read_pages(place: Path) -> Pages:
    """Of a project's folder, or of an sdist. Raises Broken if the archive is damaged."""
    if place.is_dir():
        return _read(_in_folder(place))
    return cached(("pages", sha256_of(place)), Pages, lambda: _read(_in_archive(place)))


def _in_folder(folder: Path) -> Iterator[tuple[str, bytes]]:
    tops = [top for top in folder.iterdir() if top.is_file() or _PAGE.fullmatch(f"{top.name}/.md")]
    for file in files_under(map(str, tops), lambda inner: _is_generated(inner.name)):
        if _PAGE.fullmatch(path := file.relative_to(folder).as_posix()):
            with suppress(FileNotFoundError), file.open("rb") as stream:
                yield path, stream.read(MOST_BYTES + 1)


def _in_archive(archive: Path) -> Iterator[tuple[str, bytes]]:
    from ledger.system.archives import members, reading

    def path_of(name: str) -> str:
        return posixpath.normpath(name).partition("/")[2]

    def is_wanted(name: str) -> bool:
        path = path_of(name)
        return bool(_PAGE.fullmatch(path)) and not any(map(_is_generated, path.split("/")[:-1]))

    with reading("the sdist"):
        for name, stream in members(archive, "the sdist", is_wanted):
            if stream:
                yield path_of(name), stream.read(MOST_BYTES + 1)


def _is_generated(folder: str) -> bool:
    return folder.startswith((".", "_")) or folder == "node_modules"


def _read(files: Iterable[tuple[str, bytes]]) -> Pages:
    found, size = Pages(), 0
    for number, (path, data) in enumerate(files, 1):
        size += len(data)
        if size > _MOST_BYTES_IN_ALL or number > _MOST_PAGES:
            found.passed_over.append("sets of docs that are too large to be read to the end")
            found.unread.append("sdist:")
            break
        if _OF_ANOTHER_TIME.search(path):
            found.passed_over.append("pages of changes, plans or other versions")
        elif not path.isprintable():
            found.passed_over.append("pages whose names are not text")
        elif len(data) > MOST_BYTES:
            found.passed_over.append(f"pages of over {MOST_BYTES >> 20} MB")
            found.unread.append(f"sdist:{path}")
        else:
            try:
                found.pages.append(_page(path, decode(data), path))
            except NotText:
                found.passed_over.append("pages that are not text")
                found.unread.append(f"sdist:{path}")
    found.pages.sort(key=lambda page: (page.origin is not Origin.README, page.path))
    return found


def _page(path: str, text: str, declared: str) -> Page:
    origin = Origin.DOCS if "/" in path else Origin.README
    return Page(path, origin, text, code_blocks(text, markup_of(text, declared) != "markdown"))

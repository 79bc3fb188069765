"""The document at a LOCATION, for `readme` and for the check of a quote."""

import re
from typing import TYPE_CHECKING

from ledger.ecosystems import language_of
from ledger.model.errors import Broken
from ledger.probes.context import ProbeContext
from ledger.probes.locations import headers, open_location
from ledger.system.text import NotText, decode, encoding_of

if TYPE_CHECKING:
    from email.message import Message

    from ledger.readers.documents.document import Document

MOST_BYTES = 2 * 1024 * 1024


def source(location: str, context: ProbeContext) -> tuple[str, str]:
    """The document's text as written, and what it declares about its markup."""
    if location == "package":
        readme = language_of(context.claim.package).readme(context.builds)
        return readme or description(headers(context))
    return read_file(location, context)[0], location


def description(metadata: "Message") -> tuple[str, str]:
    """A release's long description, and its content type."""
    # Old metadata holds the description in a header, indented.
    folded = re.sub(r"\n {7}[ |]", "\n", str(metadata.get("Description", "")))
    text = str(metadata.get_payload()).strip("\n") or folded
    return "" if text.strip() == "UNKNOWN" else text, metadata.get("Description-Content-Type", "")


def read_file(location: str, context: ProbeContext) -> tuple[str, str]:
    """A file's text, and its encoding."""
    with open_location(context, location) as stream:
        data = stream.read(MOST_BYTES + 1)
        if len(data) > MOST_BYTES:
            raise Broken(f"{location} is larger than {MOST_BYTES >> 20} MB")
    try:
        encoding = encoding_of(data)
        text = decode(data, encoding)
    except NotText as error:
        raise Broken(f"{location} {error}") from None
    if "\0" in text:
        raise Broken(f"{location} is not a text file")
    return text, encoding


def render(text: str, declared: str, context: ProbeContext) -> "Document":
    from ledger.readers.documents.document import Document
    from ledger.readers.documents.rendering import markup_of

    def parse() -> Document:
        try:
            return Document(text, markup_of(text, declared))
        except RecursionError:
            raise Broken("the document is nested too deeply to be read") from None

    return context.once(("document", text, declared), parse)

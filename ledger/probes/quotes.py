"""Whether the words that a claim quotes still stand where it says."""

import re

from ledger.model.claim import Claim, Probe
from ledger.model.replies import Absent, DocstringFound
from ledger.model.requests import DocstringQuestion
from ledger.model.values import plain_words
from ledger.probes.context import ProbeContext

# A place inside a word or a number.
_JOINED = re.compile(r"(?<=\w)\w|(?<=\d)\.\d|(?<=\d\.)\d")


def quote_probe(claim: Claim) -> Probe | None:
    """The probe that reads the place where the claim's quote should stand."""
    source = claim.source
    if "quote" not in source:
        return None
    if "docstring" in source:
        return Probe("docstring", source["docstring"], {})
    if "readme" in source:
        return Probe("readme", source["readme"], {})
    return None


def is_quoted(context: ProbeContext) -> bool | None:
    """None when there is no quote to check, or its place cannot be read."""
    if not (probe := quote_probe(context.claim)):
        return None
    try:
        texts = _texts(probe, context)
    except Exception:  # Whatever it was, a quote never alters or costs the verdict.
        return None
    quote = plain_words(context.claim.source["quote"])
    if texts is None:
        return None
    if any(probe.options.get("documented") for probe in context.claim.probes):
        return any(_stands_whole(quote, plain_words(text)) for text in texts)
    return any(quote in plain_words(text) for text in texts)


def _stands_whole(quote: str, text: str) -> bool:
    """A correction may only lengthen a name or a number: `path` to `file_path`, 1 to 1.5."""
    start = text.find(quote)
    while start >= 0:
        end = start + len(quote)
        if not (_JOINED.match(text, start) or _JOINED.match(text, end)):
            return True
        start = text.find(quote, start + 1)
    return False


def _texts(probe: Probe, context: ProbeContext) -> list[str] | None:
    if "readme" in context.claim.source:
        from ledger.probes import documents

        # People copy from the page or from its source, and both are the vendor's words.
        text, declared = documents.source(probe.target, context)
        return [text, documents.render(text, declared, context).text]
    reply = context.inspect(DocstringQuestion(probe.target))
    if isinstance(reply, DocstringFound):
        return [reply.text]
    return [] if isinstance(reply, Absent) else None

"""Whether the words that a claim quotes still stand where it says."""

from ledger.judge.matchers import plain_words
from ledger.model.claim import Claim, Probe
from ledger.probes import docstring, readme
from ledger.subjects.subject import Subject


def quote_probe(claim: Claim) -> Probe | None:
    source = claim.source
    kinds = [kind for kind in ("docstring", "readme") if kind in source and "quote" in source]
    return Probe(kinds[0], source[kinds[0]], {}) if kinds else None


def is_quoted(subject: Subject) -> bool | None:
    """None when there is no quote to check, or its place cannot be read."""
    if not (probe := quote_probe(subject.claim)):
        return None
    try:
        texts = _texts(probe, subject)
    except Exception:  # Whatever it was, a quote never alters or costs the verdict.
        return None
    quote = plain_words(subject.claim.source["quote"])
    return None if texts is None else any(quote in plain_words(text) for text in texts)


def _texts(probe: Probe, subject: Subject) -> list[str] | None:
    if probe.kind == "readme":
        # People copy from the page or from its source, and both are the vendor's words.
        text, declared = readme.source(probe.target, subject)
        return [text, readme.render(text, declared, subject).text]
    reply = subject.inspect(docstring.question(probe))
    if reply["status"] == "found":
        return [reply["text"]]
    return [] if reply["status"] == "absent" else None

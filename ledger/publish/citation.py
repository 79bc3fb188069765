"""A citation as Markdown, as plain text and as JSON."""

import html
import re
from collections.abc import Sequence
from dataclasses import asdict, replace
from itertools import takewhile

from ledger.model.reports.cite import Citation, CiteReport, ShortForm
from ledger.model.setup import is_npm
from ledger.model.values import Json, clip, fold
from ledger.publish.rounding import rounded
from ledger.publish.terminal.layout import inert

# The most that a GitHub comment holds.
MOST_CHARACTERS = 65_536
MEANINGS = {
    "PASS": "holds",
    "FAIL": "does not hold",
    "PARTIAL": "holds in part",
    "INCONCLUSIVE": "could not be decided",
}
_MARKER = re.compile(r"<!-- vendor-ledger claim=(\S+) entry=[0-9a-f]{64} -->")


def cited_claims(comment: str) -> set[str]:
    """Only the markers at the very start count: quoted text could hold one anywhere else."""
    markers = takewhile(bool, map(_MARKER.match, comment.splitlines()))
    return {marker[1] for marker in markers if marker}


def prose(text: str) -> str:
    """Text that Markdown shows as it is, and in which GitHub finds no mention or reference."""
    escaped = re.sub(r"[\\`*_\[\]|~$]", r"\\\g<0>", fold(inert(text)))
    escaped = escaped.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    return re.sub(r"[@#]|\bGH-|:(?=//)|\bwww", "\\g<0>\u2060", escaped)


def fenced(text: str, language: str = "text") -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{inert(text).rstrip()}\n{fence}"


def headline(citation: Citation) -> str:
    entry = citation.entry
    at = f" at {citation.subject}" if citation.subject else ""
    return f"This claim {MEANINGS[entry.verdict]}{at} ({entry.recorded_at[:10]})."


def cite_json(report: CiteReport) -> Json:
    each = [citation_json(citation) for citation in report.citations]
    return (each[0] if len(each) == 1 else {"citations": each}) | {
        "markdown": citation_markdown(*report.citations),
        "posted": report.posted,
        "comment": report.comment_address,
    }


def cite_text(report: CiteReport, form: str) -> str:
    if report.posted == "unchanged":
        return inert(f"The comment was left unchanged: {report.comment_address}")
    if report.posted:
        return inert(f"The comment was {report.posted}: {report.comment_address}")
    if form == "text" and not report.target:
        return citation_text(*report.citations)
    return citation_markdown(*report.citations).rstrip()


def citation_json(citation: Citation) -> Json:
    entry, claim = citation.entry, citation.claim
    return {
        "entry": entry.id,
        "claim": claim.id,
        "says": claim.says,
        "verdict": entry.verdict,
        "basis": entry.basis,
        "version": entry.version,
        "quoted": entry.quoted,
        "recorded_at": entry.recorded_at,
        "source": claim.source,
        "conditions": claim.conditions,
        "reason": citation.reason,
        "observed": citation.observed,
        "facts": citation.facts,
        "warnings": citation.warnings,
        "permalink": citation.permalink,
        "reproduction": citation.reproduction,
        "short_form": citation.short_form and asdict(citation.short_form),
    }


def citation_text(*citations: Citation) -> str:
    blocks: list[str] = []
    for citation, short in zip(citations, _without_repeats(citations), strict=True):
        blocks.append(_plain_facts(citation))
        if short:
            blocks += ["To see it:", short.install, *short.programs, short.advice]
    for citation in citations:
        which = f" {citation.claim.id}" if len(citations) > 1 else ""
        blocks += [f"To reproduce{which} exactly:", citation.reproduction]
    return inert("\n\n".join(filter(None, blocks)))


def _plain_facts(citation: Citation) -> str:
    entry, claim = citation.entry, citation.claim
    lines = [f"{entry.verdict}: {claim.says}", headline(citation), *citation.warnings, ""]
    labelled = {
        "Quote": claim.source.get("quote"),
        "Source": claim.source.get("url"),
        "Observed": rounded(citation.reason, claim),
        **citation.facts,
        "Permalink": citation.permalink,
        "Entry": entry.id,
    }
    lines += [f"{label}: {fold(text)}" for label, text in labelled.items() if text]
    return "\n".join(lines)


def _without_repeats(citations: Sequence[Citation]) -> list[ShortForm | None]:
    """Each one's short form, with no install line where the last one given still holds."""
    forms, installed = [], ""
    for citation in citations:
        short = citation.short_form
        if short and short.install == installed:
            short = replace(short, install="")
        elif short:
            installed = short.install
        forms.append(short)
    return forms


def fits_a_comment(text: str) -> bool:
    return len(text.encode("utf-16-le")) // 2 <= MOST_CHARACTERS


def citation_markdown(*citations: Citation) -> str:
    """Parts are left out, the least needed first, until it fits in a comment."""
    brief = [replace(each, observed="") for each in citations]
    unpinned = [replace(each, reproduction="") for each in brief]
    bare = [replace(each, short_form=None) for each in unpinned]
    for form in (citations, brief, unpinned, bare):
        if fits_a_comment(text := _markdown(form)):
            break
    return text


def _markdown(citations: Sequence[Citation]) -> str:
    markers = [f"<!-- vendor-ledger claim={c.claim.id} entry={c.entry.id} -->" for c in citations]
    blocks = ["\n".join(markers)]
    shared = set(citations[0].facts.items())
    for citation in citations:
        shared &= citation.facts.items()
    for citation, short in zip(citations, _without_repeats(citations), strict=True):
        blocks += _finding(citation)
        if short:
            blocks += ["To see it:", short.install and fenced(short.install, "sh")]
            blocks += [fenced(program, short.language) for program in short.programs]
            blocks.append(prose(short.advice))
        blocks.append(_listed([fact for fact in citation.facts.items() if fact not in shared]))
        blocks.append("---" if len(citations) > 1 else "")
    blocks.append(_listed([fact for fact in citations[0].facts.items() if fact in shared]))
    for citation in citations:
        blocks += _details(citation, is_named=len(citations) > 1)
    return "\n\n".join(filter(None, blocks)) + "\n"


def _finding(citation: Citation) -> list[str]:
    entry, source = citation.entry, citation.claim.source
    blocks = [f"> **Warning:** {prose(clip(warning, 500))}" for warning in citation.warnings]
    blocks.append(
        f"**{entry.verdict}:** {prose(clip(citation.claim.says, 1000))} {prose(headline(citation))}"
    )
    if "quote" in source:
        who = {"vendor": "The vendor's words", "third-party": "A third party's words"}
        words = who.get(source.get("by", ""), "The words")
        blocks.append(f"{words}{_link(' (', 'source', source.get('url'), ')')}:")
        blocks.append(f"> “{prose(clip(source['quote'], 2000))}”")
    elif origin := _link("The claim comes from ", "this source", source.get("url"), "."):
        blocks.append(origin)
    return [*blocks, "Observed:", fenced(clip(rounded(citation.reason, citation.claim), 4000))]


def _listed(facts: Sequence[tuple[str, str]]) -> str:
    return "\n".join(f"- {label}: {prose(clip(text, 500))}" for label, text in facts)


def _details(citation: Citation, is_named: bool) -> list[str]:
    name = f"{html.escape(citation.claim.id)}: " if is_named else ""
    blocks = []
    if citation.observed:
        blocks.append(_folded(f"{name}What was seen in full", fenced(citation.observed)))
    if citation.reproduction:
        tools = "npm and Node" if is_npm(citation.claim.package) else "pip and Python"
        summary = f"{name}Reproduce it exactly, with {tools}"
        blocks.append(_folded(summary, fenced(citation.reproduction, "sh")))
    else:
        blocks.append(
            "The exact steps are too long for a comment; `ledger cite --format text` has them."
        )
    link = _link(" · ", "history and evidence", citation.permalink, "")
    return [*blocks, f"Entry `{citation.entry.short_id}`{link}"]


def _folded(summary: str, block: str) -> str:
    return f"<details>\n<summary>{summary}</summary>\n\n{block}\n\n</details>"


def _link(before: str, label: str, url: str | None, after: str) -> str:
    from urllib.parse import quote

    if not url or not re.match("https?://", url) or len(url) > 2000:
        return ""
    return f"{before}[{label}]({quote(url, safe=':/?#&=%+,;')}){after}"

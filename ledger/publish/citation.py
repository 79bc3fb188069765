"""A citation as Markdown, as plain text and as JSON."""

import re
from dataclasses import replace

from ledger.model.reports.cite import Citation, CiteReport
from ledger.model.values import Json, clip, fold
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


def cited_claim(comment: str) -> str | None:
    """Only a marker at the very start counts: quoted text could hold one anywhere else."""
    found = _MARKER.match(comment or "")
    return found[1] if found else None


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
    return citation_json(report.citation) | {
        "markdown": citation_markdown(report.citation),
        "posted": report.posted,
        "comment": report.comment_address,
    }


def cite_text(report: CiteReport, form: str) -> str:
    if report.posted == "unchanged":
        return inert(f"The comment was left unchanged: {report.comment_address}")
    if report.posted:
        return inert(f"The comment was {report.posted}: {report.comment_address}")
    if form == "text" and not report.target:
        return citation_text(report.citation)
    return citation_markdown(report.citation).rstrip()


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
    }


def citation_text(citation: Citation) -> str:
    entry, claim = citation.entry, citation.claim
    lines = [f"{entry.verdict}: {claim.says}", headline(citation), *citation.warnings, ""]
    labelled = {
        "Quote": claim.source.get("quote"),
        "Source": claim.source.get("url"),
        "Observed": citation.reason,
        **citation.facts,
        "Permalink": citation.permalink,
        "Entry": entry.id,
    }
    lines += [f"{label}: {fold(text)}" for label, text in labelled.items() if text]
    return inert("\n".join([*lines, "", "To reproduce:", "", citation.reproduction]))


def citation_markdown(citation: Citation) -> str:
    """Parts are left out, the least needed first, until it fits in a comment."""
    shorter = replace(citation, observed="")
    for form in (citation, shorter, replace(shorter, reproduction="")):
        text = _markdown(form)
        if len(text.encode("utf-16-le")) // 2 <= MOST_CHARACTERS:
            break
    return text


def _markdown(citation: Citation) -> str:
    entry, source = citation.entry, citation.claim.source
    blocks = [f"<!-- vendor-ledger claim={citation.claim.id} entry={entry.id} -->"]
    blocks += [f"> **Warning:** {prose(clip(warning, 500))}" for warning in citation.warnings]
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
    blocks += ["Observed:", fenced(clip(citation.reason, 4000))]
    if citation.observed:
        blocks.append(_folded("What was seen in full", fenced(citation.observed)))
    blocks.append(
        "\n".join(f"- {label}: {prose(clip(text, 500))}" for label, text in citation.facts.items())
    )
    if citation.reproduction:
        blocks.append(
            _folded("Reproduce it with pip and Python", fenced(citation.reproduction, "sh"))
        )
    else:
        blocks.append(
            "The reproduction is too long for a comment; `ledger cite --format text` has it."
        )
    blocks.append(
        f"Entry `{entry.short_id}`" + _link(" · ", "history and evidence", citation.permalink, "")
    )
    return "\n\n".join(blocks) + "\n"


def _folded(summary: str, block: str) -> str:
    return f"<details>\n<summary>{summary}</summary>\n\n{block}\n\n</details>"


def _link(before: str, label: str, url: str | None, after: str) -> str:
    from urllib.parse import quote

    if not url or not re.match("https?://", url) or len(url) > 2000:
        return ""
    return f"{before}[{label}]({quote(url, safe=':/?#&=%+,;')}){after}"

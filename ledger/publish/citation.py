"""A citation as Markdown, as plain text and as JSON."""

import html
import re
from collections.abc import Iterator, Sequence
from itertools import groupby, takewhile

from msgspec.structs import asdict, replace

from ledger.ecosystems import ecosystem_of
from ledger.model.claim import Claim, Probe
from ledger.model.outcome import Basis
from ledger.model.reports.cite import Citation, CiteReport, ShortForm
from ledger.model.values import Json, clip, fold
from ledger.publish.markdown import fenced, fits_a_comment, prose, prose_with_code
from ledger.publish.terminal.layout import inert
from ledger.publish.titles import MEANINGS

# The first alternative passes over quoted text.
_NUMBER = re.compile(r'"[^"]*"|(?<![\w.])(\d+\.\d+|\d+)(?!\w|\.\d)')
_LONG = 7
_DIGITS = 4
# A longer program is folded.
_MOST_LINES_SHOWN = 12
_MARKER = re.compile(r"<!-- vendor-ledger claim=(\S+) entry=[0-9a-f]{64} -->")


def rounded(reason: str, claim: Claim) -> str:
    """Unless the digits are the point, or rounding would change how two figures compare."""
    if not all(map(_is_about_size, claim.probes)):
        return reason
    exact = [number for number in _NUMBER.findall(reason) if number]
    if _ranks(exact) != _ranks([_shorter(number) for number in exact]):
        return reason
    return _NUMBER.sub(lambda found: _shorter(found[1]) if found[1] else found[0], reason)


def _is_about_size(probe: Probe) -> bool:
    if probe.sides or probe.is_timed:
        return True
    return any(key in probe.options for key in ("at_least", "at_most", "figure"))


def _ranks(numbers: list[str]) -> list[int]:
    ordered = sorted(map(float, numbers))
    return [ordered.index(float(number)) for number in numbers]


def _shorter(number: str) -> str:
    whole, _, fraction = number.partition(".")
    if len(fraction) < _LONG:
        return number
    zeros = len(fraction) - len(fraction.lstrip("0"))
    places = _DIGITS + zeros if whole == "0" else max(1, _DIGITS - len(whole))
    return f"{float(number):.{places}f}"


def cited_claims(comment: str) -> set[str]:
    """Only the markers at the very start count: quoted text could hold one anywhere else."""
    markers = takewhile(bool, map(_MARKER.match, comment.splitlines()))
    return {marker[1] for marker in markers if marker}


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
        "title": citation.title,
        "range": citation.range,
        "raised": citation.error,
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
    for group, short in _by_short_form(citations):
        blocks += map(_plain_facts, group)
        if short:
            blocks += ["To see it:", short.install, *short.programs, short.advice]
    for group in _by_reproduction(citations):
        which = f" {_named(group)}" if len(citations) > 1 else ""
        blocks += [f"To reproduce{which} exactly:", group[0].reproduction]
    return inert("\n\n".join(filter(None, blocks)))


def _plain_facts(citation: Citation) -> str:
    entry, claim = citation.entry, citation.claim
    lines = [*filter(None, (citation.title, citation.range)), *citation.warnings, ""]
    labelled = {
        entry.verdict.value: f"{claim.says} {headline(citation)}",
        "Quote": claim.source.get("quote"),
        "Source": claim.source.get("url"),
        "Observed": rounded(citation.reason, claim),
        "Error": citation.error,
        **citation.facts,
        "Permalink": citation.permalink,
        "Entry": entry.id,
    }
    lines += [f"{label}: {fold(text)}" for label, text in labelled.items() if text]
    return "\n".join(lines)


def _by_short_form(
    citations: Sequence[Citation],
) -> Iterator[tuple[list[Citation], ShortForm | None]]:
    """Neighbours that the same lines show. An install line that still holds is left out."""
    installed = ""
    for short, group in groupby(citations, key=lambda citation: citation.short_form):
        if not short:
            yield from (([citation], None) for citation in group)
        elif short.install == installed:
            yield list(group), replace(short, install="")
        else:
            installed = short.install
            yield list(group), short


def _by_reproduction(citations: Sequence[Citation]) -> list[list[Citation]]:
    groups: dict[str, list[Citation]] = {}
    for citation in citations:
        groups.setdefault(citation.reproduction, []).append(citation)
    return list(groups.values())


def _named(group: Sequence[Citation]) -> str:
    first = group[0].claim.id
    return f"{first} and {len(group) - 1} more" if len(group) > 1 else first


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
    for group, short in _by_short_form(citations):
        for citation in group:
            blocks += _finding(citation)
            # What follows one citation's lines is what they show; several each have their own.
            if len(group) > 1 or not short:
                blocks += _seen(citation)
        if short:
            blocks += [short.install and fenced(short.install, "sh"), *_programs(short)]
            blocks += _seen(group[0]) if len(group) == 1 else []
        blocks.append("---" if len(citations) > 1 else "")
    for group in _by_reproduction(citations):
        blocks += _details(group, is_named=len(citations) > 1)
    return "\n\n".join(filter(None, [*blocks, _entries(citations)])) + "\n"


def _programs(short: ShortForm) -> list[str]:
    blocks = [*(fenced(program, short.language) for program in short.programs), prose(short.advice)]
    lines = sum(len(program.splitlines()) for program in short.programs)
    if lines <= _MOST_LINES_SHOWN:
        return blocks
    return [_folded(f"To see it: {lines} lines", *blocks)]


def _seen(citation: Citation) -> list[str]:
    if citation.error:
        return [fenced(citation.error)]
    return ["Observed:", _reason(citation)]


def _reason(citation: Citation) -> str:
    return fenced(clip(rounded(citation.reason, citation.claim), 4000))


def _folded(summary: str, *blocks: str) -> str:
    body = "\n\n".join(filter(None, blocks))
    return f"<details>\n<summary>{summary}</summary>\n\n{body}\n\n</details>"


def _finding(citation: Citation) -> list[str]:
    source = citation.claim.source
    blocks = [f"### {prose_with_code(citation.title)}"]
    blocks += [f"> **Warning:** {prose(clip(warning, 500))}" for warning in citation.warnings]
    blocks.append(prose(clip(citation.range, 2000)))
    if "quote" in source:
        who = {"vendor": "The vendor's words", "third-party": "A third party's words"}
        words = who.get(source.get("by", ""), "The words")
        blocks.append(f"{words}{_link(' (', 'source', source.get('url'), ')')}:")
        blocks.append(f"> “{prose(clip(source['quote'], 2000))}”")
    elif origin := _link("The claim comes from ", "this source", source.get("url"), "."):
        blocks.append(origin)
    # A figure means nothing without them.
    is_timed = any(probe.is_timed for probe in citation.claim.probes)
    if citation.claim.conditions and (is_timed or citation.entry.basis == Basis.RECOMPUTED):
        blocks.append(f"Conditions: {prose(clip(citation.facts['Conditions'], 500))}")
    return blocks


def _evidence(citation: Citation) -> list[str]:
    says = f"{prose(clip(citation.claim.says, 1000))} {prose(headline(citation))}"
    return [
        f"**{citation.entry.verdict}:** {says}",
        _reason(citation) if citation.error else "",
        _listed(list(citation.facts.items())),
        citation.observed and f"What was seen in full:\n\n{fenced(citation.observed)}",
    ]


def _listed(facts: Sequence[tuple[str, str]]) -> str:
    return "\n".join(f"- {label}: {prose(clip(text, 500))}" for label, text in facts)


def _details(group: Sequence[Citation], is_named: bool) -> list[str]:
    """Of citations that have one reproduction."""

    def folded(about: Sequence[Citation], summary: str, *blocks: str) -> str:
        name = f"{html.escape(_named(about))}: " if is_named else ""
        return _folded(name + summary, *blocks)

    blocks = [folded([each], "What was checked", *_evidence(each)) for each in group]
    if steps := group[0].reproduction:
        tools = ecosystem_of(group[0].claim.package).tools
        blocks.append(folded(group, f"Reproduce it exactly, with {tools}", fenced(steps, "sh")))
    else:
        blocks.append(
            "The exact steps are too long for a comment; `ledger cite --format text` has them."
        )
    return blocks


def _entries(citations: Sequence[Citation]) -> str:
    entries = [
        f"`{citation.entry.short_id}`{_link(' · ', 'history and evidence', citation.permalink, '')}"
        for citation in citations
    ]
    return f"{'Entries' if len(entries) > 1 else 'Entry'} {', '.join(entries)}"


def _link(before: str, label: str, url: str | None, after: str) -> str:
    from urllib.parse import quote

    if not url or not re.match("https?://", url) or len(url) > 2000:
        return ""
    return f"{before}[{label}]({quote(url, safe=':/?#&=%+,;')}){after}"

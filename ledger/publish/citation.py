"""Evidence that is ready to paste into a vendor's issue."""

import re
from dataclasses import dataclass, replace

from ledger.claims.site_settings import SiteSettings, entry_path
from ledger.history.reading import History
from ledger.history.standing import FLAGS, Standing
from ledger.history.sweeps import recorded_sweep
from ledger.model.claim import Claim
from ledger.model.entry import Entry
from ledger.model.values import Record, clip, fold, in_full
from ledger.publish.terminal import conditions_text, inert

# The most that a GitHub comment holds.
MOST_CHARACTERS = 65_536
BASES = {
    "MEASURED": "run, or read from the live system",
    "RECOMPUTED": "derived from raw results that were not produced here",
    "DOCUMENTED": "the words were looked for; that does not make them true",
}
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


@dataclass(frozen=True)
class Citation:
    entry: Entry
    claim: Claim
    reason: str
    observed: str
    # Label and text of each further fact.
    facts: dict[str, str]
    warnings: list[str]
    permalink: str | None
    reproduction: str

    @property
    def subject(self) -> str:
        return subject_of(self.entry, self.claim)

    @property
    def headline(self) -> str:
        at = f" at {self.subject}" if self.subject else ""
        return (
            f"This claim {MEANINGS[str(self.entry.verdict)]}{at} ({self.entry.recorded_at[:10]})."
        )

    def to_json(self) -> Record:
        entry, claim = self.entry, self.claim
        return {
            "entry": entry.id,
            "claim": claim.id,
            "says": claim.says,
            **{
                key: entry.get(key)
                for key in ("verdict", "basis", "version", "quoted", "recorded_at")
            },
            "source": claim.source,
            "conditions": claim.conditions,
            "reason": self.reason,
            "observed": self.observed,
            "facts": self.facts,
            "warnings": self.warnings,
            "permalink": self.permalink,
            "reproduction": self.reproduction,
        }

    def to_text(self) -> str:
        source = self.claim.source
        lines = [f"{self.entry.verdict}: {self.claim.says}", self.headline, *self.warnings, ""]
        labelled = {
            "Quote": source.get("quote"),
            "Source": source.get("url"),
            "Observed": self.reason,
        }
        labelled |= {**self.facts, "Permalink": self.permalink, "Entry": self.entry.id}
        lines += [f"{label}: {fold(text)}" for label, text in labelled.items() if text]
        return inert("\n".join([*lines, "", "To reproduce:", "", self.reproduction]))

    def to_markdown(self) -> str:
        """Parts are left out, the least needed first, until it fits in a comment."""
        shorter = replace(self, observed="")
        for form in (self, shorter, replace(shorter, reproduction="")):
            if len((text := form._markdown()).encode("utf-16-le")) // 2 <= MOST_CHARACTERS:
                break
        return text

    def _markdown(self) -> str:
        entry, source = self.entry, self.claim.source
        blocks = [f"<!-- vendor-ledger claim={self.claim.id} entry={entry.id} -->"]
        blocks += [f"> **Warning:** {prose(clip(warning, 500))}" for warning in self.warnings]
        blocks.append(
            f"**{entry.verdict}:** {prose(clip(self.claim.says, 1000))} {prose(self.headline)}"
        )
        if "quote" in source:
            who = {"vendor": "The vendor's words", "third-party": "A third party's words"}
            words = who.get(source.get("by", ""), "The words")
            blocks.append(f"{words}{_link(' (', 'source', source.get('url'), ')')}:")
            blocks.append(f"> “{prose(clip(source['quote'], 2000))}”")
        elif origin := _link("The claim comes from ", "this source", source.get("url"), "."):
            blocks.append(origin)
        blocks += ["Observed:", fenced(clip(self.reason, 4000))]
        if self.observed:
            blocks.append(_folded("What was seen in full", fenced(self.observed)))
        blocks.append(
            "\n".join(f"- {label}: {prose(clip(text, 500))}" for label, text in self.facts.items())
        )
        if self.reproduction:
            blocks.append(
                _folded("Reproduce it with pip and Python", fenced(self.reproduction, "sh"))
            )
        else:
            blocks.append(
                "The reproduction is too long for a comment; `ledger cite --format text` has it."
            )
        blocks.append(
            f"Entry `{entry.short_id}`" + _link(" · ", "history and evidence", self.permalink, "")
        )
        return "\n\n".join(blocks) + "\n"


def _folded(summary: str, block: str) -> str:
    return f"<details>\n<summary>{summary}</summary>\n\n{block}\n\n</details>"


def _link(before: str, label: str, url: str | None, after: str) -> str:
    from urllib.parse import quote

    if not url or not re.match("https?://", url) or len(url) > 2000:
        return ""
    return f"{before}[{label}]({quote(url, safe=':/?#&=%+,;')}){after}"


def subject_of(entry: Entry, claim: Claim) -> str:
    """The exact release or commit, in words."""
    if entry.get("release"):
        return f"{claim.package_name} {entry.get('release')}"
    return f"commit {entry.get('version')}" if entry.get("version") else ""


def observed_text(evidence: Record) -> str:
    seen = [finding["observed"] for finding in evidence["probes"] if "observed" in finding]
    return "\n\n".join(map(in_full, seen))


def cite(
    entry: Entry,
    standing: Standing | None,
    history: History,
    settings: SiteSettings,
    reproduction: str,
) -> Citation:
    claim, evidence = history.claim_of(entry), history.evidence(entry)
    environment, corrections = history.environment(entry), history.corrections
    sweep = recorded_sweep(standing.claim, history) if standing else None
    current = standing if standing and standing.entry == entry else None
    warnings = []
    if retraction := corrections.retraction_of(entry):
        warnings.append(f"This evidence was retracted: {retraction.get('reason')}")
    elif later := history.successor(entry, standing.claim if standing else None):
        warnings.append(
            f"A later check superseded this one: {later.verdict} on {later.recorded_at[:10]}."
        )
    if standing and "gap" in standing.flags and entry.kind == "verdict":
        warnings.append(FLAGS["gap"])
    for flag in ("edited", "undermined", "stale", "flaky", "retired"):
        warnings += [FLAGS[flag]] if current and flag in current.flags else []
    warnings += [FLAGS["rule-edited"]] if entry.get("rule_edited") else []
    quoted = {True: "the words stand in this version", False: "the words are not in this version"}
    confirmed = current and current.verdict and str(current.latest.observed_at)[:10]
    reviews = [f"{r.get('actor')} got {r.verdict}" for r in corrections.reviews_of(entry)]
    facts = {
        "Basis": f"{entry.get('basis')} ({BASES[entry.get('basis')]})",
        "Conditions": conditions_text(claim.conditions),
        "Quote": quoted.get(entry.get("quoted")),
        f"By {sweep.axis}" if sweep else "": sweep and not warnings and sweep.summary,
        "Ran on": "packages" in environment
        and f"Python {environment['python']}, {environment['platform']}",
        "Last confirmed": confirmed != entry.recorded_at[:10] and confirmed,
        "Replayed": "; ".join(reviews),
    }
    return Citation(
        entry=entry,
        claim=claim,
        reason=evidence["reason"],
        observed=clip(observed_text(evidence), 6000),
        facts={label: text for label, text in facts.items() if isinstance(text, str) and text},
        warnings=warnings,
        permalink=settings.address(entry_path(entry)) if settings.may_publish(entry) else None,
        reproduction=reproduction,
    )

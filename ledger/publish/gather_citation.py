"""Gathers a citation from the history."""

from msgspec.structs import replace

from ledger.claims.site_settings import SiteSettings, entry_path
from ledger.ecosystems import without_prefix
from ledger.history.reading import History
from ledger.history.state import state_of
from ledger.model.claim import Claim
from ledger.model.entry import JudgedEntry, VerdictEntry
from ledger.model.evidence import Evidence, RecordedEnvironment
from ledger.model.reports.cite import Citation
from ledger.model.standing import FLAGS, Standing
from ledger.model.sweep import Sweep
from ledger.model.values import brief, clip, in_full
from ledger.probes.reproduction import short_form
from ledger.publish.terminal.layout import conditions_text
from ledger.publish.titles import range_of, subject_of, title_of

BASES = {
    "MEASURED": "run, or read from the live system",
    "RECOMPUTED": "derived from raw results that were not produced here",
    "DOCUMENTED": "the words were looked for; that does not make them true",
}
_WARNING_FLAGS = ("edited", "undermined", "stale", "flaky", "retired", "missing")


def observed_text(evidence: Evidence) -> str:
    return "\n\n".join(in_full(found.observed) for found in evidence.probes if found.has_observed)


def gather_citation(
    entry: JudgedEntry,
    standing: Standing | None,
    history: History,
    settings: SiteSettings,
    reproduction: str,
) -> Citation:
    claim, evidence = history.claim_of(entry), history.evidence_of(entry)
    warnings = _warnings(entry, standing, history)
    short = short_form(claim, evidence, _dated_environment(entry, standing, history))
    sweep = state_of(standing, history).sweep_beside(entry) if standing and not warnings else None
    facts = _facts(entry, claim, standing, history, sweep)
    if control := _control(claim, evidence):
        facts["Control"] = control
    if 'export WORKSPACE="$PWD"' in reproduction or claim.setup.projects:
        facts["To reproduce"] = "it takes the workspace's own files, so run the steps there"
    return Citation(
        entry=entry,
        claim=claim,
        title=title_of(entry, claim, evidence, sweep),
        range="" if warnings else range_of(entry, sweep),
        subject=subject_of(entry, claim),
        reason=evidence.reason,
        observed=clip(observed_text(evidence), 6000),
        facts=facts,
        warnings=warnings,
        permalink=settings.address(entry_path(entry)) if settings.may_publish(entry) else None,
        reproduction=reproduction,
        short_form=short,
    )


def _dated_environment(
    entry: JudgedEntry, standing: Standing | None, history: History
) -> RecordedEnvironment:
    """An old entry lacks the day of `dependencies_as_of`. A run that confirmed it may have it."""
    environment = history.environment_of(entry)
    if standing and standing.entry == entry and not environment.as_of:
        confirmed = history.environment_of(entry, standing.latest)
        if confirmed.packages == environment.packages:
            return replace(environment, as_of=confirmed.as_of)
    return environment


def _control(claim: Claim, evidence: Evidence) -> str:
    """What the same probe was also run on, and what came of it."""
    finding = evidence.probes[-1] if evidence.probes else None
    if not finding or finding.control is None:
        return ""
    read = finding.control
    changed = [f"commit {read[what]:.12}" for what in read if what.startswith("ref ")]
    if release := read.get("package"):
        changed.insert(0, without_prefix(release).replace("==", " "))
    for key, value in claim.definition.get("control", {}).items():
        if key not in ("package", "ref") or not read:
            changed.append(f"{key}: {brief(value, 80)}")
    return f"{', '.join(changed)} gives {finding.outcome}: {finding.reason}"


def _warnings(entry: JudgedEntry, standing: Standing | None, history: History) -> list[str]:
    warnings = []
    if retraction := history.corrections.retraction_of(entry):
        warnings.append(f"This evidence was retracted: {retraction.reason}")
    elif later := history.successor(entry, standing.claim if standing else None):
        found = "the claim was rewritten" if entry.is_reworded_in(later) else later.verdict
        warnings.append(f"A later check superseded this one: {found} on {later.recorded_at[:10]}.")
    elif standing and "retracted" in standing.flags and isinstance(entry, VerdictEntry):
        warnings.append("A later check was retracted, so the claim has no standing verdict.")
    if standing and "gap" in standing.flags and isinstance(entry, VerdictEntry):
        warnings.append(FLAGS["gap"])
    if standing and standing.entry == entry:
        warnings += [FLAGS[flag] for flag in _WARNING_FLAGS if flag in standing.flags]
    if entry.rule_edited:
        warnings.append(FLAGS["rule-edited"])
    return warnings


def _facts(
    entry: JudgedEntry,
    claim: Claim,
    standing: Standing | None,
    history: History,
    sweep: Sweep | None,
) -> dict[str, str]:
    facts = {"Basis": f"{entry.basis} ({BASES[entry.basis]})"}
    if claim.conditions:
        facts["Conditions"] = conditions_text(claim.conditions)
    if any(probe.is_timed for probe in claim.probes):
        day = entry.recorded_at[:10]
        facts["Measured"] = f"on {day}; later runs confirm the verdict, not the figures"
    if entry.quoted is not None:
        facts["Quote"] = f"the words {'stand' if entry.quoted else 'are not'} in this version"
    if sweep and sweep.summary:
        facts[f"By {sweep.axis}"] = sweep.summary
    environment = history.environment_of(entry)
    if environment.packages is not None:
        facts["Ran on"] = f"{environment.runtime}, {environment.platform}"
    if standing and standing.entry == entry and standing.verdict:
        confirmed = str(standing.latest.observed_at)[:10]
        if confirmed != entry.recorded_at[:10]:
            facts["Last confirmed"] = confirmed
    if reviews := history.corrections.reviews_of(entry):
        facts["Replayed"] = "; ".join(f"{review.actor} got {review.verdict}" for review in reviews)
    return facts

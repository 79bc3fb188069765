"""One claim, from its probes to its result: observe, judge, scrub."""

import time

from ledger.history.corrections import Corrections
from ledger.history.scrubbing import Scrubber
from ledger.judge.excerpts import excerpt
from ledger.judge.verdicts import combine, judge
from ledger.model.claim import Claim, Probe
from ledger.model.errors import CannotCheck
from ledger.model.observation import (
    USUAL_SHELF_DAYS,
    Decided,
    Observation,
    Passages,
    Presence,
    Raised,
    Result,
    Seen,
)
from ledger.model.outcome import Basis, Judgement, Outcome
from ledger.model.values import Record
from ledger.probes import KINDS
from ledger.probes.quotes import is_quoted
from ledger.subjects.subject import Subject
from ledger.subjects.world import World


def check(claim: Claim, world: World, scrub: Scrubber) -> Result:
    if not claim.probes:
        return Result(claim, Outcome.UNCHECKED, scrub(claim.get("unchecked", "it has no probe")))
    started = time.monotonic()
    subject = Subject(claim, world)
    judgement, findings = _run_probes(subject)
    if claim.control and judgement.outcome in (Outcome.PASS, Outcome.FAIL):
        judgement, finding = _under_control(judgement, Subject(claim.control, world))
        findings.append(finding)
    stages = [finding["stage"] for finding in findings if finding.get("stage")]
    # The quote may be read from elsewhere, which is not the version that the verdict is about.
    versions = [reading.version for reading in subject.readings.values() if reading.version]
    lasting = [reading.keeps for reading in subject.readings.values()] or [USUAL_SHELF_DAYS]
    environment = subject.surroundings()
    quoted = is_quoted(subject)
    return Result(
        claim=claim,
        outcome=judgement.outcome,
        reason=scrub(judgement.reason),
        basis=Basis.weakest(KINDS[probe.kind].basis for probe in claim.probes),
        version=versions[0] if versions else None,
        quoted=quoted,
        keeps=min(filter(None, lasting), default=None),
        stage=stages[0] if stages else None,
        lacks_wheel=subject.lacks_wheel and judgement.outcome is Outcome.ERROR,
        findings=tuple(scrub(findings)),
        readings=tuple(subject.readings.values()),
        environment=world.once(("scrubbed", str(environment)), lambda: scrub(environment)),
        seconds=time.monotonic() - started,
        scrub=scrub,
    )


def _under_control(judgement: Judgement, control: Subject) -> tuple[Judgement, Record]:
    """A verdict counts only if the control turns it over."""
    other, _ = _run_probes(control)
    read = {reading.what: reading.fingerprint for reading in control.readings.values()}
    finding = {"control": read, "outcome": str(other.outcome), "reason": other.reason}
    if not other.outcome.is_verdict:
        return Judgement(
            other.outcome, f"the control could not be checked: {other.reason}"
        ), finding
    if {judgement.outcome, other.outcome} == {Outcome.PASS, Outcome.FAIL}:
        return Judgement(
            judgement.outcome, f"{judgement.reason} (its control gives {other.outcome})"
        ), finding
    both = f"the claim gives {judgement.outcome} and its control {other.outcome}"
    reason = f"{both}, so the probe cannot tell them apart. Under the control: {other.reason}"
    return Judgement(Outcome.INCONCLUSIVE, reason), finding


def _run_probes(subject: Subject) -> tuple[Judgement, list[Record]]:
    judgements, findings = [], []
    for probe in subject.claim.probes:
        judgement, evidence = _run_probe(probe, subject)
        judgements.append(judgement)
        findings.append({"outcome": str(judgement.outcome), "reason": judgement.reason, **evidence})
    return combine(judgements), findings


def _run_probe(probe: Probe, subject: Subject) -> tuple[Judgement, Record]:
    try:
        subject.require_needs()
        kind = KINDS[probe.kind]
        observation = kind.observe(probe, subject)
        matchers = {**probe.options, "path": None} if kind.follows_path else probe.options
        return judge(observation, matchers), _evidence(observation, probe)
    except CannotCheck as failure:
        return Judgement(failure.outcome, str(failure)), {}
    except Exception as error:
        # A full disk or a fault of ours spoils this claim, not the run, and is no verdict.
        return Judgement(Outcome.ERROR, f"the check broke: {type(error).__name__}: {error}"), {}


def _evidence(observation: Observation | None, probe: Probe) -> Record:
    match observation:
        case Seen():
            details = {"details": excerpt(observation.details, {})} if observation.details else {}
            return {"observed": excerpt(observation.value, probe.options), **details}
        case Passages():
            return {"observed": excerpt("\n…\n".join(observation.texts), probe.options)}
        case Decided():
            stage = {"stage": observation.stage} if observation.stage else {}
            return {"observed": excerpt(observation.value, {}), **stage}
        case Raised():
            return {"details": observation.details}
        case Presence():
            return _evidence(observation.value, probe)
    return {}


def refuse_retracted(claim: Claim, corrections: Corrections) -> Result | None:
    """An ERROR for a claim whose script was retracted and has not been changed since."""
    for path, code in claim.script_hashes.items():
        if retraction := corrections.retracted_code.get(code):
            reason = (
                f"{path} was retracted ({retraction.get('reason')}); change it before it runs again"
            )
            return Result(claim, Outcome.ERROR, reason)
    return None

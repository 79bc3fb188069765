"""One claim, from its probes to its result: observe, judge, scrub."""

import time
from dataclasses import replace

from ledger.actions.secrets import secrets_of
from ledger.history.corrections import Corrections
from ledger.history.scrubbing import Scrubber, without_queries
from ledger.judge.excerpts import excerpt
from ledger.judge.patterns import USUAL_SECONDS, time_for_patterns
from ledger.judge.verdicts import combine, judge
from ledger.model.claim import Claim, Probe
from ledger.model.concealing import OwnRecord, concealing
from ledger.model.errors import Broken, CannotCheck
from ledger.model.lookup import Lookup
from ledger.model.observation import (
    USUAL_SHELF_DAYS,
    Decided,
    Observation,
    Passages,
    Presence,
    Raised,
    Result,
    Seen,
    Undecided,
)
from ledger.model.outcome import Basis, Judgement, Outcome
from ledger.model.values import Json, Record, is_deeper_than
from ledger.probes import KINDS
from ledger.probes.quotes import is_quoted
from ledger.subjects.subject import Subject
from ledger.subjects.world import World

# Judging, scrubbing, recording and showing a value all recurse into it.
DEEPEST = 200
_TOO_DEEP = f"the value is nested more than {DEEPEST} levels deep; have a `script` pick a part"


def check(claim: Claim, world: World, machine: Scrubber) -> Result:
    """Whatever goes wrong is this claim's result, and never the end of the run."""
    started = time.monotonic()
    scrub = machine
    try:
        if secrets := secrets_of(claim):
            scrub = world.once(("scrubber", secrets), lambda: machine.knowing(secrets))
        seconds = claim.stated_timeout or USUAL_SECONDS
        with concealing(scrub.portion), time_for_patterns(seconds):
            result = _check(claim, world, scrub)
    except Exception as error:
        judgement = _breakage(error)
        result = Result(claim, judgement.outcome, scrub(judgement.reason))
    return replace(result, seconds=time.monotonic() - started)


def _check(claim: Claim, world: World, scrub: Scrubber) -> Result:
    written = world.once("scrubber of written text", scrub.for_written_text)
    if not claim.probes:
        return Result(claim, Outcome.UNCHECKED, written(claim.unchecked or "it has no probe"))
    subject = Subject(claim, world)
    judgement, findings, lookup = _run_probes(subject)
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
        findings=tuple(_scrubbed(finding, scrub) for finding in findings),
        readings=tuple(subject.readings.values()),
        environment=world.once(("scrubbed", str(environment)), lambda: written(environment)),
        lookup=lookup,
        scrub=written,
    )


def _scrubbed(finding: Record, scrub: Scrubber) -> Record:
    """Its outcome, its stage and the names of its parts are ours."""
    observed = [key for key in ("reason", "observed", "details") if key in finding]
    return finding | {key: scrub.observed(finding[key]) for key in observed}


def _under_control(judgement: Judgement, control: Subject) -> tuple[Judgement, Record]:
    """A verdict counts only if the control turns it over."""
    other, _, _ = _run_probes(control)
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


def _run_probes(subject: Subject) -> tuple[Judgement, list[Record], Lookup | None]:
    judgements, findings, lookups = [], [], []
    for probe in subject.claim.probes:
        judgement, evidence, lookup = _run_probe(probe, subject)
        lookups.append(lookup)
        judgements.append(judgement)
        findings.append({"outcome": str(judgement.outcome), "reason": judgement.reason, **evidence})
    return combine(judgements), findings, lookups[0]


def _run_probe(probe: Probe, subject: Subject) -> tuple[Judgement, Record, Lookup | None]:
    try:
        subject.require_needs()
        kind = KINDS[probe.kind]
        observation = kind.observe(probe, subject)
        matchers = {**probe.options, "path": None} if kind.follows_path else probe.options
        evidence = _evidence(observation, probe)
        lookup = observation.lookup if isinstance(observation, Presence | Undecided) else None
        return judge(observation, matchers), evidence, lookup
    except Exception as error:
        return _breakage(error), {}, None


def _breakage(error: Exception) -> Judgement:
    if isinstance(error, CannotCheck):
        return Judgement(error.outcome, without_queries(str(error)))
    if isinstance(error, RecursionError):
        return Judgement(Outcome.ERROR, _TOO_DEEP)
    # A full disk or a fault of ours spoils this claim, not the run, and is no verdict.
    fault = without_queries(f"{type(error).__name__}: {error}")
    return Judgement(Outcome.ERROR, f"the check broke: {fault}")


def _kept(value: Json, probe: Probe | None = None) -> Json:
    if is_deeper_than(value, DEEPEST):
        raise Broken(_TOO_DEEP)
    return excerpt(value, probe.options if probe else {})


def _evidence(observation: Observation | None, probe: Probe) -> Record:
    match observation:
        case Seen():
            details = (
                {"details": _kept(OwnRecord(observation.details))} if observation.details else {}
            )
            return {"observed": _kept(observation.value, probe), **details}
        case Passages():
            return {"observed": _kept("\n…\n".join(observation.texts), probe)}
        case Decided():
            stage = {"stage": observation.stage} if observation.stage else {}
            return {"observed": _kept(observation.value), **stage}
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

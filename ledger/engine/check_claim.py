"""One claim, from its probes to its result: observe, judge, scrub."""

import time
from collections.abc import Sequence

from msgspec import UNSET, Struct, convert, structs

from ledger.engine.claim_context import ClaimContext
from ledger.engine.run_context import RunContext
from ledger.engine.secrets import redacted_in, secrets_of
from ledger.history.corrections import Corrections
from ledger.history.redacting import words_of_claim
from ledger.judge import obstacles
from ledger.judge.combining import combine
from ledger.judge.excerpts import excerpt
from ledger.judge.verdicts import judge
from ledger.model.causes import Obstacle, Obstruction
from ledger.model.claim import Claim, Probe
from ledger.model.concealing import OwnRecord, concealing
from ledger.model.errors import Broken, CannotCheck, Obstructed
from ledger.model.evidence import Finding, RecordedEnvironment
from ledger.model.matchers import Matchers
from ledger.model.observation import (
    USUAL_SHELF_DAYS,
    Decided,
    Lookup,
    Observation,
    Passages,
    Presence,
    ProbeInput,
    Raised,
    Receiver,
    Result,
    Seen,
    Undecided,
    Unshipped,
)
from ledger.model.outcome import Basis, Judgement, Outcome
from ledger.model.values import Json, is_deeper_than
from ledger.probes import KINDS
from ledger.probes.quotes import is_quoted
from ledger.system.patterns import USUAL_SECONDS, time_for_patterns
from ledger.system.scrubbing.scrubber import Scrubber, without_queries

# Judging, scrubbing, recording and showing a value all recurse into it.
DEEPEST = 200
_TOO_DEEP = f"the value is nested more than {DEEPEST} levels deep; have a `script` pick a part"
_NO_MATCHERS = Matchers()


class _Probed(Struct, frozen=True):
    judgement: Judgement
    finding: Finding
    lookup: Lookup | None


def check(claim: Claim, run: RunContext, run_scrubber: Scrubber) -> Result:
    """Whatever goes wrong is this claim's result, and never the end of the run."""
    started = time.monotonic()
    scrub = run_scrubber
    try:
        scrub = _scrubber_of(claim, run, run_scrubber)
        seconds = claim.stated_timeout or USUAL_SECONDS
        with concealing(scrub.portion), time_for_patterns(seconds):
            return _check(claim, run, scrub, started)
    except Exception as error:
        judgement = _judgement_of_error(error)
        reason = scrub(judgement.reason)
        return Result(claim, judgement.outcome, reason, seconds=time.monotonic() - started)


def _scrubber_of(claim: Claim, run: RunContext, run_scrubber: Scrubber) -> Scrubber:
    secrets = secrets_of(claim)
    redacted = words_of_claim(claim.names, run.once("redacted", lambda: redacted_in(run.root)))
    if not secrets and not redacted:
        return run_scrubber
    key = ("scrubber", secrets, redacted)
    return run.once(key, lambda: run_scrubber.knowing(secrets, redacted))


def _check(claim: Claim, run: RunContext, scrub: Scrubber, started: float) -> Result:
    written = run.once("scrubber of written text", scrub.for_written_text)
    if not claim.probes:
        return Result(claim, Outcome.UNCHECKED, written(claim.unchecked or "it has no probe"))
    context = ClaimContext(claim, run)
    probed = [_run_probe(probe, context) for probe in claim.probes]
    judgement = combine([each.judgement for each in probed])
    findings = [each.finding for each in probed]
    if claim.control and judgement.outcome in (Outcome.PASS, Outcome.FAIL):
        judgement, finding = _under_control(judgement, ClaimContext(claim.control, run))
        findings.append(finding)
    # The quote may be read from elsewhere, which is not what the verdict is about.
    own_inputs = list(context.inputs.values())
    environment = context.recorded_environment()
    quoted = is_quoted(context)
    findings = [_scrubbed(finding, scrub) for finding in findings]
    # Scrubbing is slow, and a lone probe's reason is the claim's.
    is_same_reason = judgement is probed[0].judgement
    return Result(
        claim=claim,
        outcome=judgement.outcome,
        reason=findings[0].reason if is_same_reason else scrub(judgement.advised),
        basis=Basis.weakest(map(_basis_of, claim.probes)),
        version=next((each.version for each in own_inputs if each.version), None),
        quoted=quoted,
        keeps=_shelf_life_days(own_inputs),
        stage=next((finding.stage for finding in findings if finding.stage), None),
        lacks_wheel=context.lacks_wheel and judgement.outcome is Outcome.ERROR,
        findings=tuple(findings),
        inputs=tuple(context.inputs.values()),
        environment=run.once(environment, lambda: _scrubbed_environment(environment, written)),
        lookup=probed[0].lookup,
        cause=judgement.cause,
        advice=judgement.advice and scrub(judgement.advice),
        seconds=time.monotonic() - started,
        scrub=written,
    )


def _basis_of(probe: Probe) -> Basis:
    return Basis.MEASURED if probe.is_timed else KINDS[probe.kind].basis


def _shelf_life_days(inputs: Sequence[ProbeInput]) -> int | None:
    if not inputs:
        return USUAL_SHELF_DAYS
    return min((each.keeps for each in inputs if each.keeps), default=None)


def _scrubbed(finding: Finding, scrub: Scrubber) -> Finding:
    """Its outcome and its stage are ours."""
    return structs.replace(
        finding,
        reason=scrub(finding.reason),
        observed=scrub.observed(finding.observed),
        details=scrub.observed(finding.details),
    )


def _scrubbed_environment(environment: RecordedEnvironment, scrub: Scrubber) -> RecordedEnvironment:
    return convert(scrub(structs.asdict(environment)), RecordedEnvironment)


def _under_control(judgement: Judgement, control: ClaimContext) -> tuple[Judgement, Finding]:
    """A verdict counts only if the control turns it over."""
    other = combine([_run_probe(probe, control).judgement for probe in control.claim.probes])
    read = {each.what: each.fingerprint for each in control.inputs.values()}
    if not other.outcome.is_verdict:
        outcome, reason = other.outcome, f"the control could not be checked: {other.advised}"
    elif {judgement.outcome, other.outcome} == {Outcome.PASS, Outcome.FAIL}:
        outcome = judgement.outcome
        reason = f"{judgement.reason} (its control gives {other.outcome})"
    else:
        outcome = Outcome.INCONCLUSIVE
        both = f"the claim gives {judgement.outcome} and its control {other.outcome}"
        reason = f"{both}, so the probe cannot tell them apart. Under the control: {other.advised}"
    finding = Finding(control=read, outcome=str(other.outcome), reason=other.advised)
    return Judgement(outcome, reason), finding


def _run_probe(probe: Probe, context: ClaimContext) -> _Probed:
    context.last_reply = context.refused = None
    try:
        context.require_needs()
        kind = KINDS[probe.kind]
        observation = kind.observe(probe, context)
        evidence = _evidence(observation, probe)
        matchers = probe.matchers.without("path") if kind.follows_path else probe.matchers
        judgement = judge(observation, matchers)
        is_refuted = judgement.outcome in (Outcome.FAIL, Outcome.PARTIAL)
        if is_refuted and context.refused and not kind.question:
            refusal = f"The sandbox refused the probe {context.refused}, which may be why"
            raise obstacles.obstructed(
                judgement.reason, Obstruction(Obstacle.SANDBOX, detail=refusal)
            )
    except Exception as error:
        judgement, evidence, observation = _judgement_of_error(error), Finding(), None
    finding = structs.replace(evidence, outcome=str(judgement.outcome), reason=judgement.advised)
    if reply := context.last_reply:
        finding = structs.replace(finding, module_parts=reply.module_parts, is_plain=reply.is_plain)
    return _Probed(judgement, finding, _lookup_of(observation))


def _lookup_of(observation: Observation | None) -> Lookup | None:
    match observation:
        case Presence() | Undecided():
            return observation.lookup
        case Unshipped(is_meant=True):
            return Lookup("module", missing=observation.cause.name)
    return None


def _judgement_of_error(error: Exception) -> Judgement:
    if isinstance(error, CannotCheck):
        cause = error.cause if isinstance(error, Obstructed) else None
        return Judgement(error.outcome, without_queries(str(error)), cause)
    if isinstance(error, RecursionError):
        return Judgement(Outcome.ERROR, _TOO_DEEP)
    # A full disk or a fault of ours spoils this claim, not the run, and is no verdict.
    fault = without_queries(f"{type(error).__name__}: {error}")
    return Judgement(Outcome.ERROR, f"the check broke: {fault}")


def _kept(value: Json, matchers: Matchers = _NO_MATCHERS) -> Json:
    if is_deeper_than(value, DEEPEST):
        raise Broken(_TOO_DEEP)
    return excerpt(value, matchers)


def _evidence(observation: Observation | None, probe: Probe) -> Finding:
    """A finding that has yet to get its outcome."""
    match observation:
        case Seen():
            details = _kept(OwnRecord(observation.details)) if observation.details else UNSET
            return Finding(observed=_kept(observation.value, probe.matchers), details=details)
        case Passages():
            return Finding(observed=_kept("\n…\n".join(observation.texts), probe.matchers))
        case Decided():
            return Finding(observed=_kept(observation.value), stage=observation.stage)
        case Raised():
            return Finding(details=observation.details)
        case Presence(exists=False, value=None, lookup=Lookup(disguised=True)):
            return Finding(is_indirect=True)
        case Presence():
            return _evidence(observation.value, probe)
        case Receiver() if observation.destinations:
            return Finding(is_indirect=True)
    return Finding()


def refuse_retracted(claim: Claim, corrections: Corrections) -> Result | None:
    """An ERROR for a claim whose script was retracted and has not been changed since."""
    for path, code in claim.script_hashes.items():
        if retraction := corrections.retracted_code.get(code):
            reason = f"{path} was retracted ({retraction.reason}); change it before it runs again"
            return Result(claim, Outcome.ERROR, reason)
    return None

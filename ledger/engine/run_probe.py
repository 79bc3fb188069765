"""One probe of a claim: observe, judge, and keep the evidence."""

from typing import NamedTuple

from msgspec import UNSET, structs

from ledger.engine.claim_context import ClaimContext
from ledger.judge.excerpts import excerpt
from ledger.judge.verdicts import judge
from ledger.model.claim import Probe
from ledger.model.concealing import OwnRecord
from ledger.model.errors import Broken, CannotCheck
from ledger.model.evidence import Finding
from ledger.model.lookup import Lookup
from ledger.model.matchers import Matchers
from ledger.model.observation import (
    Decided,
    Observation,
    Passages,
    Presence,
    Raised,
    Seen,
    Undecided,
)
from ledger.model.outcome import Judgement, Outcome
from ledger.model.values import Json, is_deeper_than
from ledger.probes import KINDS
from ledger.system.scrubbing.scrubber import without_queries

# Judging, scrubbing, recording and showing a value all recurse into it.
DEEPEST = 200
_TOO_DEEP = f"the value is nested more than {DEEPEST} levels deep; have a `script` pick a part"
_NO_MATCHERS = Matchers()


class ProbeOutcome(NamedTuple):
    judgement: Judgement
    finding: Finding
    lookup: Lookup | None


def run_probe(probe: Probe, context: ClaimContext) -> ProbeOutcome:
    try:
        context.require_needs()
        kind = KINDS[probe.kind]
        observation = kind.observe(probe, context)
        evidence = _evidence(observation, probe)
        matchers = probe.matchers.without("path") if kind.follows_path else probe.matchers
        judgement = judge(observation, matchers)
    except Exception as error:
        judgement, evidence, observation = judgement_of_error(error), Finding(), None
    finding = structs.replace(evidence, outcome=str(judgement.outcome), reason=judgement.reason)
    lookup = observation.lookup if isinstance(observation, Presence | Undecided) else None
    return ProbeOutcome(judgement, finding, lookup)


def judgement_of_error(error: Exception) -> Judgement:
    if isinstance(error, CannotCheck):
        return Judgement(error.outcome, without_queries(str(error)))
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
        case Presence():
            return _evidence(observation.value, probe)
    return Finding()

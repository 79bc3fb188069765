"""Where an answer turns, found by halving. Both sides of each turn were tried."""

from collections.abc import Sequence
from itertools import groupby

from ledger.ecosystems.releases import Release
from ledger.engine.check_uses import Trial
from ledger.engine.run_context import RunContext
from ledger.engine.sweeps import ReleaseChoice, plan_releases
from ledger.model.claim import Claim
from ledger.model.errors import LedgerError
from ledger.model.outcome import Judgement, Outcome
from ledger.model.reports.ask import Range
from ledger.scanning.context import ScanContext
from ledger.scanning.questions.answers import deciding, uses_to_try
from ledger.scanning.releases.halving import next_steps
from ledger.scanning.releases.trials import ReleaseTrials, has_usable_wheel
from ledger.uses.questions import Question


def ranges_over(
    versions: str, questions: Sequence[Question], known: Trial, context: ScanContext
) -> tuple[dict[Question, tuple[Range, ...]], list[Trial]]:
    """Each question's ranges, and the trials that they rest on."""
    package, asked = known.keys["package"], known.context.release()
    releases = releases_in(versions, package, context.run)
    done = {place: known for place, each in enumerate(releases) if each.version == asked.version}
    trials = ReleaseTrials(context, package, releases, asked, uses_to_try(questions), done=done)
    usable = [place for place, each in enumerate(releases) if has_usable_wheel(each)]
    # A release that is tried for one question may show a turn in another's answer.
    while steps := {
        step
        for question in questions
        for step in next_steps([_outcome(question, trials, place) for place in usable])
    }:
        trials.try_together(*(usable[step] for step in steps))
    return {each: _ranges(each, trials) for each in questions}, list(trials.done.values())


def releases_in(versions: str, package: str, run: RunContext) -> list[Release]:
    """Those that `sweep --releases` would try. Raises LedgerError if there are none."""
    planned = plan_releases(Claim({"package": package}), run, ReleaseChoice(versions))
    wanted, listed = (
        {each.version for each in planned.points if not each.left_out},
        run.releases(package),
    )
    if not wanted:
        ends = f"{listed[0]} to {listed[-1].version}"
        raise LedgerError(f"--releases {versions} holds no final release. There is {ends}.")
    return [each for each in listed if each.version in wanted]


def _outcome(question: Question, trials: ReleaseTrials, place: int) -> Outcome | None:
    judgement = _judgement(question, trials, place)
    return judgement.outcome if judgement else None


def _judgement(question: Question, trials: ReleaseTrials, place: int) -> Judgement | None:
    if failure := trials.failures.get(place):
        return Judgement(failure.outcome, f"{failure.version} {failure.reason}")
    if trial := trials.done.get(place):
        return deciding(question, trial, trials.done.values())[0][1]
    return None


def _ranges(question: Question, trials: ReleaseTrials) -> tuple[Range, ...]:
    """By now each untried release lies between two that agree."""
    rows: list[tuple[str, Judgement, bool]] = []
    assumed = None
    for place, release in enumerate(trials.releases):
        if not has_usable_wheel(release):
            # That costs nothing, and notes why it has no answer.
            trials.tried(place)
        seen = _judgement(question, trials, place)
        if seen and has_usable_wheel(release):
            assumed = seen
        judgement = seen or assumed
        assert judgement
        rows.append((release.version, judgement, not seen))
    ranges = []
    for outcome, group in groupby(rows, lambda row: row[1].outcome):
        versions, judgements, untried = zip(*group, strict=True)
        reason = None if outcome in (Outcome.PASS, Outcome.FAIL) else judgements[-1].reason
        ranges.append(
            Range(versions[0], versions[-1], outcome, len(versions), sum(untried), reason)
        )
    return tuple(ranges)

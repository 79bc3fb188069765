"""What `doctest` and `example` share: running examples, and saying what came of them."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from ledger.judge.examples.outputs import tidy
from ledger.judge.examples.steps import Mismatch, mismatches, shows_something
from ledger.judge.excerpts import LONGEST_TEXT
from ledger.model.concealing import OwnRecord
from ledger.model.observation import Decided, Observation, Undecided
from ledger.model.outcome import Judgement, Outcome
from ledger.model.replies import ExampleRan, Step, StepError
from ledger.model.requests import ExampleQuestion
from ledger.model.values import Record, clip
from ledger.probes import replies
from ledger.probes.context import ProbeContext

_WORST_FIRST = (Outcome.FAIL, Outcome.ERROR, Outcome.INCONCLUSIVE)
_MOST_STEPS_SHOWN = 20


def written_out(text: str, setup: str = "") -> ExampleQuestion:
    """An example that belongs to no module."""
    return ExampleQuestion("builtins", text, setup)


def observe(questions: Sequence[ExampleQuestion], label: str, context: ProbeContext) -> Observation:
    """`label` names the examples in a sentence, as in "the docstring of a.b"."""
    context.prepare(questions)
    ran: list[Step] = []
    found: list[Mismatch] = []
    unrun = []
    for question in questions:
        reply = context.inspect(question)
        if not isinstance(reply, ExampleRan):
            unrun.append(reply)
            continue
        if shows_something(reply.steps):
            ran += [step for step in reply.steps if not step.is_setup]
        differing = mismatches(reply.steps, partial(_is_own, context=context))
        found += [_confirmed(each, reply, question, context) for each in differing]
    found.sort(key=lambda mismatch: _WORST_FIRST.index(mismatch.outcome))
    if unrun and not (found and found[0].outcome is Outcome.FAIL):
        return replies.unobserved(unrun[0], context)
    if found:
        return _differing(found, label)
    if not ran:
        return Undecided(f"{label} has no example, or only ones that are skipped")
    return _holding(ran, label)


def _is_own(error: StepError, context: ProbeContext) -> bool:
    if not context.claim.package:
        return True
    own = context.modules()
    if error.absent:
        package = error.absent.split(".")[0]
        return any(path.name.split(".")[0] == package for path in own)
    return all(any(map(Path(file).is_relative_to, own)) for file in error.files_at_fault)


def _confirmed(
    mismatch: Mismatch, first: ExampleRan, question: ExampleQuestion, context: ProbeContext
) -> Mismatch:
    """A FAIL must come out the same in a new process."""
    if mismatch.outcome is not Outcome.FAIL:
        return mismatch
    again = context.inspect(replace(question, is_repeat=True))
    steps = again.steps if isinstance(again, ExampleRan) else []
    for step, repeated in zip(first.steps, steps, strict=False):
        if step is mismatch.step and _result(step) == _result(repeated):
            return mismatch
    return Mismatch(mismatch.step, Outcome.INCONCLUSIVE, "that differs from run to run")


def _result(step: Step) -> str:
    return step.error.classes[0] if step.error else tidy(step.came)


def _differing(found: Sequence[Mismatch], label: str) -> Decided:
    worst = found[0]
    alike = sum(each.outcome is worst.outcome for each in found)
    more = f" (and {alike - 1} more)" if alike > 1 else ""
    evidence = [_evidence(each.step, each.came, each.doubt) for each in found[:_MOST_STEPS_SHOWN]]
    return Decided(Judgement(worst.outcome, f"in {label}, {worst.reason}{more}"), evidence)


def _holding(steps: Sequence[Step], label: str) -> Decided:
    ran = [step for step in steps if not step.skipped]
    shown = [step for step in ran if step.shown]
    reason = f"in {label}, {len(ran)} step{'' if len(ran) == 1 else 's'} ran"
    reason += f", and {len(shown)} gave the output shown" if shown else "; no output is shown"
    if len(ran) < len(steps):
        reason += f" ({len(steps) - len(ran)} skipped)"
    kept = (shown or ran)[:_MOST_STEPS_SHOWN]
    evidence = [_evidence(step, str(step.error or step.came)) for step in kept]
    return Decided(Judgement(Outcome.PASS, reason), evidence)


def _evidence(step: Step, came: str, doubt: str | None = None) -> Record:
    parts = {"step": step.source, "shown": step.shown, "came": came}
    record = OwnRecord({name: clip(text, LONGEST_TEXT) for name, text in parts.items()})
    if doubt:
        record["but"] = doubt
    return record

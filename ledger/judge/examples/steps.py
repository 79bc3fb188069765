"""From the steps of one example to a judgement."""

import re
from collections.abc import Callable, Sequence

from msgspec import Struct

from ledger.judge import obstacles
from ledger.judge.examples.doubts import doubt_about
from ledger.judge.examples.outputs import agree, tidy, value_in
from ledger.judge.obstacles import Weight
from ledger.model.outcome import Outcome
from ledger.model.replies import Step, StepError
from ledger.model.values import clip, fold

_LONGEST_QUOTED = 160
_EXCEPTION = re.compile(r"(?m)^\s*(?:\w+\.)*([A-Z]\w*)(?::|$)")
_BARE_EXCEPTION = re.compile(r"(?:\w+\.)*[A-Z]\w*(Error|Exception)(:|$)|Traceback\b")


class Mismatch(Struct, frozen=True):
    """A step that did not give what it shows. Without a `doubt`, nothing explains that."""

    step: Step
    outcome: Outcome
    doubt: str | None = None

    @property
    def came(self) -> str:
        return str(self.step.error or self.step.came)

    @property
    def reason(self) -> str:
        step = self.step
        shown = _quoted(step.shown_error or step.shown)
        came = f"{'raised' if step.error else 'gave'} {_quoted(self.came) or 'nothing'}"
        what = f"shows {shown} and {came}" if shown else came
        where = " in an earlier block" if step.is_setup else ""
        doubt = f", but {self.doubt}" if self.doubt else ""
        return f"`{_quoted(step.source)}`{where} {what}{doubt}"


def _quoted(text: str) -> str:
    return fold(clip(text, _LONGEST_QUOTED))


def mismatches(steps: Sequence[Step], is_own: Callable[[StepError], bool]) -> list[Mismatch]:
    """Up to the first exception that is not shown, since later steps may rest on that one."""
    found = []
    for number, step in enumerate(steps):
        if step.error and (
            cause := obstacles.cause_of(step.error.failures, at_least=Weight.EXHAUSTED)
        ):
            raise obstacles.obstructed(f"`{_quoted(step.source)}` could not be run", cause)
        if step.skipped or _holds(step) or (step.is_setup and not step.error):
            continue
        found.append(_weigh(step, steps[:number], is_own))
        if step.error:
            break
    return found


def _weigh(step: Step, earlier: Sequence[Step], is_own: Callable[[StepError], bool]) -> Mismatch:
    error = step.error
    if error and error.in_import and "ModuleNotFoundError" not in error.classes:
        return Mismatch(step, Outcome.ERROR, "that came from loading a module")
    if step.is_setup:
        return Mismatch(step, Outcome.INCONCLUSIVE, "this one builds on it")
    if doubt := doubt_about(step, earlier):
        return Mismatch(step, Outcome.INCONCLUSIVE, doubt)
    if error and not is_own(error):
        return Mismatch(step, Outcome.ERROR, "that came from a dependency")
    return Mismatch(step, Outcome.FAIL)


def _holds(step: Step) -> bool:
    shown, came = tidy(step.shown), tidy(step.came)
    if step.error:
        # An exception is compared by class: its wording is rarely meant as a promise.
        is_shown = step.shown_error or _BARE_EXCEPTION.match(shown)
        named = _EXCEPTION.findall(shown) if is_shown else []
        return any(name in step.error.classes for name in named)
    if step.shown_error or step.is_cut:
        return not shown
    if not shown or (not came and all(line.startswith("#") for line in shown.split("\n"))):
        return True
    dots = "-ELLIPSIS" not in step.directives
    if agree(shown, came or "None", dots=dots):
        return True
    # Some authors show a value as it prints.
    return step.as_text is not None and not value_in(shown) and shown == tidy(step.as_text)


def shows_something(steps: Sequence[Step]) -> bool:
    """Whether what ran is the example, and not only the imports for steps that are skipped."""
    own = [step for step in steps if not step.is_setup]
    ran = [step for step in own if not step.skipped]
    if len(ran) == len(own):
        return bool(ran)
    if any(step.shown for step in own):
        return any(step.shown for step in ran)
    return not all(step.source.startswith(("import ", "from ")) for step in ran)

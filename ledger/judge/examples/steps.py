"""From the steps of one example to a judgement."""

import ast
import re
from collections import Counter
from collections.abc import Callable, Sequence

from msgspec import Struct

from ledger.judge import obstacles
from ledger.judge.examples.outputs import agree, expression, tidy, tokens, value_in
from ledger.judge.obstacles import Weight
from ledger.model.outcome import Outcome
from ledger.model.replies import Step, StepError
from ledger.model.values import clip, fold

_STANDARD_DIRECTIVES = {
    *("SKIP", "ELLIPSIS", "NORMALIZE_WHITESPACE", "IGNORE_EXCEPTION_DETAIL", "FAIL_FAST"),
    *("DONT_ACCEPT_TRUE_FOR_1", "DONT_ACCEPT_BLANKLINE", "REPORT_ONLY_FIRST_FAILURE"),
    *("REPORT_UDIFF", "REPORT_CDIFF", "REPORT_NDIFF"),
}
_BY_INFLUENCE = {
    "network": "the example uses the network",
    "chance": "the example uses chance",
    "machine": "the example depends on the machine or its files",
    "unknown": "the example does too much to tell what it depends on",
}
_BY_CLASS = {
    "NameError": "the example does not define that name",
    "SyntaxError": "that may be pseudo-code, or for another Python",
    "EOFError": "it reads standard input",
    "OSError": "it needs a file, a program or the network",
    "SystemExit": "it may need a command line",
}
_OF_THE_MACHINE = re.compile(r"\b(environ|getenv|argv|stdin|__file__|sys\.\w*(version|platform))")
_OF_CHANCE = re.compile(r"\b(random|rand[a-z]*|shuffle)\b|(?<![\w.])(id|hash)\(")
_PLACEHOLDER = re.compile(
    r"""(?i)[(\[{,=]\s*\.\.\.\s*([)\]},]|$)|['"](\.\.\.|<[\w -]+>)['"]|\byour[-_ ]|path/to/"""
)
_FORETOLD = re.compile(r"(?i)#.*(raise|error|exception|fail|throw|invalid|wrong)")
_LONGEST_QUOTED = 160
_EXCEPTION = re.compile(r"(?m)^\s*(?:\w+\.)*([A-Z]\w*)(?::|$)")
_BARE_EXCEPTION = re.compile(r"(?:\w+\.)*[A-Z]\w*(Error|Exception)(:|$)|Traceback\b")


def doubt_about(step: Step, earlier: Sequence[Step]) -> str | None:
    own = _doubt_about_error(step, step.error) if step.error else _doubt_about_output(step)
    return own or _doubt_about_circumstances(step, earlier)


def _doubt_about_error(step: Step, error: StepError) -> str | None:
    for name, reason in _BY_CLASS.items():
        if name in error.classes:
            return reason
    cause = obstacles.cause_of(error.failures, at_least=Weight.FAINT)
    # The name of what is certainly absent may hold any word.
    if cause and (cause.is_certain or not error.absent):
        return f"it {obstacles.phrase(cause)}"
    if error.absent == "?" or (error.origin == "import" and not error.absent):
        return "it may need an extra or another package"
    if step.guessed:
        return f"the example does not say what `{step.guessed[0]}` is"
    if _FORETOLD.search(step.source):
        return "its comment may say so"
    return None


def _doubt_about_output(step: Step) -> str | None:
    shown, came = tidy(step.shown), tidy(step.came)
    if step.is_cut:
        return "that is too long to compare"
    if step.shown_error:
        return None
    if not came:
        is_echo = value_in(shown) and expression(step.source) and not step.wrote_to_stderr
        return None if is_echo else "what is shown may be a log, or a remark"
    if shown.startswith("#") and not came.startswith("#"):
        return "what is shown may be a remark"
    if agree(shown, came, dots=False, decimals=1):
        return "that may only be rounded"
    if step.as_text is None and shown[1:-1] == came and shown[0] in "'\"":
        return "only the quotes differ"
    if _is_rearranged(step, shown, came):
        return "only the order or the layout differs"
    lines, others = shown.split("\n"), came.split("\n")
    if _begins(lines, others) or _begins(others, lines) or _begins(lines[::-1], others[::-1]):
        return "one is a part of the other"
    if not value_in(shown) and re.search(r"\.\.\.|…|\betc\b|<[a-z][\w -]*>", shown):
        return "what is shown is abridged"
    return None


def _begins(part: list[str], whole: list[str]) -> bool:
    return len(part) < len(whole) and agree("\n".join(part), "\n".join(whole[: len(part)]))


def _is_rearranged(step: Step, shown: str, came: str) -> bool:
    words, others = tokens(shown), tokens(came)
    if not expression(shown):
        # Laid out by hand, perhaps with a comma lost.
        words, others = ([t for t in each if t != ","] for each in (words, others))
        if words == others:
            return True
    if words == others or Counter(words) != Counter(others):
        return False
    # A hash seed does not move numbers, and these calls are all about order.
    is_about_order = re.search(r"sort|revers", step.source)
    return "{" in shown or (not is_about_order and bool(re.search(r"[^\W\d]", shown)))


def _doubt_about_circumstances(step: Step, earlier: Sequence[Step]) -> str | None:
    for directive in step.directives:
        if directive.lstrip("+-") not in _STANDARD_DIRECTIVES:
            return f"it has the vendor's own directive {directive}"
    if any(each.skipped and not each.shown for each in earlier):
        return "a step before it is skipped"
    # Neither chance nor the machine takes a name or a parameter away.
    if step.error and (step.error.absent or "unexpected keyword argument" in step.error.message):
        return None
    steps = [*earlier, step]
    influences = {influence for each in steps for influence in each.influences}
    source = "\n".join(each.source for each in steps)
    # Native code has a clock and dice of its own.
    if _OF_CHANCE.search(source):
        influences.add("chance")
    if _OF_THE_MACHINE.search(source):
        influences.add("machine")
    for influence, reason in _BY_INFLUENCE.items():
        if influence in influences:
            return reason
    if "clock" in influences and _time_could_explain(step):
        return "the example reads the clock or the time zone"
    if _PLACEHOLDER.search(source):
        return "the example has a placeholder"
    return None


def _time_could_explain(step: Step) -> bool:
    """The time changes a value, but neither its type nor which names there are."""
    if step.error:
        return not {"AttributeError", "TypeError", "ImportError"}.intersection(step.error.classes)
    shown, came = value_in(tidy(step.shown)), value_in(tidy(step.came) or "None")
    if isinstance(shown, ast.Call) and isinstance(came, ast.Call):
        return _class_in(shown) == _class_in(came)
    return not shown or not came or _type_of(shown) == _type_of(came)


def _class_in(call: ast.Call) -> str:
    return ast.unparse(call.func).rpartition(".")[2]


def _type_of(node: ast.expr) -> str:
    match node:
        case ast.UnaryOp() | ast.Constant(int() | float()):
            return "number"
        case ast.Constant(value):
            return type(value).__name__
        case ast.Call(args=[], keywords=[_, *_]):
            return "Tuple"  # It may be a named one.
    return type(node).__name__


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

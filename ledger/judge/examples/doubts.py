"""Why a step of an example may differ from what it shows, though the vendor is not wrong."""

import ast
import re
from collections import Counter
from collections.abc import Sequence

from ledger.judge import obstacles
from ledger.judge.examples.outputs import agree, expression, tidy, tokens, value_in
from ledger.judge.obstacles import Weight
from ledger.model.replies import Step, StepError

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


def doubt_about(step: Step, earlier: Sequence[Step]) -> str | None:
    """Reads on from "but". None if nothing explains the difference."""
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

"""Finding the error in what a failed program wrote. Its last line is often only advice."""

import re

from msgspec import Struct

from ledger.model.concealing import portion
from ledger.model.values import clip

_TRACEBACK = re.compile(
    r"^Traceback \(most recent call last\):\n((?: .*\n)+)(([\w.]+):? ?(.*))", re.MULTILINE
)
_FRAME = re.compile(r'^[ |]+File "(.*)", line \d+(?:, in (.*))?', re.MULTILINE)
_LINE = re.compile(r"\S.*")
_ASIDE = re.compile(r"(?i)warning\b|warnings\.warn|^\W*(hint|note|notice|usage|help|try|see)\b")
# The surest signs come first.
_SIGNS = (
    re.compile(r"(?i)(error|exception|fatal|panic)(\[\w+\])?[:!\]]"),
    re.compile(r"(?i)\b(error|fatal|failed|cannot|could not|unable|invalid|no such|denied)\b"),
)


class Traceback(Struct, frozen=True):
    exception: str
    message: str
    # The file and the function of each, outermost first.
    frames: list[tuple[str, str]]


def tracebacks(output: str) -> list[Traceback]:
    return [
        Traceback(found[3], portion(output, *found.span(4)), _FRAME.findall(found[1]))
        for found in _TRACEBACK.finditer(output)
    ]


def complaint(output: str) -> str:
    """The line that says what went wrong; failing that, the last that is no aside."""
    if raised := list(_TRACEBACK.finditer(output)):
        return clip(portion(output, *raised[-1].span(2)))
    lines = list(_LINE.finditer(output))
    lines = [line for line in lines if not _ASIDE.search(line[0])] or lines
    telling = (line for sign in _SIGNS for line in lines if sign.search(line[0]))
    chosen = next(telling, lines[-1] if lines else None)
    return clip(portion(output, *chosen.span()).strip()) if chosen else ""

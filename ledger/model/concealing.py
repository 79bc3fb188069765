"""Cutting text without cutting through a secret.

A verdict is judged on the real value, and the words about it are scrubbed afterwards. By then a
cut would have left part of a secret that nothing recognises, so every cut goes through `portion`.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

Cutter = Callable[[str, int, int], str]
_cutter: ContextVar[Cutter | None] = ContextVar("cutter", default=None)


class OwnRecord(dict[str, Any]):
    """Evidence whose keys are ours, so that only what it holds is scrubbed."""


@contextmanager
def concealing(cutter: Cutter) -> Iterator[None]:
    """For the check of one claim, in this thread."""
    token = _cutter.set(cutter)
    try:
        yield
    finally:
        _cutter.reset(token)


def portion(text: str, start: int, end: int) -> str:
    """`text[start:end]`, to be shown and never judged: a secret that it touches is hidden."""
    cutter = _cutter.get()
    return cutter(text, start, end) if cutter else text[start:end]

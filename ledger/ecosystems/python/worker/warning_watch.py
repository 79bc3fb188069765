"""Notes every warning, and when it was issued, whatever filters are in force."""

from __future__ import annotations

import sys
import traceback
import warnings
from collections.abc import Sequence
from typing import Any

from .blame import identify
from .encoding import drawn_from

MOST_WARNINGS = 1000
_ALWAYS = ("always", None, Warning, None, 0)
# No public hook outlasts `logging.captureWarnings` or `catch_warnings(record=True)`.
_warnings: Any = warnings


class _Filters(list):  # type: ignore[type-arg]
    """Takes no filter that hides a warning. `catch_warnings` works on a plain copy, as ever."""

    keeps_errors = False

    def insert(self, index: Any, rule: Any) -> None:
        if self.keeps_errors:
            super().insert(index, rule if rule[0] == "error" else ("always", *rule[1:]))
        elif _ALWAYS not in self:
            super().insert(0, _ALWAYS)


class WarningWatch:
    def __init__(self, names: Sequence[str]) -> None:
        self.stage = "loading"
        self.overflowed = False
        self._names = names
        self._seen: dict[tuple[type, str, str], dict[str, Any]] = {}

    def start(self, *, keeps_errors: bool) -> None:
        """With `keeps_errors`, a filter that turns a warning into an exception still does."""
        filters = _Filters([_ALWAYS])
        filters.keeps_errors = keeps_errors
        for rule in reversed(warnings.filters):
            filters.insert(0, rule)
        _warnings.filters = filters
        _warnings._filters_mutated()
        show, writer = _warnings._showwarnmsg, _warnings._showwarnmsg_impl

        def note_and_show(issued: warnings.WarningMessage) -> None:
            is_caught = _warnings._showwarnmsg_impl is not writer
            self._note(issued.message, is_caught)
            if is_caught:
                show(issued)

        _warnings._showwarnmsg = note_and_show

    def report(self) -> dict[str, Any]:
        return {"warnings": list(self._seen.values()), "more_warnings": self.overflowed}

    def _note(self, warning: Any, is_caught: bool) -> None:
        running = {frame.f_code for frame, _ in traceback.walk_stack(sys._getframe())}
        # Converting a result may touch deprecated attributes, which the call did not.
        if self.stage == "converting" and drawn_from.__code__ not in running:
            return
        if self.stage == "loading" and _is_running_a_module():
            when = "loading"
        elif is_caught:
            when = "caught"
        else:
            when = "importing" if _is_running_a_module() else "calling"
        key = type(warning), str(warning), when
        if key in self._seen:
            return
        if len(self._seen) < MOST_WARNINGS:
            self._seen[key] = {**identify(warning, self._names), "when": when}
        else:
            self.overflowed = True


def _is_running_a_module() -> bool:
    return any(
        frame.f_code.co_name == "_find_and_load"
        or (frame.f_code.co_name == "<module>" and frame.f_globals.get("__name__") == "_probe")
        for frame, _ in traceback.walk_stack(sys._getframe())
    )

"""Figures as a reader wants them: 0.9667, not 0.9666666666666667."""

import re

from ledger.model.claim import Claim, Probe

# The first alternative passes over quoted text.
_NUMBER = re.compile(r'"[^"]*"|(?<![\w.])(\d+\.\d+|\d+)(?!\w|\.\d)')
_LONG = 7
_DIGITS = 4


def rounded(reason: str, claim: Claim) -> str:
    """Unless the digits are the point, or rounding would change how two figures compare."""
    if not all(map(_is_about_size, claim.probes)):
        return reason
    exact = [number for number in _NUMBER.findall(reason) if number]
    if _ranks(exact) != _ranks([_shorter(number) for number in exact]):
        return reason
    return _NUMBER.sub(lambda found: _shorter(found[1]) if found[1] else found[0], reason)


def _is_about_size(probe: Probe) -> bool:
    if probe.kind in ("compare", "measure"):
        return True
    return any(key in probe.options for key in ("at_least", "at_most", "figure"))


def _ranks(numbers: list[str]) -> list[int]:
    ordered = sorted(map(float, numbers))
    return [ordered.index(float(number)) for number in numbers]


def _shorter(number: str) -> str:
    whole, _, fraction = number.partition(".")
    if len(fraction) < _LONG:
        return number
    zeros = len(fraction) - len(fraction.lstrip("0"))
    places = _DIGITS + zeros if whole == "0" else max(1, _DIGITS - len(whole))
    return f"{float(number):.{places}f}"

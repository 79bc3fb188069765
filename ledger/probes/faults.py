"""What the kinds share in stating a FAIL as a fault. Code stands between backticks."""

from ledger.model.claim import Probe
from ledger.model.evidence import Finding
from ledger.model.outcome import Outcome


def code(target: str) -> str:
    """A dotted name as its maintainer would say it: `Box.get_row`, `httpx.get`."""
    parts = target.split(".")
    is_class = len(parts) > 1 and parts[-1][:1].isupper()
    is_method = len(parts) > 2 and parts[-2][:1].isupper()
    if is_class or is_method:
        parts = parts[-1:] if is_class else parts[-2:]
    return f"`{'.'.join(parts)}`"


def does_not(verb: str, once_held: bool) -> str:
    return f"no longer {verb}s" if once_held else f"does not {verb}"


def is_absent(probe: Probe, finding: Finding) -> bool:
    """Whether it failed because what it looked for is not there, and not over a value."""
    saw_nothing = not finding.has_observed and not finding.has_details
    return finding.outcome == Outcome.FAIL and probe.matchers.expects_presence and saw_nothing

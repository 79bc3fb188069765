"""What the kinds that start a program share."""

from collections.abc import Iterator

from ledger.model.claim import Probe
from ledger.probes.options import relative_path


def scripts_named(probe: Probe) -> Iterator[str]:
    """The working directory starts empty, so files under probes/ that it names are copied in."""
    for argument in probe.target:
        if argument.removeprefix("./").startswith("probes/") and ".." not in argument:
            yield relative_path(argument)

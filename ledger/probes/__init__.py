"""The probe kinds. A new kind is one module, one line here, and one section of the docs."""

from ledger.model.claim import Probe
from ledger.probes import (
    attribute,
    call,
    code,
    command,
    commit,
    docstring,
    field,
    github,
    metadata,
    parameter,
    readme,
    script,
)
from ledger.probes.kind import Kind

KINDS: dict[str, Kind] = {
    kind.name: kind
    for kind in (
        attribute.KIND,
        parameter.KIND,
        field.KIND,
        docstring.KIND,
        code.KIND,
        metadata.KIND,
        call.KIND,
        script.KIND,
        command.KIND,
        readme.KIND,
        github.PULL_REQUEST,
        github.ISSUE,
        commit.KIND,
    )
}


def reads_release(probe: Probe) -> bool:
    """Whether the claim's `package` has any bearing on this probe."""
    return KINDS[probe.kind].reads_release(probe)

"""The probe kinds. A new kind is one module, one line here, and one section of the docs."""

from ledger.probes.kind import Kind
from ledger.probes.kinds import (
    attribute,
    call,
    code,
    command,
    commit,
    compare,
    docstring,
    field,
    file,
    github,
    metadata,
    parameter,
    readback,
    readme,
    results,
    script,
)

KINDS: dict[str, Kind] = {
    kind.name: kind
    for kind in (
        attribute.KIND,
        parameter.KIND,
        field.KIND,
        docstring.KIND,
        code.KIND,
        file.KIND,
        metadata.KIND,
        call.KIND,
        script.KIND,
        command.KIND,
        readme.KIND,
        github.PULL_REQUEST,
        github.ISSUE,
        commit.KIND,
        results.KIND,
        compare.KIND,
        readback.KIND,
    )
}

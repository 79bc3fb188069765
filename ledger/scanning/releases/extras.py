"""The extras that a project asks for, and that a release does not have."""

import re
from collections.abc import Iterator
from email.parser import HeaderParser

from ledger.ecosystems.python.requirements import canonical_name
from ledger.ecosystems.releases import Release
from ledger.engine.setup_context import SetupContext
from ledger.model.errors import CannotCheck
from ledger.model.reports.scan import Notice
from ledger.scanning.context import ScanContext
from ledger.scanning.releases.dependency import Listed

# Old metadata names its extras only in the markers of its requirements.
_IN_A_MARKER = re.compile(r"""extra\s*==\s*["']([^"']+)""")


def missing_extras(listed: Listed, context: ScanContext) -> list[Notice]:
    """Installers only warn of these, and then leave out what the extra would have brought."""
    return list(_missing(listed, context)) if listed.allowed else []


def _missing(listed: Listed, context: ScanContext) -> Iterator[Notice]:
    ends = listed.ends
    if not listed.range.has_lower_bound:
        del ends["floor"]
    for release in dict.fromkeys(listed.allowed[place] for place in ends.values()):
        for line in listed.range.lines:
            for extra in line.extras if line.allows(release.version) else ():
                offered = _extras_of(release, context)
                if offered is None or canonical_name(extra) in offered:
                    continue
                name = f"{line.name}[{extra}]"
                reason = f"{release} has no extra `{extra}`, so asking for it installs nothing more"
                yield Notice(
                    "extra", name, line.file, line.line, line.name, release.version, reason
                )


def _extras_of(release: Release, context: ScanContext) -> set[str] | None:
    """None if that is not known: without a wheel, a build may still add some."""
    if not release.is_prebuilt:
        return None
    try:
        setup = SetupContext.of({"package": f"{release.name}=={release.version}"}, context.run)
        headers = HeaderParser().parsestr(setup.metadata())
    except CannotCheck:
        return None
    marked = _IN_A_MARKER.findall("\n".join(headers.get_all("Requires-Dist", [])))
    return {canonical_name(extra) for extra in (*headers.get_all("Provides-Extra", []), *marked)}

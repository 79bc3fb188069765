"""What a release's metadata states: its requirements and its extras."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from email.parser import HeaderParser

from packaging.requirements import InvalidRequirement, Requirement

from ledger.ecosystems.python.requirements import canonical_name, name_in
from ledger.engine.run_context import RunContext
from ledger.model.errors import CannotCheck
from ledger.model.reports.scan import Notice
from ledger.model.setup import Setup
from ledger.scanning.project.ranges import Range
from ledger.uses.cache import cached

_IN_A_MARKER = re.compile(r"""extra\s*==\s*["']([^"']+)""")


def requirements_of(pin: str, run: RunContext) -> list[Requirement]:
    """Raises CannotCheck."""

    def read() -> list[Requirement]:
        return [each for text in _headers(pin, run)["Requires-Dist"] for each in _parsed(text)]

    return run.once(("requirements", pin), read)


def extras_named_in(marker: object) -> set[str]:
    return set(map(canonical_name, _IN_A_MARKER.findall(str(marker))))


def missing_extras(declared: Range, versions: Iterable[str], run: RunContext) -> Iterator[Notice]:
    """Installers only warn of these, and then leave out what the extra would have brought."""
    for version in dict.fromkeys(versions):
        # `--upgrade` may name a release that no line allows.
        for line in [each for each in declared.lines if each.allows(version)] or declared.lines:
            for extra in line.extras:
                if _lacks_extra(f"{line.name}=={version}", extra, run):
                    name, lacks = f"{line.name}[{extra}]", f"{version} has no extra `{extra}`"
                    reason = f"{line.name} {lacks}, so asking for it installs nothing more"
                    yield Notice("extra", name, line.file, line.line, line.name, version, reason)


def _lacks_extra(pin: str, extra: str, run: RunContext) -> bool:
    with suppress(CannotCheck):
        # Without a wheel, a build may still add some.
        if run.packages().release(Setup(pin)).is_prebuilt:
            headers = _headers(pin, run)
            # Old metadata names its extras only in the markers of its requirements.
            offered = extras_named_in("\n".join(headers["Requires-Dist"]))
            offered.update(map(canonical_name, headers["Provides-Extra"]))
            return canonical_name(extra) not in offered
    return False


def _headers(pin: str, run: RunContext) -> dict[str, list[str]]:
    """Cached, as they may have to be read out of a wheel with thousands of files."""
    packages, setup = run.packages(), Setup(pin)

    def read() -> dict[str, list[str]]:
        headers = HeaderParser().parsestr(packages.metadata(setup))
        return {name: headers.get_all(name, []) for name in ("Requires-Dist", "Provides-Extra")}

    return cached(("metadata", repr(packages.release(setup))), dict[str, list[str]], read)


def _parsed(text: str) -> Iterator[Requirement]:
    try:
        yield Requirement(text)
    except InvalidRequirement:
        # Old releases have bounds such as `>=3.6.*`, which installers forgive.
        if name_in(text) and "extra" not in text.partition(";")[2]:
            yield Requirement(name_in(text))

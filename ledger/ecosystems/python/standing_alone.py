"""Whether a release needs no other. Reading that is much quicker than a run of the resolver."""

from email.parser import HeaderParser

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet

from ledger.ecosystems.python.releases import PythonRelease
from ledger.ecosystems.python.uv import own_python
from ledger.model.errors import Broken
from ledger.system.network.downloads import Downloads

# uv will download it again.
_LARGEST_WHEEL = 1 << 20


def stands_alone(release: PythonRelease, downloads: Downloads) -> bool:
    """On this Python, and without extras. False wherever it takes a resolver to tell."""
    if len(release.wheels) != 1:
        return False
    (wheel,) = release.wheels
    if not wheel.name.endswith("py3-none-any.whl") or not 0 < (wheel.size or 0) <= _LARGEST_WHEEL:
        return False
    try:
        headers = HeaderParser().parsestr(release.metadata(downloads))
        pythons = SpecifierSet(headers.get("Requires-Python", ""))
        markers = [Requirement(text).marker for text in headers.get_all("Requires-Dist", [])]
        needs_another = any(not marker or marker.evaluate({"extra": ""}) for marker in markers)
    except (Broken, ValueError):
        return False
    return pythons.contains(own_python().version, prereleases=True) and not needs_another

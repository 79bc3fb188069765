"""From what a claim declares to an exact Python and exact pins."""

import os
from collections.abc import Iterator, Sequence

from msgspec import Struct, field

from ledger.ecosystems.python.index.package_index import PackageIndex
from ledger.ecosystems.python.projects import ProjectWheel
from ledger.ecosystems.python.releases import PythonRelease
from ledger.ecosystems.python.requirements import EXACT_PIN, canonical_name, extras_in, name_in
from ledger.ecosystems.python.uv import Python, Steering, Unsatisfiable, Uv, own_python
from ledger.model.errors import Broken, NoWheel, Unavailable
from ledger.model.setup import Setup, is_project
from ledger.model.times import today
from ledger.model.values import digest
from ledger.system.files import read_record, write_record
from ledger.system.network.downloads import Downloads
from ledger.system.resources import Resources

# pytest and what only it needs. One as old as a release seldom runs on today's Python.
_NEVER_HELD_BACK = ("pytest", "pluggy", "iniconfig")
# To be downloaded just for its metadata, since uv will download it again.
_LARGEST_WHEEL = 1 << 20


class Resolution(Struct, frozen=True):
    python: Python
    pins: tuple[str, ...]
    day: str = field(default_factory=today)

    def is_settled(self, pins: Sequence[str], cutoff: str | None = None) -> bool:
        """Whether no later upload can change it: it has only these pins, or is past its cut-off."""
        if cutoff and cutoff < self.day:
            return True
        exact = filter(None, map(EXACT_PIN.fullmatch, pins))
        given = {f"{canonical_name(pin[1])}=={pin[0].rpartition('=')[2].strip()}" for pin in exact}
        return bool(given) and given.issuperset(self.pins)


class Resolver:
    def __init__(
        self, uv: Uv, index: PackageIndex, downloads: Downloads, resources: Resources
    ) -> None:
        self._folder, self._downloads = resources.cache / "resolutions", downloads
        self._uv, self._index, self._refresh = uv, index, resources.refresh

    def resolve(
        self, setup: Setup, release: PythonRelease | None, projects: Sequence[ProjectWheel] = ()
    ) -> Resolution:
        """A resolution holds for the day, or for good if it is pinned or past its cut-off."""
        cutoff = _cutoff(setup, release)
        requirements = [text for text in setup.extra if not is_project(text)]
        requirements += [wheel.to_resolve(release.name if release else None) for wheel in projects]
        if setup.has_pytest:
            requirements.append("pytest")
        if release:
            extras = extras_in(setup.package or "")
            requirements.insert(0, f"{release.name}{extras}=={release.version}")
        if requirements:
            self._index.settings.insist()
        key = (requirements, setup.python or own_python().path, setup.build, cutoff)
        path = self._folder / f"{digest(key, self._index.settings.identity)}.json"
        earlier = read_record(path, Resolution)
        if self._refresh or not earlier or not os.path.exists(earlier.python.path):
            earlier = None
        elif earlier.day == today() or earlier.is_settled(requirements, cutoff):
            return earlier
        try:
            fresh = self._search(setup, release, requirements, cutoff)
            self._index.confirm(fresh.pins)
        except Unavailable:
            # The probe still runs for real, and its evidence lists the pins that it ran on.
            if earlier:
                return earlier
            raise
        write_record(path, fresh)
        return fresh

    def steered(
        self, requirements: Sequence[str], python: Python, steering: Steering
    ) -> tuple[str, ...]:
        """The pins for that Python, from wheels only."""
        self._index.settings.insist()
        key = (requirements, python.path, repr(steering))
        path = self._folder / f"{digest(key, self._index.settings.identity)}.json"
        earlier = None if self._refresh else read_record(path, Resolution)
        given = [*requirements, *steering.preferred]
        if earlier and (earlier.day == today() or earlier.is_settled(given)):
            return earlier.pins
        options = self._options(None, [], None)
        if self._uv.online:
            # uv's own copy of a listing may be older than the release that is asked for.
            options += [f"--refresh-package={name_in(text)}" for text in requirements[:1]]
        pins = tuple(self._uv.resolve(requirements, python, options, False, steering))
        self._index.confirm(pins)
        write_record(path, Resolution(python, pins))
        return pins

    def pythons(self, named: str | None, allowed: str) -> Iterator[Python]:
        """The one that is named, or else each minor version that a project allows, best first."""
        if named:
            yield from self._candidates(Setup(python=named), None)
            return
        seen = set()
        for python in self._installed():
            if python.numbers[:2] not in seen and admits(allowed, python):
                seen.add(python.numbers[:2])
                yield python
        if not seen:
            yield own_python()

    def _search(
        self,
        setup: Setup,
        release: PythonRelease | None,
        requirements: list[str],
        cutoff: str | None,
    ) -> Resolution:
        options = self._options(release, requirements, cutoff)
        if cutoff and setup.has_pytest:
            options += [f"--exclude-newer-package={name}=false" for name in _NEVER_HELD_BACK]
        failure: Broken | None = None
        for python in self._candidates(setup, release):
            if not requirements:
                return Resolution(python, pins=())
            if (
                release
                and python == own_python()
                and (pin := self._only_pin(release, requirements))
            ):
                return Resolution(python, (pin,))
            try:
                pins = self._uv.resolve(requirements, python, options, setup.build)
                return Resolution(python, tuple(pins))
            except (NoWheel, Unsatisfiable) as error:
                failure = failure or error
        if failure and cutoff:
            raise type(failure)(f"{failure} (Dependencies are held back to {cutoff}.)")
        if failure:
            raise failure
        assert release
        which = f"Python {setup.python}" if setup.python else "every installed Python"
        raise Unavailable(
            f"{release} needs Python {release.requires_python}, which excludes {which}"
        )

    def _only_pin(self, release: PythonRelease, requirements: list[str]) -> str | None:
        """As uv would write it, if the release is all that is asked for and needs nothing."""
        from packaging.version import Version

        is_plain = requirements == [f"{release.name}=={release.version}"]
        # uv's own copy of the listing may lack a new release, and only resolving renews it.
        is_settled = release.published and release.published < today()
        if is_plain and is_settled and self._uv.online and _stands_alone(release, self._downloads):
            return f"{canonical_name(release.name)}=={Version(release.version)}"
        return None

    def _options(
        self, release: PythonRelease | None, requirements: list[str], cutoff: str | None
    ) -> list[str]:
        options = []
        if self._refresh and self._uv.online:
            options.append("--refresh")
        # uv's own copy of the listing may be older than a release that has just come out.
        if release and self._uv.online and (not release.published or release.published >= today()):
            options += ["--refresh-package", release.name]
        if cutoff:
            options += ["--exclude-newer", f"{cutoff}T23:59:59.999Z"]
            for pin in filter(None, map(EXACT_PIN.fullmatch, requirements)):
                options += ["--exclude-newer-package", f"{pin[1]}=false"]
        return options

    def _candidates(self, setup: Setup, release: PythonRelease | None) -> Iterator[Python]:
        named = False
        for python in self._installed():
            if setup.python and not f"{python.version}.".startswith(f"{setup.python}."):
                continue
            named = True
            if not release or admits(release.requires_python, python):
                yield python
                if setup.python:
                    return
        if not named:
            raise Unavailable(f"Python {setup.python} is not installed")

    def _installed(self) -> Iterator[Python]:
        yield own_python()
        yield from (python for python in self._uv.pythons if python != own_python())


def _stands_alone(release: PythonRelease, downloads: Downloads) -> bool:
    """Whether it needs no other package here. Reading that is much quicker than resolving."""
    from email.parser import HeaderParser

    from packaging.requirements import Requirement
    from packaging.specifiers import SpecifierSet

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


def _cutoff(setup: Setup, release: PythonRelease | None) -> str | None:
    if setup.as_of == "release" and release and not release.published:
        raise Broken(f"the index does not say when {release} came out; drop `dependencies_as_of`")
    return setup.last_day(release.published if release else None)


def admits(requires_python: str | None, python: Python) -> bool:
    from packaging.specifiers import InvalidSpecifier, SpecifierSet

    try:
        return SpecifierSet(requires_python or "").contains(python.version, prereleases=True)
    except InvalidSpecifier:
        return True

"""Python as an `Ecosystem`. `packaging` is slow to import, so each method imports what it uses."""

import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from shlex import quote
from typing import TYPE_CHECKING

from ledger.ecosystems.interface import HeaderMeaning, Language, Packages, Version
from ledger.ecosystems.python import HASH_SEED
from ledger.ecosystems.python.requirements import (
    EXACT_PIN,
    canonical_name,
    extras_in,
    name_in,
    project_in,
)
from ledger.model.claim import Claim
from ledger.model.evidence import RecordedEnvironment
from ledger.model.setup import NPM_PREFIX, Setup

if TYPE_CHECKING:
    from ledger.system.network.settings import NetworkSettings
    from ledger.system.resources import Resources

_SIMPLE_REQUIREMENT = re.compile(r"[A-Za-z0-9]([\w.-]*[A-Za-z0-9])?(==\d+(\.\d+)*)?", re.ASCII)


class PythonEcosystem:
    installer_folder = "uv"
    prefix = ""
    tools = "pip and Python"
    canonical_name = staticmethod(canonical_name)

    @property
    def language(self) -> Language:
        from ledger.ecosystems.python.language import PythonLanguage

        return PythonLanguage(HASH_SEED)

    def setup_mistakes(self, claim: Claim) -> Iterator[tuple[str, str]]:
        if claim.setup.own_project and claim.setup.existing:
            yield "environment", "`package` names a folder, which is built. Remove `environment`."
        for text in claim.setup.extra:
            if text.startswith(NPM_PREFIX):
                yield "with", f"{text} is an npm package, so `package` must be one: npm:NAME."

    def read_package(self, text: str) -> str:
        if "@" in text or ";" in text:
            raise ValueError("name a release in the index; for anything else, use `environment`.")
        return self.read_requirement(text)

    def read_requirement(self, text: str) -> str:
        if _SIMPLE_REQUIREMENT.fullmatch(text):
            return text
        from packaging.requirements import InvalidRequirement, Requirement

        try:
            return str(Requirement(text))
        except InvalidRequirement:
            raise ValueError("write a requirement, such as name==1.2.3 or name>=2.") from None

    def read_range(self, text: str) -> Callable[[str], bool]:
        from packaging.specifiers import InvalidSpecifier, SpecifierSet

        is_bare_version = text[:1].isdigit()
        try:
            wanted = SpecifierSet(f"=={text}" if is_bare_version else text)
        except InvalidSpecifier:
            raise ValueError("takes a specifier, such as '>=3,<4'.") from None
        return lambda version: wanted.contains(version, prereleases=True)

    def header_meaning(self, name: str) -> HeaderMeaning | None:
        from ledger.ecosystems.python.requirement_matching import MEANINGS

        return MEANINGS.get(name)

    def parse_version(self, text: str) -> Version | None:
        from packaging import version

        try:
            return version.Version(text)
        except version.InvalidVersion:
            return None

    def sort_versions(self, versions: Iterable[str]) -> list[str]:
        """What is no version, as an installed package may have, counts as 0."""
        zero = self.parse_version("0")
        return sorted(versions, key=lambda text: (self.parse_version(text) or zero, text))

    def pin(self, package: str, version: str) -> str:
        # The index's package of a project's name may be anybody's.
        if project_in(package):
            return package
        return f"{name_in(package)}{extras_in(package)}=={version}"

    def is_pinned(self, package: str) -> bool:
        return bool(EXACT_PIN.fullmatch(package))

    def recorded_setup(self, package: str | None, recorded: RecordedEnvironment) -> Setup:
        name = canonical_name(name_in(package or ""))
        own = (f"{name}==", f"{name} @ ")
        dependencies = tuple(
            project_in(pin) or pin for pin in recorded.packages or () if not pin.startswith(own)
        )
        return Setup(package, extra=dependencies, python=_minor_version(recorded))

    def install_commands(
        self, recorded: RecordedEnvironment, release: str | None, programs: str
    ) -> list[str]:
        from ledger.ecosystems.python.snippets import TOOLS

        if "importlib.metadata" not in programs:
            release = None
        if recorded.packages is None:
            python, pins = "python3", [release] if release else []
        else:
            python, pins = f"python{_minor_version(recorded)}", list(recorded.packages)
        commands = [f'"${{PYTHON:-{python}}}" -m venv venv']
        if published := [pin for pin in pins if not project_in(pin)]:
            commands.append(f"venv/bin/pip install -q --no-deps {' '.join(map(quote, published))}")
        for path in filter(None, map(project_in, pins)):
            # pip builds in place, and would leave its files in the project.
            commands.append('copy="$(mktemp -d)"')
            commands.append(f'(cd "$WORKSPACE"; cp -R {quote(path)}/. "$copy")')
            commands.append('venv/bin/pip install -q --no-deps "$copy"')
        if tools := [name for name in TOOLS if re.search(rf"(?m)^import .*\b{name}", programs)]:
            commands.append(f"venv/bin/pip install -q {' '.join(tools)}")
        return commands

    def install_line(
        self, claim: Claim, recorded: RecordedEnvironment, release: str | None, until: str
    ) -> str:
        pins = {canonical_name(name_in(pin)): pin for pin in recorded.packages or ()}
        wanted = [
            _pinned(each, pins.get(canonical_name(name_in(each)))) for each in claim.setup.extra
        ]
        if project := claim.setup.own_project:
            wanted.insert(0, str(project))
        elif claim.package:
            wanted.insert(0, _pinned(claim.package, release))
        if not wanted:
            return ""
        installer = f"uv pip install --exclude-newer {quote(until)}" if until else "pip install"
        return " ".join([installer, *map(quote, wanted)])

    def network_settings(self, root: Path) -> "NetworkSettings":
        from ledger.ecosystems.python.index.settings import index_settings

        return index_settings(root).network

    def identity(self, root: Path) -> object | None:
        from ledger.ecosystems.python.index.settings import index_settings

        settings = index_settings(root)
        # Other Pythons are looked for in these.
        places = [os.environ.get(name) for name in ("PATH", "PYENV_ROOT", "UV_PYTHON_INSTALL_DIR")]
        python = os.path.realpath(sys.executable), sys.version
        return None if settings.refusal else (settings.identity, settings.strategy, python, places)

    def open(self, resources: "Resources") -> Packages:
        from ledger.ecosystems.python.packages import PythonPackages

        return PythonPackages(resources)

    def clean_cache(self, cache: Path) -> None:
        from ledger.ecosystems.python.uv import clean_cache

        clean_cache(cache)


def _pinned(requirement: str, pin: str | None) -> str:
    """The pin, with the extras that the requirement asks for."""
    if not pin:
        return requirement
    if extras_in(pin):
        return pin
    return pin.replace("==", f"{extras_in(requirement)}==", 1)


def _minor_version(recorded: RecordedEnvironment) -> str:
    """3.12 for 3.12.1: the exact patch release is seldom at hand."""
    return recorded.python.rpartition(".")[0]

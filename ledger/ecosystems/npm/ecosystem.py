"""npm as an `Ecosystem`. Every run imports this, so each method imports what it uses."""

import shutil
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from shlex import quote
from typing import TYPE_CHECKING

from ledger.ecosystems.interface import HeaderMeaning, Language, Packages, Version
from ledger.ecosystems.npm import INSTALLER_FOLDER
from ledger.ecosystems.npm.notation import (
    TAG,
    Requirement,
    SemanticVersion,
    is_range,
    satisfies,
    version_order,
)
from ledger.model.claim import Claim
from ledger.model.evidence import RecordedEnvironment
from ledger.model.setup import NPM_PREFIX, Setup

if TYPE_CHECKING:
    from ledger.system.network.settings import NetworkSettings
    from ledger.system.resources import Resources

_SMALLEST_NODE = 10_000


class NpmEcosystem:
    installer_folder = INSTALLER_FOLDER
    prefix = NPM_PREFIX
    tools = "npm and Node"

    @property
    def language(self) -> Language:
        from ledger.ecosystems.npm.language import JavaScriptLanguage

        return JavaScriptLanguage()

    def setup_mistakes(self, claim: Claim) -> Iterator[tuple[str, str]]:
        for key in ("python", "environment"):
            if key in claim.definition:
                yield key, f"`{key}` is for Python packages. Remove it, or write `{key}: null`."
        for text in claim.setup.extra:
            try:
                self.read_requirement(text)
            except ValueError:
                yield "with", f"{text} is no npm package. Write NAME@RANGE, such as zod@^3."

    def read_package(self, text: str) -> str:
        wanted = Requirement.of(text).wanted
        if not (SemanticVersion.of(wanted) or TAG.fullmatch(wanted) or is_range(wanted)):
            raise ValueError("after the @, write a version, a range such as ^1.2, or a tag.")
        return NPM_PREFIX + text.removeprefix(NPM_PREFIX).strip()

    read_requirement = read_package

    def read_range(self, text: str) -> Callable[[str], bool]:
        if not text:
            return lambda _: True
        if not is_range(text):
            raise ValueError("takes an npm range, such as '>=3 <4'.")
        return lambda version: satisfies(version, text, prereleases=True)

    def canonical_name(self, name: str) -> str:
        return name.removeprefix(NPM_PREFIX)

    def header_meaning(self, name: str) -> HeaderMeaning | None:
        return None

    def parse_version(self, text: str) -> Version | None:
        return SemanticVersion.of(text)

    def sort_versions(self, versions: Iterable[str]) -> list[str]:
        return sorted(versions, key=version_order)

    def pin(self, package: str, version: str) -> str:
        return f"{NPM_PREFIX}{Requirement.of(package).name}@{version}"

    def is_pinned(self, package: str) -> bool:
        return SemanticVersion.of(Requirement.of(package).wanted) is not None

    def recorded_setup(self, package: str | None, recorded: RecordedEnvironment) -> Setup:
        return Setup(package, lockfile=recorded.lockfile)

    def install_commands(
        self, recorded: RecordedEnvironment, release: str | None, programs: str
    ) -> list[str]:
        from ledger.ecosystems.npm.lockfiles import manifest_of

        options = "--ignore-scripts --no-audit --no-fund --loglevel=error >&2"
        if not recorded.lockfile:
            if not release:
                return []
            package = quote(release.removeprefix(NPM_PREFIX))
            return ["echo '{}' > package.json", f"npm install {package} {options}"]
        commands = [
            f"printf '%s\\n' {quote(manifest_of(recorded.lockfile))} > package.json",
            f"printf '%s\\n' {quote(recorded.lockfile)} > package-lock.json",
            f"npm ci {options}",
        ]
        if recorded.built:
            commands.append("npm rebuild --ignore-scripts=false >&2  # Runs install scripts.")
        return commands

    def install_line(
        self, claim: Claim, recorded: RecordedEnvironment, release: str | None, until: str
    ) -> str:
        words = ["npm", "install"]
        if not claim.setup.build:
            words.append("--ignore-scripts")
        if until:
            words.append(f"--before={until}")
        words += [each.removeprefix(NPM_PREFIX) for each in (release or "", *claim.setup.extra)]
        return " ".join(map(quote, words))

    def network_settings(self, root: Path) -> "NetworkSettings":
        from ledger.ecosystems.npm.command import network_settings

        return network_settings(root)

    def identity(self, root: Path) -> object | None:
        from ledger.ecosystems.npm.command import registries

        node = Path(shutil.which("node") or "missing").resolve()
        # A version manager's shim is small or has another name, and may start any Node.
        if node.name != "node" or (status := node.stat()).st_size < _SMALLEST_NODE:
            return None
        return registries(root), str(node), status.st_mtime_ns

    def open(self, resources: "Resources") -> Packages:
        from ledger.ecosystems.npm.packages import NpmPackages

        return NpmPackages(resources)

    def clean_cache(self, cache: Path) -> None:
        from ledger.system.files import lock_of, locked

        folder = cache / INSTALLER_FOLDER
        if folder.is_dir():
            with locked(lock_of(folder)):
                # The cache may be a folder with other things in it, so only npm's own go.
                for part in ("_cacache", "_logs"):
                    shutil.rmtree(folder / part, ignore_errors=True)

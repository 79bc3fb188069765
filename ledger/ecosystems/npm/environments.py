"""Environments: a folder with node_modules, installed once for each lockfile and then cached."""

import os
from contextlib import AbstractContextManager
from pathlib import Path

from msgspec import Struct

from ledger.ecosystems.npm.command import TIME_LIMIT, Node, Npm, find_program
from ledger.ecosystems.npm.lockfiles import manifest_of, packages_in
from ledger.ecosystems.npm.notation import is_range, satisfies
from ledger.model.claim import Claim
from ledger.model.errors import Broken
from ledger.model.evidence import RecordedEnvironment
from ledger.model.values import tail
from ledger.system import seals
from ledger.system.files import discard, kept_from_pruning, lock_of, locked
from ledger.system.sandbox.allowance import Allowance
from ledger.system.sandbox.sandbox import SYSTEM_PATH, Sandbox


class NpmEnvironment(Struct, eq=False):
    folder: Path
    node: Node
    lockfile: str
    # Whether install scripts have run.
    built: bool
    pins: tuple[str, ...]
    search_path: tuple[str, ...]
    readable: tuple[str, ...]

    def __str__(self) -> str:
        return f"Node {self.node.version}"

    @property
    def programs_path(self) -> str:
        return f"{self.folder}/node_modules/.bin:{self.node.program.parent}:{SYSTEM_PATH}"

    def recorded_for(self, claim: Claim) -> RecordedEnvironment:
        return RecordedEnvironment(
            node=self.node.version,
            packages=self.pins,
            lockfile=self.lockfile,
            built=self.built or None,
        )

    def in_use(self) -> AbstractContextManager[None]:
        return kept_from_pruning(self.folder)

    def modules_of(self, name: str) -> list[Path]:
        folder = self.folder / "node_modules" / name
        return [folder] if folder.is_dir() else []

    def may_hide_modules(self, name: str) -> bool:
        return False

    def programs_of(self, name: str) -> set[str]:
        package = packages_in(self.lockfile).get(f"node_modules/{name}")
        return set(package.programs) if package else set()

    def shortfall_for(self, name: str) -> str:
        if not (package := packages_in(self.lockfile).get(f"node_modules/{name}")):
            return ""
        wanted = package.node_range
        if wanted and is_range(wanted) and not satisfies(self.node.version, wanted):
            return f"It asks for Node {wanted}, and this is {self.node.version}."
        if package.has_install_script and not self.built:
            return "Its install script was not run; `build: true` runs it."
        return ""

    def is_intact(self) -> bool:
        try:
            return seals.is_sealed(self.folder, self._files())
        except OSError:
            return False

    def install(self, what: str, npm: Npm, sandbox: Sandbox) -> None:
        for folder, package in packages_in(self.lockfile).items():
            if package.resolved and not package.resolved.startswith(("http://", "https://")):
                raise Broken(f"{what} failed: {folder} is no published tarball, and needs a build")
        with locked(lock_of(self.folder)):
            if self.is_intact():
                return
            discard(self.folder)
            self.folder.mkdir(parents=True)
            (self.folder / "package.json").write_text(manifest_of(self.lockfile), "utf-8")
            (self.folder / "package-lock.json").write_text(self.lockfile, "utf-8")
            npm.run(what, self.folder, "ci")
            if self.built:
                self._run_install_scripts(what, sandbox)
            seals.seal(self.folder, self._files())

    def _run_install_scripts(self, what: str, sandbox: Sandbox) -> None:
        """With no network, and none of the user's settings."""
        npm = self._npm_script()
        allowance = Allowance(
            TIME_LIMIT,
            readable=[*self.node.readable, str(npm.parent.parent)],
            writable=[str(self.folder)],
            # node-gyp would download the headers that came with Node.
            env={"PATH": self.programs_path, "npm_config_nodedir": str(self.node.prefix)},
        )
        argv = [str(self.node.program), str(npm), "rebuild", f"--prefix={self.folder}"]
        ending = sandbox.run([*argv, "--offline", "--logs-max=0"], allowance)
        if ending.code or ending.cut_short:
            why = ending.cut_short or f"failed: {tail(ending.output, 600)}"
            raise Broken(f"{what}: an install script {why}")

    def _npm_script(self) -> Path:
        """What is on PATH may be a shim, which would not work in the sandbox."""
        found = Path(os.path.realpath(find_program("npm")))
        if found.suffix == ".js":
            return found
        return self.node.prefix / "lib" / "node_modules" / "npm" / "bin" / "npm-cli.js"

    def _files(self) -> seals.Files:
        start = len(str(self.folder)) + 1
        return {entry.path[start:]: entry for entry in seals.walk(f"{self.folder}/node_modules")}

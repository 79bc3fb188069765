"""The `ProbeContext` of one claim. It notes all that the claim's probes read or ran in."""

import os
import platform
import sys
from collections.abc import Hashable, Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import structs

from ledger.ecosystems import ecosystem_of, workers
from ledger.ecosystems.interface import Environment
from ledger.ecosystems.releases import Release
from ledger.engine.run_context import RunContext
from ledger.engine.setup_context import SetupContext
from ledger.model.claim import Claim
from ledger.model.errors import Broken, Unavailable
from ledger.model.evidence import RecordedEnvironment
from ledger.model.observation import USUAL_SHELF_DAYS, ProbeInput
from ledger.model.replies import Reply
from ledger.model.requests import Question, Request
from ledger.model.setup import DEFAULT_MEMORY, PYTEST_SETTINGS, Download, parse_size
from ledger.system.sandbox.allowance import Allowance
from ledger.system.sandbox.processes import Ending
from ledger.system.sandbox.sandbox import UNCONFINED

if TYPE_CHECKING:
    from ledger.sources.git.repositories import Repository
    from ledger.sources.github.items import GitHub

_SHORTEST_HASH = 7
_KEYS_OF_A_WORKER = ("needs", "env", "timeout", "memory")
_PLATFORM = f"{sys.platform}-{platform.machine()}"


def worker_key(claim: Claim) -> Hashable:
    """Claims with the same key get the same process, so their questions may share one."""
    settings = [claim.definition.get(key) for key in _KEYS_OF_A_WORKER]
    return (claim.setup, repr(settings)) if any(settings) else claim.setup


class ClaimContext(SetupContext):
    def __init__(self, claim: Claim, run: RunContext) -> None:
        super().__init__(claim.setup, run)
        self.claim = claim
        self.worker_key = worker_key(claim)
        self.last_reply: Reply | None = None
        # What the sandbox is known to have refused the last probe.
        self.refused: str | None = None

    @property
    def hides_files(self) -> bool:
        return self._run.sandbox.kind != UNCONFINED

    @property
    def github(self) -> "GitHub":
        return self._run.github

    def require_needs(self) -> None:
        needs = self.claim.needs
        if unset := [name for name in needs.variables if not os.environ.get(name)]:
            raise Unavailable(f"needs {' and '.join(unset)}, which is not set")
        if needs.network and self._run.offline:
            raise Unavailable("needs the network, and the run is offline")

    def with_package(self, package: str, what: str) -> "ClaimContext":
        package, ecosystem = self._run.pinned.get(what, package), ecosystem_of(package)
        keys = {"package": package, "environment": None}
        if ecosystem is not ecosystem_of(self.claim.package):
            keys |= {"with": None, "python": None}
        other = ClaimContext(self.claim.changed(keys), self._run)
        pin = ecosystem.pin(package, other.release().version)
        self.note(ProbeInput(what, pin, keeps=other.inputs["package"].keeps))
        return other

    def commit(self, ref: str | None) -> tuple["Repository", str]:
        if not self.claim.repo:
            raise Broken("the claim names no `repo`")
        what = f"ref {ref or 'HEAD'}"
        ref = self._run.pinned.get(what, ref)
        repository = self._run.repository(self.claim.repo, ref)
        commit = repository.resolve(ref)
        is_hash = ref and len(ref) >= _SHORTEST_HASH and commit.startswith(ref.lower())
        keeps = None if is_hash else USUAL_SHELF_DAYS
        self.note(ProbeInput(what, commit, private=repository.private, keeps=keeps))
        return repository, commit

    def copies(self) -> dict[str, Path]:
        originals: dict[str, Path] = {}
        for path in self.claim.copied_paths:
            originals |= self._unchanged(path)
        return originals

    def _unchanged(self, path: str) -> dict[str, Path]:
        """The files of a brought path. A claim that is in no file yet has no fingerprints."""
        brought = self._run.brought(path)
        if brought.fingerprint != self.claim.brought.get(path, brought.fingerprint):
            what = {".": "the project", PYTEST_SETTINGS: "pytest's configuration"}.get(path, path)
            raise Broken(f"{what} is not what it was; check out the commit that recorded it")
        return brought.originals

    def _look_up_release(self) -> tuple[Release, ProbeInput]:
        if project := self.setup.own_project:
            self._unchanged(project.path)
        return super()._look_up_release()

    def _install(self) -> Environment:
        for project in self.setup.projects:
            self._unchanged(project.path)
        return super()._install()

    def inspect(self, question: Question) -> Reply:
        (self.last_reply,) = self.inspect_all([question])
        return self.last_reply

    def prepare(self, questions: Iterable[Question]) -> None:
        """Has one worker answer these questions, ahead of the probes that will ask them."""
        self.require_needs()
        self.inspect_all(questions)

    def serve(self, request: Request) -> Reply:
        scripts = {}
        for path, text in self.claim.scripts.items():
            if text is None:
                raise Broken(
                    f"cannot read {path}: a script must be a UTF-8 file in the workspace, "
                    "and other files and folders go in `needs.workspace`"
                )
            scripts[path] = text
        self.environment()
        self.last_reply = workers.serve(self._worker(scripts), request)
        return self.last_reply

    def recorded_environment(self) -> RecordedEnvironment:
        """Where the probes ran."""
        if not self._environment:
            return RecordedEnvironment(platform=_PLATFORM, python=platform.python_version())
        return structs.replace(
            self._environment.recorded_for(self.claim),
            platform=_PLATFORM,
            sandbox=self._run.sandbox.kind,
            as_of=self.claim.setup.last_day(self._release.published if self._release else None),
        )

    def _worker(self, scripts: Mapping[str, str] | None = None) -> workers.RunWorker:
        claim, needs = self.claim, self.claim.needs
        allowance = Allowance(
            timeout=claim.timeout,
            memory=parse_size(claim.memory or DEFAULT_MEMORY),
            env=claim.env | {name: os.environ[name] for name in needs.variables},
            network=needs.network,
            home_files={path: self._fetch(file) for path, file in needs.files.items()},
            work_files=scripts or {},
            work_copies=self.copies(),
        )

        def run_worker(request: Request) -> Ending:
            ending = self._packages.run_worker(claim.setup, request, allowance)
            self.refused = self.refused or ending.refused
            return ending

        return run_worker

    def _fetch(self, file: Download) -> Path:
        return self.once(file, lambda: self._packages.downloads.fetch(file.url, file.sha256))

"""The `ProbeContext` of one claim. It notes all that the claim's probes read or ran in."""

import os
import platform
import sys
from collections.abc import Callable, Hashable, Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from msgspec import structs

from ledger.ecosystems import ecosystem_of, workers
from ledger.ecosystems.interface import Environment
from ledger.ecosystems.releases import Builds, Release
from ledger.engine.run_context import RunContext
from ledger.model.claim import Claim
from ledger.model.errors import Broken, NoWheel, Unavailable
from ledger.model.evidence import RecordedEnvironment
from ledger.model.observation import USUAL_SHELF_DAYS, ProbeInput
from ledger.model.replies import Listed, Reply
from ledger.model.requests import ListRequest, Question, Request
from ledger.model.setup import DEFAULT_MEMORY, PYTEST_SETTINGS, Download, Setup, parse_size
from ledger.system.sandbox.allowance import Allowance
from ledger.system.sandbox.processes import Ending
from ledger.system.sandbox.sandbox import UNCONFINED

if TYPE_CHECKING:
    from ledger.sources.git.repositories import Repository
    from ledger.sources.github.items import GitHub

T = TypeVar("T")
_SHORTEST_HASH = 7
_KEYS_OF_A_WORKER = ("needs", "env", "timeout", "memory")
_PLATFORM = f"{sys.platform}-{platform.machine()}"


def worker_key(claim: Claim) -> Hashable:
    """Claims with the same key get the same process, so their questions may share one."""
    return claim.setup, repr([claim.definition.get(key) for key in _KEYS_OF_A_WORKER])


class ClaimContext:
    def __init__(self, claim: Claim, run: RunContext) -> None:
        self.claim, self.root, self.once, self._run = claim, run.root, run.once, run
        self.inputs: dict[str, ProbeInput] = {}
        self.lacks_wheel = False
        self.last_reply: Reply | None = None
        # What the sandbox is known to have refused the last probe.
        self.refused: str | None = None
        self._packages = run.packages(claim.package)
        self._worker_key = worker_key(claim)
        self._release: Release | None = None
        self._environment: Environment | None = None

    @property
    def title(self) -> str:
        return str(self.release() if self.claim.package else self.environment())

    @property
    def hides_files(self) -> bool:
        return self._run.sandbox.kind != UNCONFINED

    @property
    def github(self) -> "GitHub":
        return self._run.github

    def note(self, probe_input: ProbeInput) -> None:
        self.inputs[probe_input.what] = probe_input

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

    def release(self) -> Release:
        if not self._release:
            key = "release and its input", self.claim.setup
            self._release, probe_input = self.once(key, self._look_up_release)
            self.note(probe_input)
        return self._release

    def _look_up_release(self) -> tuple[Release, ProbeInput]:
        setup = self.claim.setup
        release, ecosystem = self._packages.release(setup), ecosystem_of(setup.package)
        is_fixed = ecosystem.is_pinned(setup.package or "") and not setup.existing
        keeps = None if is_fixed else USUAL_SHELF_DAYS
        pin = ecosystem.pin(release.name, release.version)
        return release, ProbeInput("package", pin, release.version, keeps=keeps)

    def metadata(self) -> str:
        self.release()
        if self.claim.setup.existing:
            self.environment()
        return self._packages.metadata(self.claim.setup)

    def source_archive(self) -> Path:
        self.release()
        return self._packages.source_archive(self.claim.setup)

    def builds(self) -> Builds:
        self.release()
        return self._needing_a_wheel(self._packages.builds)

    def environment(self) -> Environment:
        if not self._environment:
            if self.claim.package:
                self.release()
            for project in self.claim.setup.projects:
                self._unchanged(project.path)
            # Without a sandbox, nothing that was installed could be run.
            self._run.sandbox.require()
            self._environment = self._needing_a_wheel(self._packages.environment)
        return self._environment

    def modules(self) -> list[Path]:
        if not self.claim.package:
            return []
        name, environment = self.release().name, self.environment()
        return self.once(("modules", environment, name), lambda: environment.modules_of(name))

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

    def inspect(self, question: Question) -> Reply:
        self.environment()
        key = self._worker_key, question
        if key not in self._run.answers:
            self.prepare([question])
        self.last_reply = self._run.answers[key]
        return self.last_reply

    def prepare(self, questions: Iterable[Question]) -> None:
        """Has one worker answer these questions, ahead of the probes that will ask them."""
        self.require_needs()
        self.environment()
        answers, worker = self._run.answers, self._worker_key
        new = [asked for asked in dict.fromkeys(questions) if (worker, asked) not in answers]
        if new:
            replies = workers.inspect(self._worker(scripts={}), new, skims=self._run.skims)
            for question, reply in zip(new, replies, strict=True):
                answers[worker, question] = reply

    def list_names(self, request: ListRequest) -> Listed:
        self.environment()
        return workers.list_names(self._worker(scripts={}), request)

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

    def _worker(self, scripts: Mapping[str, str]) -> workers.RunWorker:
        claim, needs = self.claim, self.claim.needs
        allowance = Allowance(
            timeout=claim.timeout,
            memory=parse_size(claim.memory or DEFAULT_MEMORY),
            env=claim.env | {name: os.environ[name] for name in needs.variables},
            network=needs.network,
            home_files={path: self._fetch(file) for path, file in needs.files.items()},
            work_files=scripts,
            work_copies=self.copies(),
        )

        def run_worker(request: Request) -> Ending:
            ending = self._packages.run_worker(claim.setup, request, allowance)
            self.refused = self.refused or ending.refused
            return ending

        return run_worker

    def _needing_a_wheel(self, step: Callable[[Setup], T]) -> T:
        """A sweep tells a release that cannot be installed from one whose check broke."""
        try:
            return step(self.claim.setup)
        except NoWheel:
            self.lacks_wheel = True
            raise

    def _fetch(self, file: Download) -> Path:
        return self.once(file, lambda: self._packages.downloads.fetch(file.url, file.sha256))

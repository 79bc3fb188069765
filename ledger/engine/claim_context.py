"""One claim's view of the world. It notes all that the claim's probes read or ran in."""

import os
import platform
import sys
from collections.abc import Hashable, Iterable
from functools import cached_property, partial
from pathlib import Path

from ledger.ecosystems import workers
from ledger.ecosystems.python.environments import Environment
from ledger.ecosystems.python.index.package_index import EXACT_PIN
from ledger.ecosystems.python.releases import Release
from ledger.engine.run_context import RunContext
from ledger.model.brought import bring
from ledger.model.claim import Claim
from ledger.model.errors import Broken, NoWheel, Unavailable
from ledger.model.evidence import RecordedEnvironment
from ledger.model.observation import USUAL_SHELF_DAYS, ProbeInput
from ledger.model.replies import Reply
from ledger.model.requests import Question, Request
from ledger.model.setup import Download
from ledger.model.sizes import DEFAULT_MEMORY, parse_size
from ledger.sources.git.repositories import Repository
from ledger.system.sandbox.sandbox import HASH_SEED, SYSTEM_PATH, Allowance


def worker_key(claim: Claim) -> Hashable:
    """Claims with the same key get the same process, so their questions may share one."""
    limits = claim.timeout, claim.memory
    return claim.setup, repr(claim.needs), repr(claim.env), limits


class ClaimContext:
    def __init__(self, claim: Claim, run: RunContext) -> None:
        self.claim, self.run = claim, run
        self.inputs: dict[str, ProbeInput] = {}
        self.lacks_wheel = False
        self._environment: Environment | None = None

    def note(self, reading: ProbeInput) -> None:
        self.inputs[reading.what] = reading

    def require_needs(self) -> None:
        needs = self.claim.needs
        if unset := [name for name in needs.variables if not os.environ.get(name)]:
            raise Unavailable(f"needs {' and '.join(unset)}, which is not set")
        if needs.network and self.run.offline:
            raise Unavailable("needs the network, and the run is offline")

    def release(self) -> Release:
        release = self.run.release(self.claim.setup)
        setup = self.claim.setup
        pinned = EXACT_PIN.fullmatch(setup.package or "") and not setup.existing
        keeps = None if pinned else USUAL_SHELF_DAYS
        self.note(
            ProbeInput(
                "package", f"{release.name}=={release.version}", release.version, keeps=keeps
            )
        )
        return release

    @property
    def title(self) -> str:
        """What to call the subject in a sentence."""
        if self.claim.setup.package:
            return str(self.release())
        return f"Python {self.environment().version}"

    def metadata(self) -> str:
        release = self.release()
        if not self.claim.setup.existing:
            return self.run.once(release, lambda: release.metadata(self.run.downloads))
        installed = self.environment().distribution(release.name)
        assert installed
        return installed.read_text("METADATA") or installed.read_text("PKG-INFO") or ""

    def environment(self) -> Environment:
        if not self._environment:
            if self.claim.setup.package:
                self.release()
            try:
                self._environment = self.run.environment(self.claim.setup)
            except NoWheel:
                self.lacks_wheel = True
                raise
        return self._environment

    def modules(self) -> list[Path]:
        """The files and folders that are the subject's own."""
        if not self.claim.setup.package:
            return []
        name, environment = self.release().name, self.environment()
        return self.run.once(("modules", environment, name), lambda: environment.modules_of(name))

    def commit(self, ref: str | None) -> tuple[Repository, str]:
        if not (name := self.claim.repo):
            raise Broken("the claim names no `repo`")
        what = f"ref {ref or 'HEAD'}"
        ref = self.run.pinned.get(what, ref)
        repository = self.run.repository(name, ref)
        commit = repository.resolve(ref)
        keeps = (
            None if ref and len(ref) > 6 and commit.startswith(ref.lower()) else USUAL_SHELF_DAYS
        )
        self.note(ProbeInput(what, commit, private=repository.private, keeps=keeps))
        return repository, commit

    def inspect(self, question: Question) -> Reply:
        key = self._worker_key, question
        self.environment()
        if key not in self.run.answers:
            self.prepare([question])
        return self.run.answers[key]

    def prepare(self, questions: Iterable[Question]) -> None:
        """Has one worker answer these questions, ahead of the probes that will ask them."""
        self.require_needs()
        environment, answers = self.environment(), self.run.answers
        keyed = {(self._worker_key, question): question for question in questions}
        if new := {key: question for key, question in keyed.items() if key not in answers}:
            allowance = self._allowance({})
            replies = workers.inspect(self.run, environment, allowance, [*new.values()])
            answers.update(zip(new, replies, strict=True))

    def serve(self, request: Request) -> Reply:
        """Has a fresh process serve the request, with the claim's scripts beside it."""
        scripts = {}
        for path, text in self.claim.scripts.items():
            if text is None:
                raise Broken(
                    f"cannot read {path}: a script must be a UTF-8 file in the workspace, "
                    "and other files and folders go in `needs.workspace`"
                )
            scripts[path] = text
        environment = self.environment()
        return workers.serve(self.run, environment, self._allowance(scripts), request)

    def copies(self) -> dict[str, Path]:
        """What `needs.workspace` brings, by its place in the working directory."""
        originals: dict[str, Path] = {}
        for path in self.claim.needs.workspace:
            brought = self.run.once(("brought", path), partial(bring, self.run.root, path))
            if brought.fingerprint != self.claim.brought.get(path):
                raise Broken(f"{path} is not what it was; check out the commit that recorded it")
            originals |= brought.originals
        return originals

    def surroundings(self) -> RecordedEnvironment:
        """Where the probes ran, for the record."""
        host = f"{sys.platform}-{platform.machine()}"
        if not (environment := self._environment):
            return RecordedEnvironment(platform=host, python=platform.python_version())
        hash_seed = None
        # A command runs unpinned, as in a user's shell.
        if any(probe.kind != "command" for probe in self.claim.probes):
            hash_seed = self.claim.env.get("PYTHONHASHSEED", HASH_SEED)
        return RecordedEnvironment(
            platform=host,
            python=environment.version,
            sandbox=self.run.sandbox.kind,
            packages=environment.pins,
            hash_seed=hash_seed,
        )

    @cached_property
    def _worker_key(self) -> Hashable:
        return worker_key(self.claim)

    def _allowance(self, scripts: dict[str, str]) -> Allowance:
        environment, needs = self.environment(), self.claim.needs
        return Allowance(
            timeout=self.claim.timeout,
            memory=parse_size(self.claim.memory or DEFAULT_MEMORY),
            readable=environment.readable,
            env={
                "PATH": f"{Path(environment.python).parent}:{SYSTEM_PATH}",
                **self.claim.env,
                **{name: os.environ[name] for name in needs.variables},
            },
            network=needs.network,
            home_files={path: self._fetch(file) for path, file in needs.files.items()},
            work_files=scripts,
            work_copies=self.copies(),
        )

    def _fetch(self, file: Download) -> Path:
        downloads = self.run.downloads
        return self.run.once(file, lambda: downloads.fetch(file.url, file.sha256))

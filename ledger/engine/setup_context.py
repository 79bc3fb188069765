"""One setup in a run: its release, its environment, and the workers that inspect it."""

from collections.abc import Callable, Hashable, Iterable
from pathlib import Path
from typing import TypeVar

from ledger.ecosystems import ecosystem_of, workers
from ledger.ecosystems.interface import Environment
from ledger.ecosystems.releases import Builds, Release
from ledger.engine.run_context import RunContext
from ledger.model.claim import DEFAULT_TIMEOUT, Claim
from ledger.model.errors import NoWheel
from ledger.model.observation import USUAL_SHELF_DAYS, ProbeInput
from ledger.model.replies import Listed, Reply
from ledger.model.requests import ListRequest, Question
from ledger.model.setup import DEFAULT_MEMORY, Setup, parse_size
from ledger.model.values import Record
from ledger.system.sandbox.allowance import Allowance

T = TypeVar("T")


class SetupContext:
    """Nothing is looked up or installed until it is asked for. Any step may raise CannotCheck."""

    def __init__(self, setup: Setup, run: RunContext) -> None:
        self.setup, self.root, self.once, self._run = setup, run.root, run.once, run
        # All that was read so far, by name.
        self.inputs: dict[str, ProbeInput] = {}
        self.lacks_wheel = False
        # Contexts with equal keys share their workers' answers.
        self.worker_key: Hashable = setup
        self._packages = run.packages(setup.package)
        self._release: Release | None = None
        self._environment: Environment | None = None

    @staticmethod
    def of(keys: Record, run: RunContext) -> "SetupContext":
        """From the keys with which a claim declares its setup: `package`, `with` and so on."""
        return SetupContext(Claim(keys).setup, run)

    @property
    def title(self) -> str:
        """What to call it in a sentence, such as "click 8.1.7"."""
        return str(self.release() if self.setup.package else self.environment())

    def note(self, probe_input: ProbeInput) -> None:
        self.inputs[probe_input.what] = probe_input

    def release(self) -> Release:
        if not self._release:
            key = "release and its input", self.setup
            self._release, probe_input = self.once(key, self._look_up_release)
            self.note(probe_input)
        return self._release

    def _look_up_release(self) -> tuple[Release, ProbeInput]:
        setup = self.setup
        release, ecosystem = self._packages.release(setup), ecosystem_of(setup.package)
        is_fixed = ecosystem.is_pinned(setup.package or "") and not setup.existing
        keeps = None if is_fixed else USUAL_SHELF_DAYS
        project = setup.own_project and setup.package
        pin = project or ecosystem.pin(release.name, release.version)
        return release, ProbeInput("package", pin, release.version, keeps=keeps)

    def metadata(self) -> str:
        self.release()
        if self.setup.existing:
            self.environment()
        return self._packages.metadata(self.setup)

    def source_archive(self) -> Path:
        """The sdist, or a project's folder."""
        self.release()
        return self._packages.source_archive(self.setup)

    def builds(self) -> Builds:
        self.release()
        return self._needing_a_wheel(self._packages.builds)

    def environment(self) -> Environment:
        """Installs the setup, unless the cache has it."""
        if not self._environment:
            if self.setup.package:
                self.release()
            self._environment = self._install()
        return self._environment

    def _install(self) -> Environment:
        # Without a sandbox, nothing that was installed could be run.
        self._run.sandbox.require()
        return self._needing_a_wheel(self._packages.environment)

    def _needing_a_wheel(self, step: Callable[[Setup], T]) -> T:
        """A sweep tells a release that cannot be installed from one whose check broke."""
        try:
            return step(self.setup)
        except NoWheel:
            self.lacks_wheel = True
            raise

    def modules(self, name: str | None = None) -> list[Path]:
        """The files and folders in the environment that are the package's own, or `name`'s."""
        if not (name or self.setup.package):
            return []
        name, environment = name or self.release().name, self.environment()
        return self.once(("modules", environment, name), lambda: environment.modules_of(name))

    def inspect_all(self, questions: Iterable[Question]) -> list[Reply]:
        """A reply to each question. One worker answers all that this run has not asked yet."""
        self.environment()
        questions = list(questions)
        answers, key = self._run.answers, self.worker_key
        new = [asked for asked in dict.fromkeys(questions) if (key, asked) not in answers]
        if new:
            replies = workers.inspect(self._worker(), new, skims=self._run.skims)
            for question, reply in zip(new, replies, strict=True):
                answers[key, question] = reply
        return [answers[key, question] for question in questions]

    def list_names(self, request: ListRequest, timeout: float) -> Listed:
        """The public names in some of the package's modules, with their docstrings."""
        self.environment()
        return workers.list_names(self._plain_worker(timeout), request)

    def _worker(self) -> workers.RunWorker:
        return self._plain_worker(DEFAULT_TIMEOUT)

    def _plain_worker(self, timeout: float) -> workers.RunWorker:
        allowance = Allowance(timeout=timeout, memory=parse_size(DEFAULT_MEMORY))
        return lambda request: self._packages.run_worker(self.setup, request, allowance)

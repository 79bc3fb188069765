"""Checks the journal against itself, file by file and without the index."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from ledger.history.journal import Damage, Journal, RunFile
from ledger.history.rolls import Rolls, fingerprint
from ledger.model.entry import SHORT_ID
from ledger.model.errors import DamagedHistory
from ledger.model.values import Record


@dataclass(frozen=True)
class Problem:
    path: str
    damage: str
    remedy: str = ""


@dataclass
class Audit:
    problems: list[Problem] = field(default_factory=list)
    citations: list[Record] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    runs: int = 0
    entries: int = 0
    blobs: int = 0


class Auditor:
    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self._runs: dict[str, tuple[str, Record]] = {}
        self._entries: set[str] = set()
        # What is named somewhere, and the first file that names it.
        self._named_entries: dict[str, str] = {}
        self._blobs: set[str] = set()
        self._broken_blobs: dict[str, str] = {}
        self._redacted: dict[str, str] = {}

    def has_run(self, name: str) -> bool:
        return name in self._runs

    def audit(self) -> Audit:
        problems = []
        for path in sorted(self._journal.run_files()):
            try:
                self._read(path, self._journal.read_run(path))
            except Damage as damage:
                problems.append(Problem(path, str(damage)))
            except (KeyError, TypeError, AttributeError, DamagedHistory):
                problems.append(Problem(path, "it has a record that the tool did not write"))
        # What a damaged file held is unknown, so references to it would only repeat the news.
        problems = problems or [*self._missing_runs()] or [*self._missing_entries(), *self._rolls()]
        problems += self._blob_problems()
        return Audit(problems, [], [], len(self._runs), len(self._entries), len(self._blobs))

    def _read(self, path: str, file: RunFile) -> None:
        run = file.run
        header: Record = {key: run[key] for key in ("parents", "checked") if key in run}
        self._runs[run["id"]] = path, header
        self._check_blobs(run.get("blobs", {}))
        if environments := self._blob(run.get("blobs", {}).get("environments")):
            self._check_blobs(environments)
        for line in run.get("checked", {}).get("set", {}).values():
            self._name_entry(line.get("entry"), path)
        for number, entry in enumerate(file.entries, 2):
            self._entries.add(entry["id"])
            for name in (*entry["previous"], entry.get("target")):
                self._name_entry(name, path)
            if entry["kind"] == "redaction":
                self._redacted[entry["blob"]] = entry["target"]
            blobs = dict(entry.get("blobs", {}))
            evidence = self._blob(blobs.pop("evidence", None))
            self._check_blobs(blobs)
            if evidence and evidence.get("outcome") != entry.get("verdict"):
                raise Damage(
                    f"line {number} is forged: its evidence says {evidence.get('outcome')}"
                )
            if (entry["recorded_at"], entry["actor"]) != (run["recorded_at"], run["actor"]):
                raise Damage(f"line {number} is forged: its time or actor is not its run's")

    def _name_entry(self, name: str | None, path: str) -> None:
        if name and name not in self._entries:
            self._named_entries.setdefault(name, path)

    def _check_blobs(self, blobs: Record) -> None:
        for name in blobs.values():
            if name not in self._blobs:
                self._blob(name)

    def _blob(self, name: str | None) -> Record | None:
        if not name:
            return None
        self._blobs.add(name)
        try:
            content = self._journal.read_blob(name)
        except Damage as damage:
            self._broken_blobs[name] = str(damage)
            return None
        return content if isinstance(content, dict) else None

    def _missing_runs(self) -> Iterator[Problem]:
        wanted = {
            name: path
            for path, run in self._runs.values()
            for name in (*run["parents"], run.get("checked", {}).get("base"))
            if name and name not in self._runs
        }
        for name, path in wanted.items():
            yield Problem(
                f"history/runs/*/*-{name[:SHORT_ID]}.jsonl", f"it is missing; {path} follows it"
            )

    def _missing_entries(self) -> Iterator[Problem]:
        for name, path in self._named_entries.items():
            if name not in self._entries:
                yield Problem(path, f"it names the entry {name[:SHORT_ID]}, which is nowhere")

    def _rolls(self) -> Iterator[Problem]:
        rolls = Rolls(lambda name: self._runs[name][1]["checked"])
        for path, run in self._runs.values():
            if checked := run.get("checked"):
                base = checked["base"] and self._runs[checked["base"]][1].get("checked")
                if base and not (checked["set"] or checked["drop"]):
                    sound = base["sha256"] == checked["sha256"]
                else:
                    sound = base is not None or not checked["base"]
                    rolls.forget(checked["sha256"])
                    sound = sound and fingerprint(rolls.expand(checked)) == checked["sha256"]
                if not sound:
                    yield Problem(path, "its roll of claims does not match its hash")

    def _blob_problems(self) -> Iterator[Problem]:
        def path(name: str) -> str:
            return self._journal.blob_path(name).relative_to(self._journal.root).as_posix()

        for name, damage in self._broken_blobs.items():
            if name not in self._redacted:
                yield Problem(path(name), damage)
        for name, entry in self._redacted.items():
            if self._journal.blob_path(name).exists():
                yield Problem(
                    path(name),
                    "it was redacted, and is here again",
                    f"Delete it. It is the output of {entry[:SHORT_ID]}.",
                )

"""Checks the journal against itself, file by file and without the index."""

import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from ledger.history.corrections import KINDS, Corrections
from ledger.history.store.journal import (
    FOREIGN_RECORD,
    Damage,
    Journal,
    Missing,
    RunFile,
    parse_run,
)
from ledger.history.store.rolls import Rolls, fingerprint
from ledger.history.store.runs import SWEEP, Run, StoredRoll, in_order, partial_rolls
from ledger.model.entry import SHORT_ID, Acceptance, Entry, Redaction, UnknownEntry
from ledger.model.errors import DamagedHistory
from ledger.model.reports.corrections import Audit, Problem
from ledger.model.values import Json

if TYPE_CHECKING:
    from ledger.sources.git.repositories import Repository


class Copy(Struct, frozen=True):
    """A run that is not in the work tree, as it was found elsewhere."""

    path: str
    file: RunFile
    fate: str


class GitArchive:
    def __init__(self, root: Path, repository: "Repository") -> None:
        self._root, self._repository = root, repository
        self._added = repository.additions("history")

    @cached_property
    def _added_anywhere(self) -> dict[str, str]:
        return self._repository.additions("history", anywhere=True) | self._added

    def commit_of(self, path: str) -> str | None:
        return self._added.get(path) or self._added_anywhere.get(path)

    def dropped(self) -> list[Copy]:
        """The runs that ought to be here, whether or not any other names them."""
        runs = (path for path in sorted(self._added) if path.endswith(".jsonl"))
        copies = (self._copy(path) for path in runs if not (self._root / path).exists())
        return [copy for copy in copies if copy]

    def run(self, name: str) -> Copy | None:
        for path in self._added_anywhere:
            if path.endswith(f"-{name[:SHORT_ID]}.jsonl") and (copy := self._copy(path)):
                return copy
        return None

    def blob(self, path: str) -> Json:
        if commit := self.commit_of(path):
            with suppress(ValueError):
                return json.loads(self._repository.text(commit, path))
        return None

    def _copy(self, path: str) -> Copy | None:
        commit = str(self.commit_of(path))
        lines = self._repository.text(commit, path).encode(errors="replace").split(b"\n")
        try:
            file = parse_run(iter(lines), path)
        except Damage:
            # A file that was never a sound run is no loss.
            return None
        if path not in self._added:
            how = "that commit is not on this branch"
        elif removal := self._repository.removal(path):
            how = f"commit {removal[:8]} dropped it"
        else:
            how = "it is not in the work tree"
        return Copy(path, file, f"it was added in {commit[:8]}, and {how}")


class Auditor:
    def __init__(self, journal: Journal, archive: GitArchive | None = None) -> None:
        self._journal, self._archive = journal, archive
        self._runs: dict[str, Run] = {}
        self._paths: dict[str, str] = {}
        self._entries: set[str] = set()
        # What is named somewhere, and the first file that names it.
        self._named_entries: dict[str, str] = {}
        self._blobs: set[str] = set()
        self._broken_blobs: dict[str, Damage] = {}
        self._corrections: dict[str, list[Entry]] = {}
        self._redacted: dict[str, Redaction] = {}
        # Of the last run that checked claims, was dropped, and is named by none that is here.
        self.last_dropped_at: str | None = None

    def audit(self) -> Audit:
        problems = []
        for path in sorted(self._journal.run_files()):
            try:
                self._read(path, self._journal.read_run(path))
            except Damage as damage:
                problems.append(Problem(path, str(damage)))
            except (KeyError, TypeError, AttributeError, DamagedHistory):
                problems.append(Problem(path, FOREIGN_RECORD))
        accepted = self._accepted()
        lost = list(self._lost_runs(accepted, [problem.path for problem in problems]))
        # What a damaged or lost file held is unknown, so references to it would repeat the news.
        if not problems:
            problems += self._rolls()
        if not problems and not self._wanted_runs():
            problems += self._missing_entries()
        found = Audit(runs=len(self._runs), entries=len(self._entries), blobs=len(self._blobs))
        for problem in (*problems, *lost, *self._blob_problems()):
            if entry := accepted.get(problem.missing or ""):
                note = f"Accepted as gone by {entry.actor}: {entry.reason}"
                found.gaps.append(replace(problem, remedy=note))
            else:
                found.problems.append(problem)
        return found

    def _read(self, path: str, file: RunFile) -> None:
        run = file.run
        self._runs[run.id], self._paths[run.id] = run, path
        self._check_parts(file)
        for line in run.changed_lines.values():
            self._name_entry(line.get("entry"), path)
        for number, entry in enumerate(file.entries, 2):
            self._entries.add(entry.id)
            for name in (*entry.previous, entry.target):
                self._name_entry(name, path)
            if entry.kind in KINDS:
                self._corrections.setdefault(run.id, []).append(entry)
            if (entry.recorded_at, entry.actor) != (run.recorded_at, run.actor):
                raise Damage(f"line {number} is forged: its time or actor is not its run's")

    def _name_entry(self, name: str | None, path: str) -> None:
        if name and name not in self._entries:
            self._named_entries.setdefault(name, path)

    def _check_parts(self, file: RunFile) -> None:
        """Every blob that the run needs."""
        for key, name in file.run.blobs.items():
            content = self._blob(name)
            if key == "environments":
                self._check_blobs(*content.values())
            elif key.startswith(SWEEP):
                self._check_blobs(*content.get("reasons", {}).values())
        for line in file.run.changed_lines.values():
            self._check_blobs(line.get("why"))
        for number, entry in enumerate(file.entries, 2):
            if isinstance(entry, Redaction):
                self._redacted[entry.blob] = entry
            evidence = self._blob(entry.blobs.get("evidence"))
            self._check_blobs(*entry.blobs.values())
            outcome = evidence.get("outcome")
            if evidence and outcome != entry.verdict and not isinstance(entry, UnknownEntry):
                raise Damage(f"line {number} is forged: its evidence says {outcome}")

    def _check_blobs(self, *names: str | None) -> None:
        for name in names:
            if name not in self._blobs:
                self._blob(name)

    def _blob(self, name: str | None) -> Json:
        if not name:
            return {}
        self._blobs.add(name)
        try:
            content = self._journal.read_blob(name)
        except Damage as damage:
            self._broken_blobs[name] = damage
            content = self._archive.blob(self._journal.blob_file(name)) if self._archive else None
        return content if isinstance(content, dict) else {}

    def _accepted(self) -> dict[str, Acceptance]:
        order = in_order(run.place for run in self._runs.values())
        entries = [entry for run in order for entry in self._corrections.get(run.id, ())]
        return Corrections(entries).gone

    def _wanted_runs(self) -> dict[str, str]:
        """The runs that are named and not here, each with a file that names it."""
        return {
            name: self._paths[run.id]
            for run in self._runs.values()
            for name in run.place.needed_runs
            if name not in self._runs
        }

    def _lost_runs(
        self, accepted: Mapping[str, Acceptance], damaged: list[str]
    ) -> Iterator[Problem]:
        """Those too that only a lost run names, so that one restore is enough."""
        named = self._wanted_runs()
        archive = self._archive
        dropped = {copy.file.run.id: copy for copy in archive.dropped()} if archive else {}
        by_time = {run.recorded_at: self._paths[run.id] for run in self._runs.values()}
        waiting, seen = sorted({*named, *dropped}), set(self._runs)
        followers = dict(named)
        while waiting:
            name = waiting.pop(0)
            ending = f"-{name[:SHORT_ID]}.jsonl"
            if name in seen or any(path.endswith(ending) for path in damaged):
                continue
            seen.add(name)
            copy = (dropped.get(name) or archive.run(name)) if archive else None
            if not copy:
                damage = f"it is missing; {followers[name]} follows it"
                yield Problem(f"history/runs/*/*{ending}", damage, missing=name)
                continue
            run = copy.file.run
            if twin := by_time.get(run.recorded_at):
                yield Problem(copy.path, f"it was rewritten as {twin}, which must be deleted")
                continue
            yield Problem(copy.path, copy.fate, missing=name)
            if name in accepted:
                continue
            if name in dropped and name not in named and run.command == "verify":
                self.last_dropped_at = max(self.last_dropped_at or "", run.recorded_at)
            self._check_parts(copy.file)
            for earlier in run.place.needed_runs:
                followers.setdefault(earlier, copy.path)
                waiting.append(earlier)

    def _missing_entries(self) -> Iterator[Problem]:
        for name, path in self._named_entries.items():
            if name not in self._entries:
                yield Problem(path, f"it names the entry {name[:SHORT_ID]}, which is nowhere")

    def _rolls(self) -> Iterator[Problem]:
        stored = {name: run.roll for name, run in self._runs.items() if run.roll}
        rolls = Rolls(stored.__getitem__)
        partial = partial_rolls({name: run.place.base for name, run in self._runs.items()})
        for name, roll in stored.items():
            if name not in partial and not _matches_its_hash(roll, stored, rolls):
                yield Problem(self._paths[name], "its roll of claims does not match its hash")

    def _blob_problems(self) -> Iterator[Problem]:
        for name, damage in self._broken_blobs.items():
            if name not in self._redacted:
                missing = name if isinstance(damage, Missing) else None
                yield Problem(self._journal.blob_file(name), str(damage), missing=missing)
        for name, redaction in self._redacted.items():
            if self._journal.blob_path(name).exists():
                whose = redaction.target[:SHORT_ID] if redaction.target else redaction.about
                yield Problem(
                    self._journal.blob_file(name),
                    "it was redacted, and is here again",
                    f"Delete it. It is the output of {whose}.",
                )


def _matches_its_hash(roll: StoredRoll, by_run: Mapping[str, StoredRoll], rolls: Rolls) -> bool:
    if roll.base and roll.base not in by_run:
        return False
    if roll.base and not roll.lines and not roll.drop:
        return by_run[roll.base].sha256 == roll.sha256
    rolls.forget(roll.sha256)
    return fingerprint(rolls.expand(roll)) == roll.sha256

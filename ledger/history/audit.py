"""Checks the journal against itself, file by file and without the index."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from ledger.history.archive import Archive
from ledger.history.corrections import KINDS, Corrections
from ledger.history.gaps import partial_rolls
from ledger.history.index import SWEEP
from ledger.history.journal import Damage, Journal, Missing, RunFile, base_of, in_order
from ledger.history.rolls import Rolls, fingerprint
from ledger.model.entry import SHORT_ID, Entry, decode_entry
from ledger.model.errors import DamagedHistory
from ledger.model.values import Record, compact


@dataclass(frozen=True)
class Problem:
    path: str
    damage: str
    remedy: str = ""
    # The id of the run or the name of the blob, if its only fault is that it is not there.
    missing: str | None = None


@dataclass
class Audit:
    problems: list[Problem] = field(default_factory=list)
    citations: list[Record] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    runs: int = 0
    entries: int = 0
    blobs: int = 0
    # What is missing, and was accepted as gone.
    gaps: list[Problem] = field(default_factory=list)


class Auditor:
    def __init__(self, journal: Journal, archive: Archive | None = None) -> None:
        self._journal, self._archive = journal, archive or Archive()
        self._runs: dict[str, tuple[str, Record]] = {}
        self._entries: set[str] = set()
        # What is named somewhere, and the first file that names it.
        self._named_entries: dict[str, str] = {}
        self._blobs: set[str] = set()
        self._broken_blobs: dict[str, Damage] = {}
        self._corrections: dict[str, list[Entry]] = {}
        self._redacted: dict[str, Entry] = {}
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
                problems.append(Problem(path, "it has a record that the tool did not write"))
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
                note = f"Accepted as gone by {entry.get('actor')}: {entry.get('reason')}"
                found.gaps.append(replace(problem, remedy=note))
            else:
                found.problems.append(problem)
        return found

    def _read(self, path: str, file: RunFile) -> None:
        run = file.run
        kept = ("id", "recorded_at", "parents", "checked")
        self._runs[run["id"]] = path, {key: run[key] for key in kept if key in run}
        self._check_parts(file)
        for line in run.get("checked", {}).get("set", {}).values():
            self._name_entry(line.get("entry"), path)
        for number, entry in enumerate(file.entries, 2):
            self._entries.add(entry["id"])
            for name in (*entry["previous"], entry.get("target")):
                self._name_entry(name, path)
            if entry["kind"] in KINDS:
                self._corrections.setdefault(run["id"], []).append(
                    decode_entry(entry["kind"], compact(entry))
                )
            if (entry["recorded_at"], entry["actor"]) != (run["recorded_at"], run["actor"]):
                raise Damage(f"line {number} is forged: its time or actor is not its run's")

    def _name_entry(self, name: str | None, path: str) -> None:
        if name and name not in self._entries:
            self._named_entries.setdefault(name, path)

    def _check_parts(self, file: RunFile) -> None:
        """Every blob that the run needs."""
        for key, name in file.run.get("blobs", {}).items():
            content = self._blob(name)
            if key == "environments":
                self._check_blobs(*content.values())
            elif key.startswith(SWEEP):
                self._check_blobs(*content.get("reasons", {}).values())
        for line in file.run.get("checked", {}).get("set", {}).values():
            self._check_blobs(line.get("why"))
        for number, entry in enumerate(file.entries, 2):
            if entry["kind"] == "redaction":
                self._redacted[entry["blob"]] = decode_entry(entry["kind"], compact(entry))
            blobs = dict(entry.get("blobs", {}))
            evidence = self._blob(blobs.pop("evidence", None))
            self._check_blobs(*blobs.values())
            if evidence and evidence.get("outcome") != entry.get("verdict"):
                raise Damage(
                    f"line {number} is forged: its evidence says {evidence.get('outcome')}"
                )

    def _check_blobs(self, *names: str | None) -> None:
        for name in names:
            if name not in self._blobs:
                self._blob(name)

    def _blob(self, name: str | None) -> Record:
        if not name:
            return {}
        self._blobs.add(name)
        try:
            content = self._journal.read_blob(name)
        except Damage as damage:
            self._broken_blobs[name] = damage
            content = self._archive.blob(self._blob_path(name))
        return content if isinstance(content, dict) else {}

    def _blob_path(self, name: str) -> str:
        return self._journal.blob_path(name).relative_to(self._journal.root).as_posix()

    def _accepted(self) -> dict[str, Entry]:
        order = in_order(run for _, run in self._runs.values())
        corrections = Corrections(
            [e for run in order for e in self._corrections.get(run["id"], ())]
        )
        return {name: entry for entry in corrections.acceptances for name in entry.get("gone")}

    def _wanted_runs(self) -> dict[str, str]:
        """The runs that are named and not here, each with a file that names it."""
        return {
            name: path
            for path, run in self._runs.values()
            for name in (*run["parents"], base_of(run))
            if name and name not in self._runs
        }

    def _lost_runs(self, accepted: dict[str, Entry], damaged: list[str]) -> Iterator[Problem]:
        """Those too that only a lost run names, so that one restore is enough."""
        named = self._wanted_runs()
        dropped = {copy.file.run["id"]: copy for copy in self._archive.dropped()}
        by_time = {run["recorded_at"]: path for path, run in self._runs.values()}
        waiting, seen = sorted({*named, *dropped}), set(self._runs)
        followers = dict(named)
        while waiting:
            name = waiting.pop(0)
            ending = f"-{name[:SHORT_ID]}.jsonl"
            if name in seen or any(path.endswith(ending) for path in damaged):
                continue
            seen.add(name)
            if not (copy := dropped.get(name) or self._archive.run(name)):
                damage = f"it is missing; {followers[name]} follows it"
                yield Problem(f"history/runs/*/*{ending}", damage, missing=name)
                continue
            run = copy.file.run
            if twin := by_time.get(run["recorded_at"]):
                yield Problem(copy.path, f"it was rewritten as {twin}, which must be deleted")
                continue
            yield Problem(copy.path, copy.fate, missing=name)
            if name in accepted:
                continue
            if name in dropped and name not in named and run["command"] == "verify":
                self.last_dropped_at = max(self.last_dropped_at or "", run["recorded_at"])
            self._check_parts(copy.file)
            for earlier in filter(None, (*run["parents"], base_of(run))):
                followers.setdefault(earlier, copy.path)
                waiting.append(earlier)

    def _missing_entries(self) -> Iterator[Problem]:
        for name, path in self._named_entries.items():
            if name not in self._entries:
                yield Problem(path, f"it names the entry {name[:SHORT_ID]}, which is nowhere")

    def _rolls(self) -> Iterator[Problem]:
        rolls = Rolls(lambda name: self._runs[name][1]["checked"])
        partial = partial_rolls({name: base_of(run) for name, (_, run) in self._runs.items()})
        for name, (path, run) in self._runs.items():
            if name not in partial and (checked := run.get("checked")):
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
        for name, damage in self._broken_blobs.items():
            if name not in self._redacted:
                missing = name if isinstance(damage, Missing) else None
                yield Problem(self._blob_path(name), str(damage), missing=missing)
        for name, redaction in self._redacted.items():
            if self._journal.blob_path(name).exists():
                whose = redaction.get("target", "")[:SHORT_ID] or redaction.about
                yield Problem(
                    self._blob_path(name),
                    "it was redacted, and is here again",
                    f"Delete it. It is the output of {whose}.",
                )

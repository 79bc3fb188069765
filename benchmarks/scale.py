"""Each command at ten times the claims, and at ten times the entries. The data is synthetic."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from unittest import mock

from benchmarks.harness import LEDGER, Cost, Figure, ratio, run
from ledger.claims.workspace import load_workspace
from ledger.history.recording import Recorder
from ledger.model.evidence import RecordedEnvironment
from ledger.model.observation import Result
from ledger.model.outcome import Basis, Outcome

COMMANDS = (["verify"], ["status"], ["audit"], ["site", "build", "--no-explorer"])


def by_claims(folder: Path) -> Iterator[Figure]:
    small, large = (_workspace(folder, claims) for claims in (1_000, 10_000))
    yield from _compare(small, large, "10,000 claims against 1,000")
    yield Figure("KB of home page", (large / "site/public/index.html").stat().st_size / 1000, 300)
    before = _size(large / "history")
    run(LEDGER, "verify", cwd=large)
    added = (_size(large / "history") - before) / 1000
    yield Figure("KB of history added by an unchanged run of 10,000 claims", added, 5)


def by_entries(folder: Path) -> Iterator[Figure]:
    small, large = (_workspace(folder / str(runs), 1_000, runs) for runs in (19, 199))
    yield from _compare(small, large, "200,000 entries against 20,000")


def _workspace(parent: Path, claims: int, earlier_runs: int = 0) -> Path:
    folder = parent / str(claims)
    (folder / "claims").mkdir(parents=True)
    for vendor in range(claims // 200):
        lines = (
            f"- {{id: c-{vendor}-{n}, says: Claim {n} holds., probe: {{attribute: os.sep}}}}\n"
            for n in range(200)
        )
        (folder / f"claims/{vendor}.yaml").write_text(
            f"vendor: V{vendor}\nclaims:\n{''.join(lines)}"
        )
    loaded = load_workspace(folder)
    host = RecordedEnvironment(platform="synthetic", python="3.11.0")
    with mock.patch("os.fsync"):
        for number in range(earlier_runs):
            recorder, outcome = Recorder(folder), (Outcome.PASS, Outcome.FAIL)[number % 2]
            for claim in loaded.claims:
                reason = f"{claim.id} in run {number}"
                recorder.add(
                    Result(claim, outcome, reason, Basis.MEASURED, str(number), environment=host)
                )
            recorder.finish()
    run(LEDGER, "verify", cwd=folder)
    return folder


def _compare(small: Path, large: Path, sizes: str) -> Iterator[Figure]:
    most = 0.0
    for command in COMMANDS:
        costs = [_best(command, folder) for folder in (large, small)]
        most = max(most, costs[0].megabytes)
        yield ratio(f"{' '.join(command[:2])}, {sizes}", *(cost.seconds for cost in costs), 12)
    yield Figure(f"MB of memory at most, {sizes.partition(' against')[0]}", most, 500)


def _best(command: Sequence[str], folder: Path) -> Cost:
    # Writing left over from the last command would be charged to this one.
    os.sync()
    # Otherwise the larger history alone may have left the page cache.
    for parent, _, names in os.walk(folder / "history"):
        for name in names:
            Path(parent, name).read_bytes()
    rounds = 1 if command[0] == "site" else 3
    return min((run(LEDGER, *command, cwd=folder) for _ in range(rounds)), key=lambda c: c.seconds)


def _size(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())

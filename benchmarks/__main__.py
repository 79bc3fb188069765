import os
import sys
import tempfile
from pathlib import Path

from benchmarks import ask, bump, draft, facts, npm, rows, scale, scan, startup, sweep, tracker

BENCHMARKS = {
    "facts": facts.measure,
    "npm": npm.measure,
    "startup": startup.measure,
    "sweep": sweep.measure,
    "ask": ask.measure,
    "draft": draft.measure,
    "scan": scan.measure,
    "bump": bump.measure,
    "rows": rows.measure,
    "tracker": tracker.measure,
    "claims": scale.by_claims,
    "entries": scale.by_entries,
}


def main(names: list[str]) -> int:
    if unknown := set(names) - BENCHMARKS.keys():
        sys.exit(f"no benchmark {', '.join(unknown)}; there are {', '.join(BENCHMARKS)}")
    missed = False
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    os.environ["GITHUB_API_URL"] = os.environ["GITHUB_SERVER_URL"] = "http://127.0.0.1:9"
    for name in names or BENCHMARKS:
        with tempfile.TemporaryDirectory() as folder:
            os.environ["LEDGER_CACHE_DIR"] = f"{folder}/cache"
            for figure in BENCHMARKS[name](Path(folder)):
                within = figure.value <= figure.limit
                missed |= not within
                result = f"{'ok' if within else 'MISS':4} {figure.value:8.2f} of {figure.limit:<6g}"
                print(f"{result} {figure.work}  {figure.detail}", flush=True)
    return int(missed)


sys.exit(main(sys.argv[1:]))

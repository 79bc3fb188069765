"""Memory while recomputing from 1 GB of JSON Lines."""

import json
import random
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import LEDGER, Figure, run

CLAIMS = """
conditions: {dataset: synthetic}
claims:
- {id: median, says: S, probe: {results: rows.jsonl, path: ms, metric: median, figure: "0.5"}}
"""


def measure(folder: Path) -> Iterator[Figure]:
    (folder / "claims").mkdir()
    (folder / "claims/rows.yaml").write_text(CLAIMS)
    chance = random.Random(0)
    block = "".join(
        json.dumps({"ms": chance.random(), "text": "x" * 150}) + "\n" for _ in range(50_000)
    )
    with (folder / "rows.jsonl").open("w") as file:
        while file.tell() < 2**30:
            file.write(block)
    cost = run(LEDGER, "verify", cwd=folder)
    yield Figure(
        "MB of memory for the median of 1 GB of rows", cost.megabytes, 300, f"{cost.seconds:.0f} s"
    )

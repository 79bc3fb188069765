"""200 true facts about the exports of five npm packages: as claims, and as one bare script."""

import json
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

import yaml

from benchmarks.harness import LEDGER, Figure, medians, ratio, run

PACKAGES = {
    "date-fns": "4.1.0",
    "lodash-es": "4.17.21",
    "ramda": "0.30.1",
    "rxjs": "7.8.1",
    "zod": "3.23.8",
}
LIST_EXPORTS = """
const names = Object.keys(await import(process.argv[1]));
console.log(JSON.stringify(names.slice(0, 40)));
"""
BARE = """
import { readFileSync } from "node:fs";
for (const [specifier, name] of JSON.parse(readFileSync("facts.json"))) {
  if (!(name in (await import(specifier)))) process.exit(1);
}
"""


def measure(folder: Path) -> Iterator[Figure]:
    if not (shutil.which("node") and shutil.which("npm")):
        print("skipped: the npm benchmark needs Node.js and npm")
        return
    (folder / "package.json").write_text(json.dumps({"dependencies": PACKAGES}))
    run("npm", "install", "--ignore-scripts", "--no-audit", "--no-fund", cwd=folder)
    (folder / "claims").mkdir()
    facts = []
    for package, version in PACKAGES.items():
        listing = ["node", "--input-type=module", "-e", LIST_EXPORTS, package]
        names = json.loads(subprocess.check_output(listing, cwd=folder))
        claims = [
            {
                "id": f"{package}-{number}",
                "says": f"{package} exports {name}.",
                "probe": {"attribute": f"{package}#{name}"},
            }
            for number, name in enumerate(names)
        ]
        document = {"package": f"npm:{package}@{version}", "claims": claims}
        (folder / f"claims/{package}.yaml").write_text(yaml.safe_dump(document))
        facts += [[package, name] for name in names]
    assert len(facts) == 200, len(facts)
    (folder / "facts.json").write_text(json.dumps(facts))
    (folder / "bare.mjs").write_text(BARE)
    works = [(LEDGER, "verify"), ("node", "bare.mjs")]
    ours, bare = medians([lambda argv=argv: run(*argv, cwd=folder) for argv in works], 7)
    yield ratio("warm verify of 200 npm exports, against one bare Node script", ours, bare, 3.0)

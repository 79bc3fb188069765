"""`scan` on rich-click 1.8.3, against mypy at its floors and at the newest releases."""

import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import LEDGER, UV, Cost, Figure, medians, ratio, run
from tests.support.sdists import unpack

FLOORS = ["click==7.0", "rich==10.7.0", "typing_extensions"]
NEWEST = ["click", "rich", "typing_extensions"]


def measure(folder: Path) -> Iterator[Figure]:
    project = unpack("rich-click==1.8.3", folder)
    for name, requirements in (("floors", FLOORS), ("newest", NEWEST)):
        run(UV, "venv", "--python", sys.executable, name, cwd=folder)
        run(UV, "pip", "install", "--python", name, *requirements, cwd=folder)

    def scan(root: Path) -> Cost:
        cost = run(LEDGER, "scan", root / "src", cwd=folder, status=1)
        assert "needs >=12.1.0" in (folder / "output.log").read_text()
        return cost

    def first_scan(root: Path) -> Cost:
        """The environments stay, with their files' syntax trees. All else that was learnt goes."""
        shutil.rmtree(folder / "cache/parsed", ignore_errors=True)
        return scan(root)

    def without_trees() -> Cost:
        shutil.rmtree(folder / "cache/trees", ignore_errors=True)
        return first_scan(project)

    def mypy(environment: str) -> Cost:
        shutil.rmtree(folder / ".mypy_cache", ignore_errors=True)
        options = "--config-file=", "--python-executable", f"{environment}/bin/python"
        return run(sys.executable, "-m", "mypy", *options, project / "src", cwd=folder, status=1)

    scans = [without_trees, lambda: first_scan(project), lambda: scan(project)]
    works = [*scans, lambda: mypy("floors"), lambda: mypy("newest")]
    bare, first, again, *checks = medians(works, 5)
    yield ratio("first scan, against mypy at the floors and the newest", first, sum(checks), 1)
    yield ratio("the same, with the environments' files yet to be parsed", bare, sum(checks), 2)
    yield ratio("unchanged scan, against the same", again, sum(checks), 0.3)
    large = _ten_times(project, folder / "large")
    yield ratio("first scan of ten times the files", first_scan(large).seconds, first, 12)


def _ten_times(project: Path, large: Path) -> Path:
    """Each copy is a package of its own, and no two files are alike, so no work is shared."""
    shutil.copytree(project, large)
    for number in range(1, 10):
        name = f"rich_click_{number}"
        copy = shutil.copytree(project / "src/rich_click", large / "src" / name)
        for file in copy.rglob("*.py"):
            text = file.read_text(encoding="utf-8").replace("rich_click.", f"{name}.")
            text = text.replace("from rich_click ", f"from {name} ")
            file.write_text(f"{text}\n# Copy {number}\n", encoding="utf-8")
    return large

"""`scan` on four published projects, against mypy at both ends. Each figure is the worst one."""

import io
import itertools
import os
import shutil
import subprocess
import sys
import tarfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from benchmarks.harness import LEDGER, UV, Cost, Figure, medians, ratio, run
from tests.support.sdists import unpack

RELEASED = "ebf1092"
# Both tools exit with 1 if they find a fault, which is as good a run as one that finds none.
WITH_OR_WITHOUT_FAULTS = "sh", "-c", '"$@" || [ $? = 1 ]', "sh"
MYPY = *WITH_OR_WITHOUT_FAULTS, sys.executable, "-m", "mypy"


@dataclass(frozen=True)
class Project:
    release: str
    source: str
    # What mypy gets: the floors, and the newest releases of the same packages.
    floors: tuple[str, ...]


TAGGIT = Project("django-taggit==1.3.0", ".", ("django==1.11",))
RICH_CLICK = Project(
    "rich-click==1.8.3", "src/rich_click", ("click==7.0", "rich==10.7.0", "typing_extensions")
)
PROJECTS = (
    TAGGIT,
    RICH_CLICK,
    Project(
        "flask-marshmallow==1.2.1", "src/flask_marshmallow", ("flask==2.2", "marshmallow==3.0")
    ),
    Project(
        "groq==0.4.2", "src/groq", ("httpx==0.23.0", "pydantic==1.9.0", "anyio==3.5", "distro")
    ),
)


def measure(folder: Path) -> Iterator[Figure]:
    roots = {project: unpack(project.release, folder) for project in PROJECTS}
    yield from _with_an_empty_cache(roots[TAGGIT], folder)
    figures = [_against_mypy(project, root, folder) for project, root in roots.items()]
    for same_work in zip(*figures, strict=True):
        yield max(same_work, key=lambda figure: figure.value)
    yield _ten_times_the_files(roots[RICH_CLICK], folder)


def _scan(project: Project, root: Path, folder: Path) -> Cost:
    return run(*WITH_OR_WITHOUT_FAULTS, LEDGER, "scan", root / project.source, cwd=folder)


def _with_an_empty_cache(root: Path, folder: Path) -> Iterator[Figure]:
    ours = _scan(TAGGIT, root, folder)
    disk = subprocess.check_output(["du", "-sm", folder / "cache"], text=True).split()[0]
    yield Figure(f"MB in the cache after a scan of {TAGGIT.release}", int(disk), 500)
    work = f"scan of {TAGGIT.release} with an empty cache, against the released commit"
    yield ratio(work, ours.seconds, _released_seconds(root, folder), 0.35)


def _released_seconds(root: Path, folder: Path) -> float:
    """That takes minutes, so a time that was measured on this machine may be given instead."""
    if known := os.environ.get("RELEASED_SCAN_SECONDS"):
        return float(known)
    archive = subprocess.check_output(["git", "archive", RELEASED], cwd=Path(__file__).parents[1])
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extraction_filter = getattr(tarfile, "data_filter", None)
        files.extractall(folder / "released")
    run(UV, "venv", "--python", sys.executable, "released/.venv", cwd=folder)
    run(UV, "pip", "install", "--python", "released/.venv", "./released", cwd=folder)
    argv = folder / "released/.venv/bin/ledger", "scan", root / TAGGIT.source
    env = {"LEDGER_CACHE_DIR": str(folder / "released/cache")}
    return run(*argv, cwd=folder, env=env, status=2).seconds


def _against_mypy(project: Project, root: Path, folder: Path) -> list[Figure]:
    source, edits = root / project.source, itertools.count()
    newest = [floor.partition("==")[0] for floor in project.floors]
    for name, requirements in (("floors", project.floors), ("newest", newest)):
        run(UV, "venv", "--clear", "--python", sys.executable, name, cwd=folder)
        run(UV, "pip", "install", "--python", name, *requirements, cwd=folder)

    def unchanged() -> Cost:
        return _scan(project, root, folder)

    def after_an_edit() -> Cost:
        """Every use in the largest file moves down a line."""
        file = max(source.rglob("*.py"), key=lambda file: file.stat().st_size)
        file.write_bytes(b"# Edit %d\n%s" % (next(edits), file.read_bytes()))
        return unchanged()

    def mypy(environment: str) -> Cost:
        shutil.rmtree(folder / ".mypy_cache", ignore_errors=True)
        options = "--config-file=", "--python-executable", f"{environment}/bin/python"
        return run(*MYPY, *options, source, cwd=folder)

    works = [after_an_edit, unchanged, lambda: mypy("floors"), lambda: mypy("newest")]
    edited, again, *checks = medians(works, 3)
    figures = [
        ratio("unchanged scan, against mypy at both ends", again, sum(checks), 0.3),
        ratio("scan after an edit to one file, against the same", edited, sum(checks), 1),
    ]
    return [replace(each, detail=f"{project.release}: {each.detail}") for each in figures]


def _ten_times_the_files(root: Path, folder: Path) -> Figure:
    """Each copy is a package of its own, and no two files are alike, so no work is shared."""
    large = shutil.copytree(root, folder / "large")
    for number in range(1, 10):
        name = f"rich_click_{number}"
        copy = shutil.copytree(root / RICH_CLICK.source, large / "src" / name)
        for file in copy.rglob("*.py"):
            text = file.read_text(encoding="utf-8").replace("rich_click.", f"{name}.")
            text = text.replace("from rich_click ", f"from {name} ")
            file.write_text(f"{text}\n# Copy {number}\n", encoding="utf-8")

    def first_scan(root: Path) -> float:
        """The environments stay. All else that was learnt goes."""
        shutil.rmtree(folder / "cache/parsed", ignore_errors=True)
        return _scan(replace(RICH_CLICK, source="src"), root, folder).seconds

    return ratio("first scan of ten times the files", first_scan(large), first_scan(root), 12)

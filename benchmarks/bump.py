"""`scan --since` on a bump in a lock of about 100, against mypy before and after."""

import json
import shutil
import sys
import tomllib
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import LEDGER, UV, Cost, Figure, medians, ratio, run
from benchmarks.scan import MYPY, WITH_OR_WITHOUT_FAULTS
from tests.support.sdists import unpack

RELEASE, SOURCE = "groq==0.4.2", "src/groq"
# Its own dependencies, and then what an application around it might have.
DEPENDENCIES = (
    *("httpx", "pydantic", "typing-extensions", "anyio", "distro", "sniffio"),
    *("fastapi", "uvicorn", "celery", "redis", "sqlalchemy", "alembic", "flask", "requests"),
    *("rich", "typer", "structlog", "sentry-sdk", "jsonschema", "pyjwt", "tenacity", "arrow"),
    *("pytest", "pytest-cov", "mkdocs", "pre-commit", "tox", "gunicorn", "beautifulsoup4"),
    *("pylint", "black"),
)
AS_OF = "2024-12-01"
BUMPED, BEFORE, AFTER = "pydantic", "2.8.2", "2.9.2"
# It moves too, and the code does not import it.
UNREACHED, ITS_BEFORE, ITS_AFTER = "tenacity", "8.5.0", "9.0.0"
GIT = "git", "-c", "user.name=bench", "-c", "user.email=bench@example.invalid"


def measure(folder: Path) -> Iterator[Figure]:
    root = folder / "project"
    shutil.copytree(unpack(RELEASE, folder) / SOURCE, root / SOURCE)
    (root / ".gitignore").write_text("*.log\n.mypy_cache\n")
    (root / "pyproject.toml").write_text(
        '[project]\nname = "application"\nversion = "1"\n'
        f'requires-python = "==3.{sys.version_info.minor}.*"\n'
        f"dependencies = {json.dumps(DEPENDENCIES)}\n"
    )
    _lock(root, folder / "before", f"{BUMPED}=={BEFORE}", f"{UNREACHED}=={ITS_BEFORE}")
    for step in (["init"], ["add", "."], ["commit", "--message", "Before the bump"]):
        run(*GIT, *step, cwd=root)
    locked = _lock(root, folder / "after", f"{BUMPED}=={AFTER}", f"{UNREACHED}=={ITS_AFTER}")

    def scan() -> Cost:
        """The environments stay. All else that was learnt goes."""
        shutil.rmtree(folder / "cache/parsed", ignore_errors=True)
        cost = run(*WITH_OR_WITHOUT_FAULTS, LEDGER, "scan", ".", "--since", "HEAD", cwd=root)
        if f"{BUMPED} {BEFORE} -> {AFTER}" not in (report := (root / "output.log").read_text()):
            sys.exit(f"the scan missed the bump:\n{report}")
        return cost

    def mypy(environment: str) -> Cost:
        shutil.rmtree(root / ".mypy_cache", ignore_errors=True)
        python = folder / environment / "bin/python"
        return run(*MYPY, "--config-file=", "--python-executable", python, SOURCE, cwd=root)

    ours, *checks = medians([scan, lambda: mypy("before"), lambda: mypy("after")], 3)
    work = f"a bump in a lock of {len(locked)}, against mypy before and after"
    yield ratio(work, ours, sum(checks), 1)

    installed = {
        info.name.partition("-")[0].replace("_", "-").lower()
        for info in folder.glob("cache/environments/*/lib/*/site-packages/*.dist-info")
    }
    installed &= locked.keys()
    needless = sorted(installed - _with_needs(BUMPED, locked))
    detail = f"{len(installed)} of {len(locked)} were installed {' '.join(needless)}"
    yield Figure(f"locked packages installed that {BUMPED} does not need", len(needless), 0, detail)


def _lock(root: Path, environment: Path, *pins: str) -> dict[str, list[str]]:
    """Locks with these releases, and installs it for mypy. Gives what each package needs."""
    options = "--python", sys.executable, "--exclude-newer", AS_OF, "--no-build"
    run(UV, "lock", *options, *(f"--upgrade-package={pin}" for pin in pins), cwd=root)
    env = {"UV_PROJECT_ENVIRONMENT": str(environment)}
    run(UV, "sync", "--frozen", *options, cwd=root, env=env)
    packages = tomllib.loads((root / "uv.lock").read_text())["package"]
    return {
        package["name"]: [need["name"] for need in package.get("dependencies", ())]
        for package in packages
        if "registry" in package["source"]
    }


def _with_needs(name: str, locked: dict[str, list[str]]) -> set[str]:
    return {name}.union(*(_with_needs(need, locked) for need in locked[name]))

"""A new question, a repeated one and a range, against what one would type without the tool."""

import shutil
import sys
from collections.abc import Iterator
from itertools import count
from pathlib import Path

from benchmarks.harness import LEDGER, UV, Cost, Figure, medians, ratio, run
from ledger.engine.run_context import RunContext
from ledger.scanning.questions.over_releases import releases_in

CALLEES = {
    "httpx==0.28.1": ("httpx", "Client"),
    "rich==14.2.0": ("rich.console", "Console"),
    "pydantic==2.9.2": ("pydantic", "TypeAdapter"),
}
NOXFILE = """
import nox
@nox.session(venv_backend="uv")
@nox.parametrize("version", {versions})
def fact(session, version):
    session.install(f"rich=={{version}}")
    code = "from rich.console import Console; print(hasattr(Console, 'on_broken_pipe'))"
    session.run("python", "-c", code)
"""


def measure(folder: Path) -> Iterator[Figure]:
    for package, (module, name) in CALLEES.items():
        yield from _at_one_release(folder, package, module, name)
    yield _over_a_range(folder)


def _at_one_release(folder: Path, package: str, module: str, name: str) -> Iterator[Figure]:
    numbers = count()

    def ask(keyword: str) -> Cost:
        return run(LEDGER, "ask", package, f"{module}.{name}({keyword}=)", cwd=folder, status=1)

    def bare() -> Cost:
        code = f"import inspect, {module}; "
        code += f"print('key' in inspect.signature({module}.{name}).parameters)"
        uv = UV, "run", "--no-project", "--python", sys.executable, "--with", package
        return run(*uv, "python", "-c", code, cwd=folder, env={"UV_CACHE_DIR": str(folder / "uv")})

    new = medians([lambda: ask(f"key{next(numbers)}"), bare], 11)
    yield ratio(f"a new question on {package}, against uv run", *new, 1.5)
    works = [lambda: ask("key"), lambda: run(sys.executable, "-c", "import click", cwd=folder)]
    yield ratio(f"a repeated one on {package}, against importing click", *medians(works, 21), 3)


def _over_a_range(folder: Path) -> Figure:
    versions = [each.version for each in releases_in("<=14.2.0", "rich", RunContext(folder))][-60:]
    (folder / "noxfile.py").write_text(NOXFILE.format(versions=versions))
    question = "rich==14.2.0", "rich.console.Console.on_broken_pipe"

    def cold(*argv: str, env: dict[str, str] | None = None) -> Cost:
        for name in ("cache", "uv", ".nox"):
            shutil.rmtree(folder / name, ignore_errors=True)
        return run(*argv, cwd=folder, env=env)

    works = [
        lambda: cold(LEDGER, "ask", *question, "--releases", f">={versions[0]},<=14.2.0"),
        lambda: cold(sys.executable, "-m", "nox", env={"UV_CACHE_DIR": str(folder / "uv")}),
    ]
    return ratio("a cold range over 60 releases, against nox with uv", *medians(works, 3), 0.25)

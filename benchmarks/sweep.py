"""One claim over 20 click releases, against nox with uv."""

import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import LEDGER, Cost, Figure, medians, ratio, run

RELEASES = ["7.0", "7.1", "7.1.1", "7.1.2", *(f"8.0.{n}" for n in range(5))]
RELEASES += [*(f"8.1.{n}" for n in range(9)), "8.2.0", "8.2.1"]
CLAIMS = "claims:\n- {id: echo, says: It has echo., package: click, probe: {attribute: click.echo}}"
NOXFILE = f"""
import nox
@nox.session(venv_backend="uv")
@nox.parametrize("version", {RELEASES})
def fact(session, version):
    session.install(f"click=={{version}}")
    session.run("python", "-c", "import click; click.echo")
"""


def measure(folder: Path) -> Iterator[Figure]:
    (folder / "claims").mkdir()
    (folder / "claims/click.yaml").write_text(CLAIMS)
    (folder / "noxfile.py").write_text(NOXFILE)
    sweep = LEDGER, "sweep", "echo", "--yanked", "--releases", f">={RELEASES[0]},<={RELEASES[-1]}"

    def ours(*options: str, remove: tuple[str, ...] = ()) -> Cost:
        for name in remove:
            shutil.rmtree(folder / name, ignore_errors=True)
        cost = run(*sweep, *options, cwd=folder)
        assert "Ran 20 checks" in (folder / "output.log").read_text()
        return cost

    def nox(*options: str, remove: tuple[str, ...] = ()) -> Cost:
        for name in remove:
            shutil.rmtree(folder / name, ignore_errors=True)
        cache = {"UV_CACHE_DIR": str(folder / "uv")}
        return run(sys.executable, "-m", "nox", *options, cwd=folder, env=cache)

    cold = [lambda: ours(remove=("cache", "history")), lambda: nox(remove=("uv", ".nox"))]
    yield ratio("cold sweep of 20 releases, against nox with uv", *medians(cold, 5), 0.7)
    # Both keep their environments, and both run every check again.
    warm = [lambda: ours("--refresh"), lambda: nox("-r")]
    yield ratio("warm sweep of 20 releases, against nox -r", *medians(warm, 15), 0.7)

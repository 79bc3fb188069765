"""A warm `draft`: of rich against pydoclint, and of synthetic packages at ten times the size."""

import io
import sys
import tarfile
import zipfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import LEDGER, UV, Cost, Figure, medians, ratio, run

RICH = "rich==14.2.0"
PYDOCLINT = str(Path(sys.executable).with_name("pydoclint"))
FUNCTIONS_PER_MODULE = 20
FUNCTION = '''
def function_{number}(text, width=80, *, wrap=True):
    """Does thing {number} of module {module}.

    Args:
        text (str): What to work on.
        width (int, optional): How wide. Defaults to {stated_width}.
        wrap (bool, optional): Whether to wrap. Defaults to True.
    """
'''
PAGE = """# Page {number}

```python
from {name} import Client

client = Client(name="{number}")
```

```python
client.reply().text()
client.gone_{number}()
```
"""
CLIENT = """
class Reply:
    def text(self): ...
class Client:
    def __init__(self, name): ...
    def reply(self) -> Reply: ...
"""


def measure(folder: Path) -> Iterator[Figure]:
    yield _against_pydoclint(folder)
    yield from _at_ten_times_the_size(folder)
    small, large = (_first_draft_of_docs(folder, pages) for pages in (200, 2000))
    yield ratio("first draft, 2,000 pages against 200", large.seconds, small.seconds, 12)


def _against_pydoclint(folder: Path) -> Figure:
    run(UV, "pip", "install", "--no-deps", "--target=source", RICH, cwd=folder)

    def ours() -> Cost:
        return _finding(folder, "The code contradicts", LEDGER, "draft", RICH)

    def pydoclint() -> Cost:
        return _finding(folder, "DOC103", PYDOCLINT, "--style=google", "--quiet", "source/rich")

    # An environment gets its bytecode on its second use.
    ours()
    return ratio("warm draft of rich, against pydoclint", *medians([ours, pydoclint], 5), 1.5)


def _at_ten_times_the_size(folder: Path) -> Iterator[Figure]:
    small, large = (_best_draft(folder, modules) for modules in (25, 250))
    yield ratio("draft, 5,000 docstrings against 500", large.seconds, small.seconds, 12)
    yield Figure("MB of memory at most, 5,000 docstrings", large.megabytes, 500)


def _best_draft(folder: Path, modules: int) -> Cost:
    name = f"synthetic{modules}"
    _write_wheel(folder / "wheels", name, modules)
    index = {"UV_NO_INDEX": "1", "UV_FIND_LINKS": str(folder / "wheels")}
    found = f"PASS, {modules} FAIL"
    costs = [_finding(folder, found, LEDGER, "draft", name, env=index) for _ in range(4)]
    return min(costs, key=lambda cost: cost.seconds)


def _first_draft_of_docs(folder: Path, pages: int) -> Cost:
    """What is read of the pages is cached, so only the first run reads them. Each has a fault."""
    name = f"documented{pages}"
    _write_wheel(folder / "wheels", name, 0, CLIENT)
    with tarfile.open(folder / "wheels" / f"{name}-1.0.tar.gz", "w:gz") as sdist:
        for number in range(pages):
            data = PAGE.format(name=name, number=number).encode()
            member = tarfile.TarInfo(f"{name}-1.0/docs/page{number}.md")
            member.size = len(data)
            sdist.addfile(member, io.BytesIO(data))
    index = {"UV_NO_INDEX": "1", "UV_FIND_LINKS": str(folder / "wheels")}
    last = f"{name}.Client has no attribute gone_{pages - 1}"
    return _finding(folder, last, LEDGER, "draft", name, "--json", env=index)


def _finding(folder: Path, words: str, *argv: str, env: dict[str, str] | None = None) -> Cost:
    """A crash exits with 1 too, so the output must show that the work was done."""
    cost = run(*argv, cwd=folder, env=env, status=1)
    output = (folder / "output.log").read_text()
    assert words in output, output[-3000:]
    return cost


def _write_wheel(folder: Path, name: str, modules: int, top: str = "") -> None:
    """The first docstring of each module states a wrong default."""
    info = f"{name}-1.0.dist-info"
    files = {
        f"{name}/__init__.py": top,
        f"{info}/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: 1.0\n",
        f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    }
    for module in range(modules):
        files[f"{name}/module_{module}.py"] = "".join(
            FUNCTION.format(number=number, module=module, stated_width=80 if number else 72)
            for number in range(FUNCTIONS_PER_MODULE)
        )
    files[f"{info}/RECORD"] = "".join(f"{path},,\n" for path in [*files, f"{info}/RECORD"])
    folder.mkdir(exist_ok=True)
    with zipfile.ZipFile(folder / f"{name}-1.0-py3-none-any.whl", "w") as wheel:
        for path, text in files.items():
            wheel.writestr(path, text)

"""1,000 true facts about five packages: as claims, as a pytest file, and as one bare script."""

import json
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import yaml

from benchmarks.harness import LEDGER, UV, Figure, medians, ratio, run

PACKAGES = {
    "click": "click==8.1.8",
    "jinja2": "jinja2==3.1.6",
    "sqlite_utils": "sqlite-utils==3.38",
    "git": "gitpython==3.1.44",
    "github": "pygithub==2.6.1",
}
LIST_FACTS = """
import inspect, json, sys
top = sys.argv[1]
__import__(top)
facts = []
for path, module in sorted(sys.modules.items()):
    classes = inspect.getmembers(module, inspect.isclass) if path.split(".")[0] == top else []
    for name, cls in classes:
        for member, function in sorted(vars(cls).items()):
            plain = inspect.isfunction(function) and not hasattr(function, "__wrapped__")
            if cls.__module__ == path and plain and function.__doc__:
                target = f"{path}.{name}.{member}"
                last = [*inspect.signature(function).parameters][-1]
                word = max(function.__doc__.split(), key=len)
                facts += [[kind, path, target, extra] for kind, extra in
                          [("attribute", None), ("parameter", last), ("docstring", word)]]
print(json.dumps(facts[:200]))
"""
HOLDS = """
import functools, importlib, inspect, json
FACTS = json.load(open("facts.json"))
def holds(kind, module, target, extra):
    names = target[len(module) + 1:].split(".")
    found = functools.reduce(getattr, names, importlib.import_module(module))
    if kind == "parameter":
        return extra in inspect.signature(found).parameters
    return kind == "attribute" or extra in inspect.getdoc(found)
"""
BARE = HOLDS + "assert all(holds(*fact) for fact in FACTS)"
PYTEST = f"""{HOLDS}
import pytest
@pytest.mark.parametrize("fact", FACTS)
def test_fact(fact): assert holds(*fact)
"""


def measure(folder: Path) -> Iterator[Figure]:
    python = folder / "venv/bin/python"
    run(UV, "venv", "--python", sys.executable, "venv", cwd=folder)
    install = ["pip", "install", "--compile-bytecode", "--python", python]
    run(UV, *install, "pytest", *PACKAGES.values(), cwd=folder)
    (folder / "claims").mkdir()
    facts = []
    for top, requirement in PACKAGES.items():
        its = json.loads(subprocess.check_output([python, "-c", LIST_FACTS, top]))
        claims = [_claim(f"{top}-{number}", *fact) for number, fact in enumerate(its)]
        document = {"package": requirement, "claims": claims}
        (folder / f"claims/{top}.yaml").write_text(yaml.safe_dump(document))
        facts += its
    assert len(facts) == 1000, len(facts)
    (folder / "facts.json").write_text(json.dumps(facts))
    (folder / "bare.py").write_text(BARE)
    (folder / "test_facts.py").write_text(PYTEST)
    works = [
        (LEDGER, "verify"),
        (python, "-m", "pytest", "-q", "test_facts.py"),
        (python, "bare.py"),
    ]
    ours, pytest, bare = medians([lambda argv=argv: run(*argv, cwd=folder) for argv in works], 21)
    yield ratio("warm verify of 1,000 facts, against pytest", ours, pytest, 1.0)
    yield ratio("warm verify of 1,000 facts, against one bare script", ours, bare, 1.7)


def _claim(name: str, kind: str, module: str, target: str, extra: str | None) -> dict[str, object]:
    options = {"parameter": {"name": extra}, "docstring": {"contains": extra}}.get(kind, {})
    return {"id": name, "says": f"{target} is as documented.", "probe": {kind: target, **options}}

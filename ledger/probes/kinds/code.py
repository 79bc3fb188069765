"""`code`: the installed source and type stubs of a module or package, read without importing it."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from ledger.judge.excerpts import lines_sought
from ledger.model.claim import Claim, Probe
from ledger.model.concealing import OwnRecord
from ledger.model.errors import Broken
from ledger.model.observation import Observation, Seen, Undecided
from ledger.model.outcome import Basis
from ledger.model.setup import is_npm
from ledger.model.values import count
from ledger.probes import options, snippets
from ledger.probes.context import ProbeContext
from ledger.probes.javascript import snippets as js
from ledger.probes.javascript.files import SOURCE_SUFFIXES
from ledger.probes.javascript.files import sources as npm_sources
from ledger.probes.kind import Kind
from ledger.probes.snippets import Inputs
from ledger.system.text import NotText, decode_script

MOST_HITS = 20


def observe(probe: Probe, context: ProbeContext) -> Observation:
    environment = context.environment()
    for_npm = is_npm(context.claim.package)
    language, read = ("JavaScript", npm_sources) if for_npm else ("Python", _sources)
    with environment.in_use():
        sources = dict(read(probe.target, environment.search_path))
    if not sources:
        return Undecided(f"{context.title} has no {language} source for a module {probe.target}")
    found = (
        OwnRecord(file=name, line=number, text=line)
        for name, text in sources.items()
        for number, line in lines_sought(text, probe.matchers)
    )
    hits = list(islice(found, MOST_HITS))
    where = f"{hits[0]['file']}:{hits[0]['line']}" if hits else count(len(sources), "file")
    details = OwnRecord(files=len(sources), hits=hits)
    # The stubs of a compiled module can show that words are there, but not that they are missing.
    if not hits and all(name.endswith(".pyi") for name in sources):
        return Undecided(
            f"{context.title} has only type stubs for {probe.target}, and the words are not in "
            "them; a `file` probe judges the stubs alone"
        )
    return Seen(
        f"the source of {probe.target}", "\n".join(sources.values()), details, f" ({where})"
    )


def _sources(module: str, search_path: tuple[str, ...]) -> Iterator[tuple[str, str]]:
    for root in map(Path, search_path):
        base = root.joinpath(*module.split("."))
        files = [*base.rglob("*.py"), *base.rglob("*.pyi")]
        files = sorted(files) or [base.with_suffix(".py"), base.with_suffix(".pyi")]
        if files := [file for file in files if file.is_file()]:
            yield from ((file.relative_to(root).as_posix(), _text(file)) for file in files)
            return


def _text(file: Path) -> str:
    try:
        return decode_script(file.read_bytes())
    except NotText as error:
        raise Broken(f"{file.name} {error}") from None


def reproduce(probe: Probe, claim: Claim, inputs: Inputs) -> str:
    path, words = probe.target.replace(".", "/"), snippets.sought(probe.matchers)
    return (
        f"base = next(pathlib.Path('venv').glob('lib/*/site-packages')) / {path!r}\n"
        "files = sorted([*base.rglob('*.py'), *base.rglob('*.pyi')])\n"
        "files = files or [f for f in map(base.with_suffix, ('.py', '.pyi')) if f.is_file()]\n"
        f"print(sum(grep(f, f.read_text(), {words!r}) for f in files), 'matches')"
    )


def reproduce_js(probe: Probe, claim: Claim, inputs: Inputs) -> str:
    suffixes = "|".join(map(re.escape, SOURCE_SUFFIXES))
    pattern = f"^{re.escape(probe.target)}(/.*)?(({suffixes})$|$(?<={suffixes}))"
    return js.grep(js.files("node_modules", pattern), probe.matchers)


KIND = Kind(
    name="code",
    basis=Basis.MEASURED,
    target=options.MEMBER,
    options=options.TEXT_MATCHERS,
    needs_matcher=True,
    mistakes=options.needs_environment,
    reproduce=reproduce,
    reproduce_js=reproduce_js,
    observe=observe,
)

"""`code`: the installed source and type stubs of a module or package, read without importing it."""

import re
from collections.abc import Iterator
from itertools import islice

from ledger.ecosystems import language_of
from ledger.ecosystems.interface import JAVASCRIPT, PYTHON
from ledger.ecosystems.npm import snippets as js
from ledger.ecosystems.npm.language import SOURCE_SUFFIXES
from ledger.judge.excerpts import lines_sought
from ledger.model.claim import Claim, Probe
from ledger.model.concealing import OwnRecord
from ledger.model.observation import Observation, Seen, Undecided
from ledger.model.outcome import Basis
from ledger.model.values import count
from ledger.probes import options
from ledger.probes.context import ProbeContext
from ledger.probes.kind import Inputs, Kind

MOST_HITS = 20


def observe(probe: Probe, context: ProbeContext) -> Observation:
    environment = context.environment()
    language = language_of(context.claim.package)
    with environment.in_use():
        sources = dict(language.sources(probe.target, environment.search_path))
    if not sources:
        return Undecided(
            f"{context.title} has no {language.title} source for a module {probe.target}"
        )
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


def mistakes(probe: Probe, claim: Claim) -> Iterator[str]:
    if "#" in probe.target:
        yield "`code` reads files, not exports. Name the package, or a folder or file in it."
    yield from options.needs_environment(probe, claim)


def reproduce(probe: Probe, claim: Claim, inputs: Inputs) -> str:
    path, words = probe.target.replace(".", "/"), probe.matchers.pattern_sought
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
    mistakes=mistakes,
    exact={PYTHON: reproduce, JAVASCRIPT: reproduce_js},
    observe=observe,
)

"""`readme`: a document's text as it is rendered, or a place in it."""

import re

from ledger.ecosystems.interface import JAVASCRIPT, PYTHON
from ledger.ecosystems.npm import snippets as js
from ledger.ecosystems.npm.language import README
from ledger.model.claim import Claim, Probe
from ledger.model.evidence import Finding
from ledger.model.matchers import Expected, Matchers, words_of
from ledger.model.observation import Observation, Passages, Undecided
from ledger.model.outcome import Basis
from ledger.model.shapes import Fields, Text
from ledger.model.values import fold
from ledger.probes import documents, locations, options
from ledger.probes.context import ProbeContext
from ledger.probes.kind import Inputs, Kind
from ledger.system.text import WINDOWS

_NARROWING: Fields = {
    "under": Text("a heading"),
    "near": Text("words in the paragraph, list item or table row"),
    "row": Text("the text of any cell in a table's row"),
    "column": Text("the header of a table's column"),
}


def observe(probe: Probe, context: ProbeContext) -> Observation:
    from ledger.readers.documents.document import NotFound

    if probe.target == "package":
        document = documents.render(*documents.source(probe.target, context), context)
    else:
        text, encoding = documents.read_file(probe.target, context)
        if encoding == WINDOWS and (words := _maybe_garbled(probe, text)):
            return Undecided(
                f'{probe.target} is not UTF-8, or has a stray byte, which may hide "{words}"; '
                "save it as UTF-8"
            )
        document = documents.render(text, probe.target, context)
    name = f"the description of {context.title}" if probe.target == "package" else probe.target
    try:
        places = document.places(probe.narrowing)
    except NotFound as absent:
        return Undecided(f"{name} {absent}")
    where = probe.narrowing.described
    return Passages(f"{name}, {where}," if where else name, tuple(places))


def _maybe_garbled(probe: Probe, text: str) -> str | None:
    """Words that are missing from a text whose encoding was guessed, perhaps for that reason."""
    matchers = probe.matchers
    sought = [*words_of(matchers.contains), *words_of(matchers.lacks)]
    sought += filter(None, (matchers.matches, matchers.figure))
    return next((w for w in sought if not w.isascii() and fold(w) not in fold(text)), None)


def reproduce(probe: Probe, claim: Claim, inputs: Inputs) -> str:
    text = f"{locations.content_source(probe.target, claim, inputs)}.decode(errors='replace')"
    words = probe.matchers.pattern_sought
    return f"print(grep({probe.target!r}, {text}, {words!r}), 'matches in the source')"


def reproduce_js(probe: Probe, claim: Claim, inputs: Inputs) -> str:
    name = README if probe.target == "package" else re.escape(probe.target.partition(":")[2])
    return js.grep(js.files(js.folder_of(claim), f"^{name}$", "i"), probe.matchers)


def _pattern(probe: Probe) -> str:
    """What to search for. Where the place is named, that shows what stands there instead."""
    place = probe.narrowing.near or probe.narrowing.row
    return (
        Matchers(contains=Expected(place)).pattern_sought
        if place
        else probe.matchers.pattern_sought
    )


def short(probe: Probe, finding: Finding, claim: Claim) -> str:
    if probe.target != "package":
        return ""
    return (
        "import importlib.metadata, re\n"
        f"text = importlib.metadata.distribution({claim.package_name!r}).read_text('METADATA')\n"
        f"found = filter(re.compile({_pattern(probe)!r}).search, text.split('\\n\\n'))\n"
        "print('\\n\\n'.join(found) or 'no match')"
    )


def short_js(probe: Probe, finding: Finding, claim: Claim) -> str:
    if probe.target != "package":
        return ""
    return (
        'import fs from "node:fs";\n'
        f"const folder = {js.source(js.folder_of(claim))};\n"
        f"const name = fs.readdirSync(folder).find((name) => /^{README}$/i.test(name));\n"
        'const parts = fs.readFileSync(`${folder}/${name}`, "utf8").split("\\n\\n");\n'
        f"const found = parts.filter((part) => RegExp({js.pattern(_pattern(probe))}).test(part));\n"
        'console.log(found.join("\\n\\n") || "no match");'
    )


KIND = Kind(
    name="readme",
    basis=Basis.DOCUMENTED,
    target=options.LOCATION,
    options={**_NARROWING, **options.TEXT_MATCHERS},
    needs_matcher=True,
    mistakes=lambda probe, claim: options.needs_location(probe.target, claim),
    locations=lambda probe: [probe.target],
    uses_package=False,
    exact={PYTHON: reproduce, JAVASCRIPT: reproduce_js},
    short={PYTHON: short, JAVASCRIPT: short_js},
    observe=observe,
)

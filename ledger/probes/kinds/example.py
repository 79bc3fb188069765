"""`example`: whether a document's Python blocks run, and give what they show."""

from ledger.ecosystems.interface import PYTHON
from ledger.model.claim import Claim, Probe
from ledger.model.evidence import Finding
from ledger.model.observation import Observation, Undecided
from ledger.model.outcome import Basis
from ledger.model.shapes import Text
from ledger.model.values import fold
from ledger.probes import documents, examples, locations, options
from ledger.probes.context import ProbeContext
from ledger.probes.faults import does_not
from ledger.probes.kind import Inputs, Kind


def observe(probe: Probe, context: ProbeContext) -> Observation:
    from ledger.readers.documents.document import NotFound
    from ledger.readers.documents.python_blocks import Blocks, as_steps, is_python

    document = documents.render(*documents.source(probe.target, context), context)
    name = f"the description of {context.title}" if probe.target == "package" else probe.target
    try:
        picked = list(filter(is_python, document.code_in(probe.narrowing)))
    except NotFound as absent:
        return Undecided(f"{name} {absent}")
    where = fold(probe.narrowing.described)
    if not picked:
        return Undecided(f"{name} has no Python block {where}".strip())
    blocks = context.once(("Python blocks", document), lambda: Blocks(document.code_blocks))
    questions = [examples.written_out(as_steps(b.text), blocks.setup_for(b)) for b in picked]
    return examples.observe(questions, f"{name}, {where}" if where else name, context)


def reproduce(probe: Probe, claim: Claim, inputs: Inputs) -> str:
    text = f"{locations.content_source(probe.target, claim, inputs)}.decode(errors='replace')"
    return f"run_blocks({text}, {probe.narrowing.under!r}, {probe.narrowing.near!r})"


def fault(probe: Probe, finding: Finding, once_held: bool) -> str:
    place = "the README" if probe.target == "package" else f"`{probe.target.rpartition(':')[2]}`"
    under = f" under “{probe.narrowing.under}”" if probe.narrowing.under else ""
    return f"An example{under} in {place} {does_not('work', once_held)}"


KIND = Kind(
    name="example",
    basis=Basis.MEASURED,
    target=options.LOCATION,
    options={
        "under": Text("a heading"),
        "near": Text("words in the block, or in the paragraph before it"),
    },
    mistakes=lambda probe, claim: options.needs_location(probe.target, claim),
    locations=lambda probe: [probe.target],
    runs_alone=True,
    exact={PYTHON: reproduce},
    fault=fault,
    observe=observe,
)

"""`doctest`: whether the `>>>` examples of a docstring, or of the claim, give what they show."""

from collections.abc import Iterator

from ledger.ecosystems.interface import PYTHON
from ledger.model.claim import Claim, Probe
from ledger.model.evidence import Finding
from ledger.model.observation import Observation
from ledger.model.outcome import Basis
from ledger.model.requests import ExampleQuestion
from ledger.model.shapes import Text
from ledger.probes import examples, options
from ledger.probes.context import ProbeContext
from ledger.probes.faults import code, does_not
from ledger.probes.kind import Inputs, Kind


def _is_inline(target: str) -> bool:
    return target.startswith(">>>")


def _target(text: str) -> str:
    if not _is_inline(text):
        name = text.removesuffix("()").replace(":", ".")
        if not all(part.isidentifier() for part in name.split(".")):
            raise ValueError("write a dotted name, or an example that starts with >>>.")
        return name
    if "\n" not in text and " >>> " in text:
        raise ValueError("its lines have run together. Write `doctest: |`, and the example below.")
    return text


def _mistakes(probe: Probe, claim: Claim) -> Iterator[str]:
    if not _is_inline(probe.target):
        yield from options.needs_environment(probe, claim)


def question(probe: Probe) -> ExampleQuestion:
    if _is_inline(probe.target):
        return examples.written_out(probe.target)
    return ExampleQuestion(probe.target)


def observe(probe: Probe, context: ProbeContext) -> Observation:
    label = "the example" if _is_inline(probe.target) else f"the docstring of {probe.target}"
    return examples.observe([question(probe)], label, context)


def reproduce(probe: Probe, claim: Claim, inputs: Inputs) -> str:
    if _is_inline(probe.target):
        return f"run_steps({probe.target!r}, {{'__name__': '__main__'}})"
    return f"run_docstring({probe.target!r})"


def fault(probe: Probe, finding: Finding, once_held: bool) -> str:
    if _is_inline(probe.target) or finding.exception:
        return ""
    return f"An example in the docstring of {code(probe.target)} {does_not('work', once_held)}"


KIND = Kind(
    name="doctest",
    basis=Basis.MEASURED,
    target=Text("a dotted name, or an example that starts with >>>", parse=_target),
    mistakes=_mistakes,
    question=question,
    runs_alone=True,
    exact={PYTHON: reproduce},
    fault=fault,
    observe=observe,
)

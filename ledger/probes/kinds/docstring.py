"""`docstring`: the text that `help()` would show."""

from ledger.ecosystems.interface import PYTHON
from ledger.ecosystems.python import short_snippets
from ledger.model.claim import Claim, Probe
from ledger.model.evidence import Finding
from ledger.model.observation import Observation, Seen
from ledger.model.outcome import Basis
from ledger.model.replies import DocstringFound
from ledger.model.requests import DocstringQuestion
from ledger.probes import options, replies
from ledger.probes.context import ProbeContext
from ledger.probes.kind import Inputs, Kind


def question(probe: Probe) -> DocstringQuestion:
    return DocstringQuestion(probe.target)


def observe(probe: Probe, context: ProbeContext) -> Observation:
    reply = context.inspect(question(probe))
    if not isinstance(reply, DocstringFound):
        return replies.unobserved(reply, context)
    return Seen(f"the docstring of {probe.target}", reply.text)


def reproduce(probe: Probe, claim: Claim, inputs: Inputs) -> str:
    return f"print(inspect.getdoc(find({probe.target!r})))"


def short(probe: Probe, finding: Finding, claim: Claim) -> str:
    lookup = short_snippets.AS_MEMBER_OR_MODULE
    opening, subject = short_snippets.imported(probe.target, finding, lookup)
    return short_snippets.program(
        opening, [f"print(inspect.getdoc({subject}))"], claim, ["inspect"]
    )


KIND = Kind(
    name="docstring",
    basis=Basis.DOCUMENTED,
    target=options.DOTTED_NAME,
    options={**options.TEXT_MATCHERS, **options.FAILS_ON},
    needs_matcher=True,
    mistakes=options.needs_environment,
    question=question,
    exact={PYTHON: reproduce},
    short={PYTHON: short},
    observe=observe,
)

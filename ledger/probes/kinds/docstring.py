"""`docstring`: the text that `help()` would show."""

from ledger.model.claim import Claim, Probe
from ledger.model.observation import Observation, Seen
from ledger.model.outcome import Basis
from ledger.model.replies import DocstringFound
from ledger.model.requests import DocstringQuestion
from ledger.probes import options, replies
from ledger.probes.context import ProbeContext
from ledger.probes.kind import Kind
from ledger.probes.snippets import Inputs


def question(probe: Probe) -> DocstringQuestion:
    return DocstringQuestion(probe.target)


def observe(probe: Probe, context: ProbeContext) -> Observation:
    reply = context.inspect(question(probe))
    if not isinstance(reply, DocstringFound):
        return replies.unobserved(reply, context)
    return Seen(f"the docstring of {probe.target}", reply.text)


def reproduce(probe: Probe, claim: Claim, inputs: Inputs) -> str:
    return f"print(inspect.getdoc(find({probe.target!r})))"


KIND = Kind(
    name="docstring",
    basis=Basis.DOCUMENTED,
    target=options.DOTTED_NAME,
    options={**options.TEXT_MATCHERS, **options.FAILS_ON},
    needs_matcher=True,
    mistakes=options.needs_environment,
    question=question,
    reproduce=reproduce,
    observe=observe,
)

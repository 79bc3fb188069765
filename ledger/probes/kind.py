"""What a probe kind declares."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import TypeAlias

from msgspec import Struct

from ledger.ecosystems import language_of
from ledger.model.claim import Claim, Probe
from ledger.model.evidence import Finding
from ledger.model.observation import Observation
from ledger.model.outcome import Basis
from ledger.model.requests import Question
from ledger.model.shapes import Fields, Shape
from ledger.model.values import clip
from ledger.probes.context import ProbeContext
from ledger.probes.options import MEMBER, is_in_release

# The fingerprint of each release, commit and file that a check read, by what it is.
Inputs: TypeAlias = Mapping[str, str]


class Kind(Struct, frozen=True):
    name: str
    basis: Basis
    target: Shape
    observe: Callable[[Probe, ProbeContext], Observation]
    # Code that shows the same without this tool, by language. It may call the helpers in that
    # language's `snippets.py`. A kind reads only the packages whose language is here.
    exact: Mapping[str, Callable[[Probe, Claim, Inputs], str]]
    # The few lines that a maintainer would type, by language or as SHELL; "" where none will do.
    short: Mapping[str, Callable[[Probe, Finding, Claim], str]] = {}
    # A FAIL as the vendor's fault, given whether an earlier release passed; "" if it is unsure.
    fault: Callable[[Probe, Finding, bool], str] = lambda probe, finding, once_held: ""
    # Whether the short form of this finding should end in the language's own error.
    short_raises: Callable[[Probe, Finding], bool] = lambda probe, finding: False
    # Its own keys and the matchers that make sense for it.
    options: Fields = {}
    required: tuple[str, ...] = ()
    needs_matcher: bool = False
    # Whether it applies `path` itself, so that the judge must not.
    follows_path: bool = False
    # What is wrong with this probe in this claim, beyond the shape of its keys.
    mistakes: Callable[[Probe, Claim], Iterable[str]] = lambda probe, claim: ()
    # What it will ask an inspecting worker, so that many claims can share one.
    question: Callable[[Probe], Question] | None = None
    # Whether it runs code that must have a process and a HOME to itself.
    runs_alone: bool = False
    # The workspace files that it runs, which are part of the claim.
    scripts: Callable[[Probe], Iterable[str]] = lambda probe: ()
    # The LOCATIONs that it reads, and whether it looks at the package apart from those.
    locations: Callable[[Probe], Iterable[str]] = lambda probe: ()
    uses_package: bool = True

    def reads_release(self, probe: Probe) -> bool:
        """Whether the claim's `package` has any bearing on this probe."""
        return self.uses_package or any(map(is_in_release, self.locations(probe)))

    def mistakes_in(self, probe: Probe, claim: Claim) -> list[str]:
        """A probe that is written for another language gets only that said of it."""
        return list(self._language_mistakes(probe, claim)) or list(self.mistakes(probe, claim))

    def _language_mistakes(self, probe: Probe, claim: Claim) -> Iterator[str]:
        language = language_of(claim.package)
        if self.reads_release(probe) and language.name not in self.exact:
            remedy = "For an npm package, use `script` or `code`."
            yield f"`{self.name}` is for Python packages. {remedy}"
            return
        if self.target is MEMBER and (instead := language.target_remedy(probe.target)):
            yield f'`{self.name}` is "{clip(probe.target, 60)}": {instead}'
        yield from language.option_mistakes(probe.options)

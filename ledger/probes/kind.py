"""What a probe kind declares."""

from collections.abc import Callable, Iterable

from msgspec import Struct

from ledger.model.claim import Claim, Probe
from ledger.model.observation import Observation
from ledger.model.outcome import Basis
from ledger.model.requests import Question
from ledger.model.shapes import Fields, Shape
from ledger.probes.context import ProbeContext
from ledger.probes.options import is_in_release
from ledger.probes.snippets import Inputs


class Kind(Struct, frozen=True):
    name: str
    basis: Basis
    target: Shape
    observe: Callable[[Probe, ProbeContext], Observation]
    # Python that shows the same with no help from us, given the claim and what was read.
    reproduce: Callable[[Probe, Claim, Inputs], str]
    # The same in JavaScript, for an npm package. A kind that reads a release is Python's own
    # unless it has this.
    reproduce_js: Callable[[Probe, Claim, Inputs], str] | None = None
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

"""`commit`: whether a branch or tag contains a commit."""

from collections.abc import Iterator

from msgspec import Struct, field
from msgspec.structs import replace

from ledger.ecosystems.interface import PYTHON
from ledger.model.claim import Claim, Probe
from ledger.model.observation import Observation, Presence, Undecided
from ledger.model.outcome import Basis
from ledger.model.shapes import Text
from ledger.probes import options
from ledger.probes.context import ProbeContext
from ledger.probes.kind import Inputs, Kind
from ledger.sources.git.containment import likely_backport


class CommitOptions(Struct):
    ref: str | None = field(default=None, name="in")


def observe(probe: Probe, context: ProbeContext) -> Observation:
    ref = options.own(probe, CommitOptions).ref or context.claim.ref
    repository, tip = context.commit(ref)
    if not (commit := repository.find(probe.target)):
        if repository.shallow:
            raise repository.too_shallow()
        return Undecided(f"{repository.name} has no commit {probe.target} on any branch or tag")
    where = f"{ref or 'the default branch'} of {repository.name}"
    if repository.contains(tip, commit):
        # What a branch contains, it goes on containing.
        context.note(replace(context.inputs[f"ref {ref or 'HEAD'}"], keeps=None))
        return Presence(True, f"{where} contains {commit[:8]}")
    if backport := likely_backport(repository, tip, commit):
        return Undecided(
            f"{where} does not contain {commit[:8]} itself, "
            f"but {backport.commit[:8]} is likely a backport of it: {backport.sign}"
        )
    return Presence(
        False, f"{where} does not contain {commit[:8]} (a squashed copy would not count)"
    )


def mistakes(probe: Probe, claim: Claim) -> Iterator[str]:
    if not claim.repo:
        yield "`commit` is looked for in a repository. Add `repo`."


def reproduce(probe: Probe, claim: Claim, inputs: Inputs) -> str:
    ref = options.own(probe, CommitOptions).ref or claim.ref or "HEAD"
    arguments = (
        claim.repo,
        "merge-base",
        "--is-ancestor",
        probe.target,
        inputs.get(f"ref {ref}", ref),
    )
    return f"print('contained:', git{arguments!r}.returncode == 0)"


KIND = Kind(
    name="commit",
    basis=Basis.MEASURED,
    target=Text("a commit's hash, of 7 digits or more", r"[0-9a-fA-F]{7,64}", str.lower),
    options={"in": Text("a branch, tag or commit"), **options.EXISTS},
    mistakes=mistakes,
    uses_package=False,
    exact={PYTHON: reproduce},
    observe=observe,
)

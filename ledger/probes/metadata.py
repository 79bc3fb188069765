"""`metadata`: one header of the release, such as Requires-Python."""

import re
from collections.abc import Iterator

from ledger.judge.matchers import words_sought
from ledger.model.claim import Claim, Probe
from ledger.model.observation import Observation, Passages, Seen, Undecided
from ledger.model.outcome import Basis
from ledger.model.shapes import Text
from ledger.model.values import Record, did_you_mean
from ledger.probes import options
from ledger.probes.kind import Kind
from ledger.subjects.locations import headers
from ledger.subjects.subject import Subject

_REPEATABLE = ("classifier", "requires-dist", "provides-extra", "project-url", "license-file")


def observe(probe: Probe, subject: Subject) -> Observation:
    found, name = headers(subject), probe.target.replace("_", "-")
    values = [str(value) for value in found.get_all(name, [])]
    label = f"{probe.target} of {subject.title}"
    if not values:
        return Undecided(f"there is no {label}.{did_you_mean(name, found.keys())}")
    if len(values) == 1 and name.lower() not in _REPEATABLE:
        return Seen(label, values[0])
    if "path" in probe.options or isinstance(probe.options.get("equals"), list):
        return Seen(label, values)
    if _only_as_fragment(probe, "\n".join(values)):
        return Seen(label, values)
    if "contains" in probe.options:
        return Seen(label, "\n".join(values))
    return Passages(label, tuple(values))


def _only_as_fragment(probe: Probe, text: str) -> bool:
    """As "Python :: 3.1" is in "Python :: 3.10". Whole values must then be compared."""
    sought = words_sought(probe.options, "contains", "lacks")
    whole = r"(?<![\w.-]){}(?![\w-]|\.\w)"
    words = [w for w in sought if w in text and w[0].isalnum() and w[-1].isalnum()]
    return any(not re.search(whole.format(re.escape(w)), text) for w in words)


def mistakes(probe: Probe, claim: Claim) -> Iterator[str]:
    if not claim.get("package"):
        yield "`metadata` is read from a release. Add `package`."


def reproduce(probe: Probe, claim: Claim, read: Record) -> str:
    return f"print(importlib.metadata.metadata({claim.package_name!r}).get_all({probe.target!r}))"


KIND = Kind(
    name="metadata",
    basis=Basis.DOCUMENTED,
    target=Text("the name of a header, such as Requires-Python", r"[A-Za-z][A-Za-z_-]*"),
    options=options.VALUE_MATCHERS,
    needs_matcher=True,
    mistakes=mistakes,
    reproduce=reproduce,
    observe=observe,
)

"""What a list says of a claim: whose it is, at which version, and what the newest release does."""

from itertools import takewhile

from msgspec import Struct

from ledger.model.entry import JudgedEntry
from ledger.model.outcome import Basis, Outcome
from ledger.model.standing import FLAGS, Standing, State
from ledger.model.sweep import Point
from ledger.model.values import clip
from ledger.publish.titles import MEANINGS, subject_of

# By `source.by`, in the order in which pages show them.
VOICES = {
    "vendor": "The vendor’s words",
    "third-party": "Said by others",
    "self": "Asked by us",
    "unstated": "Source not stated",
}
# Each value of `Row.score` in everyday words, in the order in which pages show them.
LABELS = {
    "FAIL": MEANINGS["FAIL"],
    "BROKEN SINCE": "a newer release breaks it",
    "PARTIAL": MEANINGS["PARTIAL"],
    "PASS": MEANINGS["PASS"],
    "FIXED SINCE": "a newer release fixes it",
    "WORDS GONE": "is no longer said",
    "INCONCLUSIVE": MEANINGS["INCONCLUSIVE"],
    "ERROR": "the check itself broke",
    "SKIPPED": "could not be checked",
    "UNCHECKED": "has no check yet",
    "NONE": "is waiting for a check",
    "RETIRED": "is no longer checked",
    "REMOVED": "was taken off the list",
}
_BASES = {
    "MEASURED": "measured",
    "RECOMPUTED": "recomputed from others’ results",
    "DOCUMENTED": "only the words were looked for",
}
_UNTRUE = (Outcome.FAIL, Outcome.PARTIAL)
# Every other flag is a reason not to present the verdict as today's.
_HARMLESS_FLAGS = {"reviewed", "rule-edited"}


class Row(Struct, frozen=True):
    state: State

    @property
    def standing(self) -> Standing:
        return self.state.standing

    @property
    def voice(self) -> str:
        return self.standing.claim.source.get("by", "unstated")

    @property
    def difference(self) -> str:
        """Empty unless the newest release tried has another verdict than the one that stands."""
        newest = self.state.newest_differs
        return f"{newest.verdict} at {newest.version}, {self._the_newest}" if newest else ""

    @property
    def version(self) -> str:
        """Where the verdict was found, and whether the newest release tried agrees."""
        claim, entry, newest = self.standing.claim, self.standing.entry, self._newest
        if not (entry and self.standing.verdict):
            return clip(claim.package or "", 60)
        subject = clip(subject_of(entry, claim), 60)
        if not (newest and self.state.sweep) or self.difference:
            return subject
        if newest.version in (entry.release, entry.version):
            return f"{subject}, {self._the_newest}"
        return f"{subject}, and the same at {newest.version}, {self._the_newest}"

    @property
    def _newest(self) -> Point | None:
        sweep = self.state.sweep
        return None if sweep and sweep.overtaken else self.state.newest

    @property
    def _the_newest(self) -> str:
        return f"the newest {self.state.axis} tried"

    @property
    def facts(self) -> list[str]:
        return [fact for fact in (self.version, self.basis, *self.conditions, *self.flags) if fact]

    @property
    def basis(self) -> str:
        entry = self.standing.entry
        return _BASES.get(entry.basis, entry.basis) if entry and self.standing.verdict else ""

    @property
    def flags(self) -> list[str]:
        """Each with its meaning."""
        return [f"{flag}: {FLAGS[flag].removesuffix('.')}" for flag in self.standing.flags]

    @property
    def conditions(self) -> list[str]:
        conditions = self.standing.claim.conditions
        return [clip(f"{name}: {value}", 80) for name, value in conditions.items()]

    @property
    def searched_text(self) -> str:
        """All that a search reads, which is more than the row shows."""
        claim, standing = self.standing.claim, self.standing
        said = [claim.says, claim.source.get("quote", ""), claim.vendor, VOICES[self.voice]]
        basis = standing.entry.basis if standing.entry and self.basis else ""
        found = [self.score, basis, *self.facts, self.difference]
        conditions = [f"{name}: {value}" for name, value in claim.conditions.items()]
        # The dots keep a phrase from running across two of them.
        return " · ".join([*claim.names, *said, *found, *claim.tags, *conditions])

    @property
    def latest(self) -> JudgedEntry | None:
        """The entry of the newest release tried, if the claim is live and has a verdict."""
        if not (self.standing.is_live and self.standing.verdict):
            return None
        return self._newest.entry if self._newest else self.standing.entry

    @property
    def score(self) -> str:
        """Its one label in every count, list and filter: how it stands at the newest release."""
        standing, latest = self.standing, self.latest
        if not latest:
            return standing.label
        if latest.verdict is Outcome.PASS and standing.verdict in _UNTRUE:
            return "FIXED SINCE"
        if latest.verdict in _UNTRUE and latest.quoted is False:
            return "WORDS GONE"
        if latest.verdict is Outcome.FAIL and not latest.quoted and self._words_were_once_found:
            return "WORDS GONE"
        return "BROKEN SINCE" if self.first_break else latest.verdict

    @property
    def is_finding(self) -> bool:
        is_untrue = self.score in (*_UNTRUE, "BROKEN SINCE")
        return is_untrue and _HARMLESS_FLAGS.issuperset(self.standing.flags)

    @property
    def first_break(self) -> JudgedEntry | None:
        """If it holds at its pin and not at the newest release: the entry that first showed that.

        Sweeps that add releases before or after it do not move it, so it is news only once.
        """
        latest, sweep = self.latest, self.state.sweep
        if not (latest and latest.verdict in _UNTRUE and self.standing.verdict is Outcome.PASS):
            return None
        newest_first = reversed(sweep.line if sweep else self.state.points)
        since = takewhile(lambda point: point.verdict is not Outcome.PASS, newest_first)
        entries = [point.entry for point in since if point.entry and point.verdict in _UNTRUE]
        return min(reversed(entries), key=lambda entry: entry.recorded_at)

    @property
    def _words_were_once_found(self) -> bool:
        """Of a claim that is only that the vendor says something."""
        passed = (point.entry for point in self.state.points if point.verdict is Outcome.PASS)
        return any(entry and entry.basis == Basis.DOCUMENTED for entry in passed)

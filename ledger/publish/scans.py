"""The report of `scan`."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from ledger.model.outcome import Judgement, Outcome
from ledger.model.values import Record, count
from ledger.publish.terminal import Row, inert, paragraphs, table

_WORST_FIRST = (Outcome.FAIL, Outcome.ERROR, Outcome.SKIPPED, Outcome.INCONCLUSIVE)


@dataclass(frozen=True)
class Checked:
    target: str
    keyword: str | None
    file: str
    line: int
    judgement: Judgement

    @property
    def name(self) -> str:
        return f"{self.target}({self.keyword}=)" if self.keyword else self.target


@dataclass(frozen=True)
class Scan:
    release: str
    uses: Sequence[Checked]
    unread: Sequence[str]

    def exit_status(self) -> int:
        outcomes = {use.judgement.outcome for use in self.uses}
        if not outcomes or Outcome.ERROR in outcomes:
            return 2
        return int(Outcome.FAIL in outcomes)

    def to_json(self) -> Record:
        uses = [
            {
                "name": use.name,
                "file": use.file,
                "line": use.line,
                "keyword": use.keyword,
                **vars(use.judgement),
            }
            for use in self.uses
        ]
        return {"uses": uses, "release": self.release, "unread": self.unread}

    def to_text(self) -> str:
        """Each name that is not plainly there, once, with its places."""
        places: dict[tuple[Judgement, str], list[str]] = {}
        for outcome in _WORST_FIRST:
            for use in self.uses:
                if use.judgement.outcome is outcome:
                    places.setdefault((use.judgement, use.name), []).append(
                        f"{use.file}:{use.line}"
                    )
        rows = [
            Row(
                judgement.outcome,
                name,
                judgement.reason,
                [", ".join(its[:5]) + (", …" if its[5:] else "")],
            )
            for (judgement, name), its in places.items()
        ]
        counts = Counter(use.judgement.outcome for use in self.uses)
        totals = ", ".join(f"{number} {outcome}" for outcome, number in counts.most_common())
        closing = (
            f"{count(len(self.uses), 'use')} of {self.release}: {totals or 'nothing was checked'}."
        )
        return paragraphs(
            [table(rows), [inert(f"Not read: {file}") for file in self.unread], [closing]]
        )

"""Whether a result only confirms the last entry; and if it does not, what has changed."""

from ledger.history.freshness import seen_otherwise
from ledger.history.mending import is_known
from ledger.history.new_entries import environment_of, is_private, subject_fingerprint
from ledger.history.reading import History
from ledger.model.entry import JudgedEntry
from ledger.model.observation import Result
from ledger.model.standing import Latest
from ledger.model.values import Json


def confirms(result: Result, entry: JudgedEntry, history: History) -> bool:
    return (
        entry.verdict is result.outcome
        and not entry.differs_from(result.claim.digests)
        and entry.version == result.version
        and entry.stage == result.stage
        # It differs when an issue or a pull request changes state, which the evidence must show.
        and entry.shelf_life_days == result.keeps
        # Evidence that was taken for public must stop being published.
        and (entry.private or not is_private(result))
        # A quote that could not be looked for has not changed.
        and result.quoted in (None, entry.quoted)
        and not _is_outdated(entry, result, history)
    )


def _is_outdated(entry: JudgedEntry, result: Result, history: History) -> bool:
    # Mostly nothing has moved, and then the evidence need not be opened.
    if entry.digests["subject"] == subject_fingerprint(result):
        return False
    return any(seen_otherwise(result, history.evidence_of(entry)))


def causes_of(result: Result, last: JudgedEntry, latest: Latest, history: History) -> list[str]:
    """What differs from the last time that the claim was observed."""
    edited = last.differs_from(result.claim.digests)
    flipped = last.verdict is not result.outcome
    then, now = history.environment_of(last, latest), environment_of(result)
    new_subject = "target" in edited or last.version != result.version
    # An edited probe reads other things, which says nothing about whether the subject moved.
    moved = not edited and last.digests["subject"] != subject_fingerprint(result)
    causes = []
    if new_subject or moved:
        causes.append("subject")
    # Another release brings its own dependencies; that is no second cause.
    if _differs(then.packages, now.packages) and not new_subject:
        causes.append("dependencies")
    if (
        _differs(then.python, now.python)
        or _differs(then.platform, now.platform)
        or _differs(then.sandbox, now.sandbox)
    ):
        causes.append("platform")
    if "probe" in edited:
        causes.append("probe")
    if "wording" in edited:
        causes.append("claim")
    if _differs(then.tool, now.tool):
        causes.append("tool")
    if flipped and not causes:
        # What a probe finds over the network may move without our seeing it.
        online = result.claim.needs.network and now.packages is not None
        causes.append("subject" if online else "unexplained")
    return causes


def _differs(then: Json, now: Json) -> bool:
    return then is not None and now is not None and then != now and is_known(then)

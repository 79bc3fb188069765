"""Finds the copy of a commit that a ref has in place of the commit itself."""

import re

from msgspec import Struct

from ledger.sources.git.repositories import Repository

_TRAILER = re.compile(
    r"(?:cherry[- ]?pick(?:ed)?|back-?port(?:ed)?)[- ](?:from|of):? (?:commit )?([0-9a-f]{7,64})\b",
    re.IGNORECASE,
)
_PULL_NUMBERS = re.compile(r" \((?:#|gh-)\d+\)")
# As in "[3.11] ", "(1.x) ", "stable: " and "1.x - ".
_PREFIX = re.compile(r"(?!revert).*([\]):]| -) ?")
_ANNOUNCED = re.compile(r"\W*(back-?port|cherry[- ]?pick)")


class Backport(Struct, frozen=True):
    commit: str
    # Why it is taken for one.
    sign: str


def likely_backport(repository: Repository, tip: str, commit: str) -> Backport | None:
    """The surest sign is tried first."""
    if not (candidates := repository.messages(tip, beyond=commit)):
        return None
    message, files = repository.message(commit), repository.files_changed(commit)
    # The commit may be a copy itself, of one that the ref has or has copied too.
    origins = [commit, *_TRAILER.findall(message)]
    for candidate, text in candidates.items():
        names = [candidate, *_TRAILER.findall(text)]
        if any(a.startswith(b) or b.startswith(a) for a in origins for b in names):
            return Backport(candidate, "a cherry-pick trailer links them")
    # All empty commits have the same patch.
    if files and (copies := repository.same_patch(tip, commit)):
        return Backport(copies[0], "it has the same patch")
    subject = _first_line(message)
    for candidate, text in candidates.items():
        other = _first_line(text)
        if _follows_prefix(subject, other) or _follows_prefix(other, subject):
            return Backport(candidate, "it has the same subject, but for a prefix")
        # Many unrelated commits are called "Fix a typo".
        if other == subject and files & repository.files_changed(candidate):
            return Backport(candidate, "it has the same subject, and changes the same file")
    return None


def _first_line(message: str) -> str:
    line = " ".join(message.partition("\n")[0].casefold().split())
    return _PULL_NUMBERS.sub("", line).rstrip(".")


def _follows_prefix(subject: str, longer: str) -> bool:
    if not subject or subject == longer:
        return False
    if _ANNOUNCED.match(longer) and longer.rstrip(')"').endswith(subject.rstrip(')"')):
        return True
    return longer.endswith(subject) and bool(_PREFIX.fullmatch(longer.removesuffix(subject)))

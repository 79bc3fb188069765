"""Yes, no or a doubt, and how several such answers combine."""

from collections.abc import Iterable
from typing import TypeAlias

import msgspec


class Doubt(msgspec.Struct, frozen=True):
    """Neither yes nor no, and why."""

    reason: str

    def __bool__(self) -> bool:
        return False


Answer: TypeAlias = bool | Doubt


def all_of(answers: Iterable[Answer]) -> Answer:
    result: Answer = True
    for answer in answers:
        if answer is False:
            return False
        if result is True:
            result = answer
    return result


def any_of(answers: Iterable[Answer]) -> Answer:
    result: Answer = False
    for answer in answers:
        if answer is True:
            return True
        if result is False:
            result = answer
    return result


def paired(answers: list[list[Answer]]) -> Answer:
    """Whether each of ours has one of theirs to itself, given how every two compare."""
    if _has_pairing([[answer is True for answer in row] for row in answers]):
        return True
    if _has_pairing([[answer is not False for answer in row] for row in answers]):
        return next(answer for row in answers for answer in row if isinstance(answer, Doubt))
    return False


def _has_pairing(fits: list[list[bool]]) -> bool:
    partners: dict[int, int] = {}

    def place(ours: int, tried: set[int]) -> bool:
        for theirs, fit in enumerate(fits[ours]):
            if fit and theirs not in tried:
                tried.add(theirs)
                if theirs not in partners or place(partners[theirs], tried):
                    partners[theirs] = ours
                    return True
        return False

    return all(place(ours, set()) for ours in range(len(fits)))

"""Keeps what is slow to work out, until the tool or what it was worked out from changes."""

from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from ledger.claims.parsed import tool_stamp
from ledger.model.values import Json, digest
from ledger.system.files import cache_root, read_record, write_record

T = TypeVar("T")


def cached(
    key: Json,
    record_type: type[T],
    work: Callable[[], T],
    lasts: Callable[[T], bool] = lambda _: True,
) -> T:
    """The result of `work`. The key must hold all that the result depends on."""
    path = cache_root() / "parsed" / f"{digest(tool_stamp(), key)}.scan.json"
    if (known := read_record(path, record_type)) is not None:
        return known
    record = work()
    if lasts(record):
        with suppress(OSError, UnicodeError):
            write_record(path, record)
    return record

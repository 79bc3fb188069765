"""An iterator does its work as it is read, so what it raises then is raised by the call."""

from __future__ import annotations

import io
from collections.abc import Iterable, Iterator
from typing import Any


class ReadingRaised(BaseException):
    """No Exception, so that it is never taken for a value that could not be converted."""

    def __init__(self, error: BaseException) -> None:
        self.error = error


def read(items: Iterable[Any]) -> Iterable[Any]:
    # A file that is closed, or open for writing, is a sound result that merely cannot be read.
    if isinstance(items, Iterator) and not isinstance(items, io.IOBase):
        return _drawn_from(items)
    return items


def _drawn_from(iterator: Iterator[Any]) -> Iterator[Any]:
    while True:
        try:
            item = next(iterator)
        except StopIteration:
            return
        except BaseException as error:
            raise ReadingRaised(error) from None
        yield item

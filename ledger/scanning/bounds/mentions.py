"""Which names a release's source mentions. It only tells a search where to try first."""

import re
from collections.abc import Collection, Iterable
from functools import partial

from ledger.ecosystems.releases import Build, Release
from ledger.engine.run_context import RunContext
from ledger.model.errors import CannotCheck
from ledger.scanning.bounds.import_names import wheel_of
from ledger.scanning.remembering import remembered
from ledger.scanning.use import Use


def words_of(uses: Iterable[Use]) -> set[str]:
    return {word for use in uses for word in (*use.dotted.split("."), use.keyword) if word}


def mentioned_in(release: Release, words: Collection[str], run: RunContext) -> set[str] | None:
    """The words that are in its Python files, or in their paths. None if it cannot be read."""
    try:
        wheel = wheel_of(release, run)
        key = ("mentions", wheel.name, repr(release), sorted(words))
        return set(remembered(key, list[str], partial(_search, wheel, words)))
    except CannotCheck:
        return None


def _search(wheel: Build, words: Collection[str]) -> list[str]:
    unseen = {word.encode() for word in words}
    with wheel.open() as files:
        for file in files:
            if file.read and file.path.endswith((".py", ".pyi")):
                text = b"%s\n%s" % (file.path.encode(), file.read())
                unseen -= {word for word in unseen if _has_word(text, word)}
    return [word for word in words if word.encode() not in unseen]


def _has_word(text: bytes, word: bytes) -> bool:
    # A pattern that starts with the word is many times faster than one that starts with `\b`.
    return bool(re.search(rb"%s\b(?<!\w%s)" % (word, word), text))

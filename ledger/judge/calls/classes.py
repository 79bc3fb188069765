"""An exception or a warning, against the class and the words that a claim gives for it."""

from collections.abc import Sequence

from ledger.model.matchers import Matchers
from ledger.model.values import plain_words

CATCH_ALLS = ("Exception", "BaseException")


def is_among(name: str, classes: Sequence[str]) -> bool:
    """Classes are often defined in one module and known by the name of another."""
    package, _, short = name.rpartition(".")
    for cls in classes:
        same_package = not package or cls.split(".")[0].lstrip("_") == package.split(".")[0]
        if cls.rpartition(".")[2] == short and same_package:
            return True
    return False


def words_missing(message: str, matchers: Matchers) -> list[str]:
    text = plain_words(message)
    return [words for words in matchers.message if plain_words(words) not in text]

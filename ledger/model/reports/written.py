"""What `--write` did."""

from msgspec import Struct


class Written(Struct, frozen=True):
    # As the user gave it.
    file: str
    # Counts of the claims that were new, and of those that the file or its workspace had.
    added: int
    known: int
    added_watches: int = 0
    # The folder whose claims/ holds the file, if there is one.
    workspace: str | None = None

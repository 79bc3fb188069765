"""What an audit asks of version control."""

from dataclasses import dataclass

from ledger.history.store.journal import RunFile
from ledger.model.values import Json


@dataclass(frozen=True)
class Copy:
    """A run that is not in the work tree, as it was found elsewhere."""

    path: str
    file: RunFile
    fate: str


class Archive:
    """Where files that left the work tree may still be read. This one has none."""

    def dropped(self) -> list[Copy]:
        """The runs that ought to be here, whether or not any other names them."""
        return []

    def run(self, name: str) -> Copy | None:
        return None

    def blob(self, path: str) -> Json:
        return None

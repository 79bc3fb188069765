"""The text of `--write`."""

from ledger.model.reports.draft import Written
from ledger.publish.terminal.layout import inert


def written_text(written: Written) -> str:
    if not (written.added or written.known or written.added_watches):
        return inert(f"Nothing to save, so {written.file} was not written.")
    sentences = [f"Claims written to {written.file}: {written.added}."]
    if written.added_watches:
        sentences.append(f"Issues to watch: {written.added_watches}.")
    if written.known:
        sentences.append(f"Saved before, and left as they are: {written.known}.")
    return inert(" ".join(sentences))

"""`site/site.yaml`."""

from pathlib import Path

import msgspec

from ledger.claims.yaml_nodes import read_documents
from ledger.model.entry import Entry
from ledger.model.errors import InvalidFiles
from ledger.model.shapes import Flag, Notes, Struct, Text

_ADDRESS = Text("an http or https address", r"https?://[^\s<>\"'()?#]+")
SETTINGS = Struct(
    {
        "title": Text(),
        "url": _ADDRESS,
        "github": _ADDRESS,
        "description": Text(),
        "publish_private": Flag(),
    }
)


class SiteSettings(msgspec.Struct, frozen=True):
    title: str = "Vendor ledger"
    url: str | None = None
    github: str = "https://github.com"
    description: str = "What vendors claim, checked against the real thing."
    publish_private: bool = False

    def address(self, path: str) -> str | None:
        return f"{self.url.rstrip('/')}/{path}" if self.url else None

    def may_publish(self, entry: Entry) -> bool:
        return self.publish_private or not entry.private


def entry_path(entry: Entry) -> str:
    """An entry's permanent place in the site."""
    return f"entries/{entry.id}.html"


def load_settings(root: Path) -> SiteSettings:
    for name in ("site/site.yaml", "site/site.yml"):
        if (root / name).is_file():
            notes = Notes(name)
            documents = read_documents((root / name).read_bytes(), notes)
            read = [SETTINGS.read(document, "the file", notes) for document in documents]
            if notes.mistakes:
                raise InvalidFiles(notes.mistakes)
            return SiteSettings(**{key: value for part in read for key, value in part.items()})
    return SiteSettings()

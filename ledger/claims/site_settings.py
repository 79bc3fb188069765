"""`site/site.yaml`."""

from collections.abc import Collection
from pathlib import Path

import msgspec

from ledger.claims.yaml_nodes import read_documents
from ledger.model.entry import Entry
from ledger.model.errors import InvalidFiles
from ledger.model.shapes import Flag, ListOf, Notes, Struct, Text
from ledger.model.values import did_you_mean

_ADDRESS = Text("an http or https address", r"https?://[^\s<>\"'()?#]+")
SETTINGS = Struct(
    {
        "title": Text(),
        "url": _ADDRESS,
        "github": _ADDRESS,
        "description": Text(),
        "publish_private": Flag(),
        "pinned": ListOf(Text("a claim's id")),
    }
)


class SiteSettings(msgspec.Struct, frozen=True):
    title: str = "Vendor ledger"
    url: str | None = None
    github: str = "https://github.com"
    description: str = "What vendors claim, checked against the real thing."
    publish_private: bool = False
    pinned: list[str] = []

    def address(self, path: str) -> str | None:
        return f"{self.url.rstrip('/')}/{path}" if self.url else None

    def may_publish(self, entry: Entry) -> bool:
        return self.publish_private or not entry.private


def entry_path(entry: Entry) -> str:
    """An entry's permanent place in the site."""
    return f"entries/{entry.id}.html"


def _with_pins_among(ids: Collection[str]) -> Struct:
    def known(name: str) -> str:
        if name not in ids:
            remedy = did_you_mean(name, ids) or " Correct or remove it."
            raise ValueError(f"no claim has that id.{remedy}")
        return name

    return Struct({**SETTINGS.fields, "pinned": ListOf(Text("a claim's id", parse=known))})


def load_settings(root: Path, ids: Collection[str] | None = None) -> SiteSettings:
    """With `ids`, the present and former ones of all claims, any other pin is a mistake."""
    shape = SETTINGS if ids is None else _with_pins_among(ids)
    for name in ("site/site.yaml", "site/site.yml"):
        if (root / name).is_file():
            notes = Notes(name)
            documents = read_documents((root / name).read_bytes(), notes)
            read = [shape.read(document, "the file", notes) for document in documents]
            if notes.mistakes:
                raise InvalidFiles(notes.mistakes)
            return SiteSettings(**{key: value for part in read for key, value in part.items()})
    return SiteSettings()

"""Keeps alive the addresses that were once published, and that nothing has now."""

import json
from collections.abc import Iterator
from pathlib import Path

from ledger.model.refs import IssueRef
from ledger.publish.site.content import Content
from ledger.publish.site.rendering import Renderer


def keep_addresses(content: Content, render: Renderer, out: Path, last_build: Path) -> None:
    """The history knows each claim that ever ran. Only the last build knows the others."""
    history = content.history
    ran = {*history.latest, *history.index.names()}
    names = {name for name in ran if not IssueRef.among_names(name)}
    names.update(page.stem for page in last_build.glob("claims/*.html"))
    listed = {name for standing in content.standings for name in standing.claim.names}
    for name in sorted(names - listed - content.withheld_names):
        render.page("gone.html", f"claims/{name}.html", name=name)
        render.page("badge.svg", f"badges/{name}.svg", name=name, standing=None)
        facts = {"id": name, "verdict": None, "entry": None, "flags": ["missing"]}
        render.file(f"claims/{name}.json", json.dumps(facts) + "\n")
    for path in _lists_left_over(content, out, last_build):
        render.page("gone.html", path, name=None)


def _lists_left_over(content: Content, out: Path, last_build: Path) -> Iterator[str]:
    folders = ("vendors", "list", "attention")
    for page in (page for name in folders for page in last_build.glob(f"{name}/**/*.html")):
        path = page.relative_to(last_build).as_posix()
        if not (out / path).exists() and path not in content.withheld_vendor_paths:
            yield path

"""Keeps alive the addresses that were once published, and that nothing has now."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path

from ledger.model.issues import IssueRef
from ledger.publish.site.content import Content, vendor_path
from ledger.publish.site.folder import replaced_by
from ledger.publish.site.rendering import Renderer


def keep_addresses(content: Content, render: Renderer, out: Path, vendors: Iterable[str]) -> None:
    """The history knows each claim that ran, and `vendors`. Only the last build knows the rest."""
    history, last_build = content.history, replaced_by(out)
    ran = {*history.latest, *history.index.names()}
    names = {name for name in ran if not IssueRef.among_names(name)}
    names.update(page.stem for page in last_build.glob("claims/*.html"))
    listed = {name for standing in content.standings for name in standing.claim.names}
    for name in sorted(names - listed - content.withheld_names):
        render.page("gone.html", f"claims/{name}.html", name=name)
        render.page("badge.svg", f"badges/{name}.svg", name=name, standing=None)
        facts = {"id": name, "verdict": None, "entry": None, "flags": ["missing"]}
        render.file(f"claims/{name}.json", json.dumps(facts) + "\n")
    lists = {*map(vendor_path, vendors), *_lists_in(last_build)}
    for path in sorted(lists - content.withheld_vendor_paths):
        if not (out / path).exists():
            render.page("gone.html", path, name=None)


def _lists_in(build: Path) -> Iterator[str]:
    for folder in ("vendors", "list", "attention"):
        for page in build.glob(f"{folder}/**/*.html"):
            yield page.relative_to(build).as_posix()

"""The part of `scan` that finds workarounds: links to issues, and whether their fixes are in."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from ledger.claims.workspace import load_workspace
from ledger.engine.run_context import RunContext
from ledger.model.errors import LedgerError
from ledger.model.issues import Watch, is_elsewhere
from ledger.model.progress import Progress
from ledger.model.reports.scan import Link, Mention
from ledger.scanning.links import find_mentions
from ledger.sources.git.command import own_remotes
from ledger.system.scrubbing.scrubber import Scrubber
from ledger.tracking.workarounds import (
    check_workarounds,
    is_named_after,
    repositories_in,
    repository_names,
)


def check_links(
    paths: Sequence[str],
    floors: Mapping[str, str | None],
    run: RunContext,
    scrub: Scrubber,
    progress: Progress,
    *,
    own_urls: Iterable[str] = (),
    own_name: str | None = None,
) -> list[Link]:
    """`floors` are versions by package. What GitHub does not tell is left unknown."""
    mentions = find_mentions(paths)
    if not mentions:
        return []
    first = Path(paths[0])
    own = repositories_in([*own_urls, *own_remotes(first if first.is_dir() else first.parent)])

    def is_own(repository: str) -> bool:
        if own:
            return repository.lower() in own
        return bool(own_name and is_named_after(repository, own_name))

    mentions = [mention for mention in mentions if not is_own(mention.ref.repository)]
    watches = _watches(mentions, run.root)
    pulls = {watches[mention.ref.key].ref for mention in mentions if mention.is_pull_request}
    checked = check_workarounds(list(watches.values()), pulls, floors, run, scrub, progress)
    workarounds = dict(zip(watches, checked, strict=True))
    links = []
    for mention in mentions:
        workaround = workarounds[mention.ref.key]
        # It may be the project's own, under a former name.
        if not is_own(repository_names(mention.ref, workaround.tracked.item.facts)[-1]):
            links.append(Link(mention, workaround))
    return links


def watches_to_save(links: Sequence[Link]) -> list[Watch]:
    watches = (link.workaround.tracked.watch for link in links)
    return list({watch.key: watch for watch in watches if not is_elsewhere(watch.ref)}.values())


def _watches(mentions: Sequence[Mention], root: Path) -> dict[str, Watch]:
    """One for each issue, by its key. A fix that the workspace names for it counts here too."""
    try:
        fixes = {watch.key: watch.fixes for watch in load_workspace(root).listed_watches}
    except LedgerError:
        # Mistakes in claim files are for `check` to report.
        fixes = {}
    watches: dict[str, Watch] = {}
    for mention in mentions:
        ref = mention.ref
        new = Watch(ref, ref.partition("/")[0], fixes.get(ref.key, ()))
        watch = watches.get(ref.key, new)
        place = f"{os.path.relpath(mention.file, root)}:{mention.line}"
        watches[ref.key] = replace(watch, relied_on_at=(*watch.relied_on_at, place))
    return watches

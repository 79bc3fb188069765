"""The published database, and the Datasette metadata that describes it."""

import json
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import yaml
from sqlite_utils import Database

from ledger.history.sweeps import recorded_sweep
from ledger.model.values import Record
from ledger.publish.citation import subject_of
from ledger.publish.issues import issue_json
from ledger.publish.site.content import Content, Event, events_of, since
from ledger.publish.terminal import conditions_text

NAME = "ledger"
_INTEGERS = ("quoted", "retracted", "rule_edited", "position", "yanked")


def _layout() -> Record:
    return dict(yaml.safe_load((Path(__file__).parent / "database.yaml").read_text("utf-8")))


def metadata(content: Content) -> Record:
    layout, shown = _layout(), ("description", "columns", "facets", "label_column", "sort_desc")
    described = layout["tables"] | layout["views"]
    tables = {
        name: {key: its[key] for key in shown if key in its} for name, its in described.items()
    }
    return {
        "title": content.settings.title,
        "description": content.settings.description,
        "databases": {NAME: {"tables": tables, "queries": layout["queries"]}},
    }


def write_database(content: Content, path: Path) -> None:
    layout = _layout()
    with (
        TemporaryDirectory() as folder,
        closing(Database(f"{folder}/draft.db", execute_plugins=False)) as db,
    ):
        for name, table in layout["tables"].items():
            columns = {column: int if column in _INTEGERS else str for column in table["columns"]}
            key = table["key"] if isinstance(table["key"], str) else tuple(table["key"])
            db.create_table(name, columns, pk=key)
        # Added afterwards, since claims and entries refer to each other.
        for name, table in layout["tables"].items():
            for column, target in table.get("links", {}).items():
                db.table(name).add_foreign_key(column, *target.split("."))
        with db.atomic():
            for name, row in _rows(content):
                values = [row[column] for column in layout["tables"][name]["columns"]]
                cells = [
                    json.dumps(v, ensure_ascii=False) if isinstance(v, list) else v for v in values
                ]
                db.execute(f"insert into {name} values (?{', ?' * (len(cells) - 1)})", cells)
        for name, table in layout["tables"].items():
            if "search" in table:
                db.table(name).enable_fts(table["search"])
        for name, view in layout["views"].items():
            db.create_view(name, view["sql"])
        db.index_foreign_keys()
        # A plain copy of a database in use can lose rows.
        db.execute("vacuum into ?", [str(path)])


def _rows(content: Content) -> Iterator[tuple[str, Record]]:
    history = content.history
    for vendor, standings in content.vendors.items():
        yield "vendors", {"name": vendor}
        for standing in standings:
            claim, entry = standing.claim, standing.entry if standing.verdict else None
            events = events_of(list(history.entries(claim.names)), history, standing)
            sweep = recorded_sweep(claim, history)
            row = {
                "id": claim.id,
                "vendor": vendor,
                "says": claim.says,
                "verdict": standing.verdict,
                "expect": claim.expect,
                "basis": entry and entry.get("basis"),
                "subject": entry and subject_of(entry, claim),
                "reason": history.evidence(entry)["reason"] if entry else claim.get("unchecked"),
                "conditions": conditions_text(claim.conditions) or None,
                "ranges": sweep and sweep.summary,
                "quote": claim.source.get("quote"),
                "quoted": entry and entry.get("quoted"),
                "source": claim.source.get("url"),
                "flags": list(standing.flags),
                "tags": claim.get("tags", []),
                "since": entry and since(events),
                "verified_at": entry and standing.latest.observed_at,
                "entry": entry and entry.id,
            }
            yield "claims", row
            yield from _entry_rows(events, claim.id, content)
            for position, point in enumerate(sweep.points if sweep else ()):
                where = {
                    "claim": claim.id,
                    "position": position,
                    "entry": point.entry and point.entry.id,
                }
                yield "releases", vars(point) | where
    for events in content.other_stories():
        yield from _entry_rows(events, None, content)
    published = {standing.claim.id for standing in content.standings}
    for tracked in content.issues:
        yield "issues", issue_json(tracked)
        for name in filter(published.__contains__, tracked.watch.claims):
            yield "claim_issues", {"claim": name, "issue": tracked.watch.ref}


def _entry_rows(
    events: Iterable[Event], claim: str | None, content: Content
) -> Iterator[tuple[str, Record]]:
    for event in events:
        entry = event.entry
        row = {
            key: entry.get(key)
            for key in ("id", "kind", "verdict", "basis", "version", "actor", "ref")
        }
        row |= {"claim": claim, "recorded_at": entry.recorded_at, "causes": entry.get("causes", [])}
        row |= {"role": event.role, "summary": event.summary, "retracted": bool(event.retraction)}
        row |= {"previous": event.previous and event.previous.verdict}
        row |= {"rule_edited": entry.get("rule_edited")}
        yield "entries", row | {"permalink": content.settings.address(event.path) or event.path}

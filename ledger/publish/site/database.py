"""The published database, and the Datasette metadata that describes it."""

import json
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec
import yaml
from msgspec.structs import asdict
from sqlite_utils import Database

from ledger.claims.site_settings import entry_path
from ledger.model.entry import JudgedEntry
from ledger.model.values import Json
from ledger.publish.issues import issue_json
from ledger.publish.site.content import Content, Event, events_of, since, vendor_path
from ledger.publish.site.rows import Row
from ledger.publish.site.search_text import folded, indexed
from ledger.publish.terminal.layout import conditions_text
from ledger.publish.titles import subject_of

NAME = "ledger"
_INTEGERS = ("quoted", "retracted", "rule_edited", "position", "yanked")


class _Table(msgspec.Struct):
    """The keys that only Datasette reads are not named here."""

    columns: dict[str, str]
    key: str | tuple[str, ...]
    # Each foreign key's column, and its `table.column`.
    links: dict[str, str] = {}
    search: list[str] = []


def _layout() -> Json:
    return yaml.safe_load(Path(__file__).with_name("database.yaml").read_bytes())


def metadata(content: Content) -> Json:
    layout, shown = _layout(), ("description", "columns", "facets", "label_column", "sort_desc")
    tables = {
        name: {key: table[key] for key in shown if key in table}
        for name, table in (layout["tables"] | layout["views"]).items()
    }
    return {
        "title": content.settings.title,
        "description": content.settings.description,
        "databases": {NAME: {"tables": tables, "queries": layout["queries"]}},
    }


def write_database(content: Content, path: Path) -> None:
    layout = _layout()
    tables = msgspec.convert(layout["tables"], dict[str, _Table])
    with (
        TemporaryDirectory() as folder,
        closing(Database(f"{folder}/draft.db", execute_plugins=False)) as db,
    ):
        for name, table in tables.items():
            columns = {column: int if column in _INTEGERS else str for column in table.columns}
            db.create_table(name, columns, pk=table.key)
            if table.search:
                # Named so that Datasette hides it. `datasette_plugin` searches it.
                db.create_table(f"{name}_fts_folded", {"text": str})
        # Added afterwards, since claims and entries refer to each other.
        for name, table in tables.items():
            for column, target in table.links.items():
                other_table, other_column = target.split(".")
                db.table(name).add_foreign_key(column, other_table, other_column)
        with db.atomic():
            for name, row in _rows(content):
                values = [row[column] for column in tables[name].columns]
                cells = [
                    json.dumps(v, ensure_ascii=False) if isinstance(v, list) else v for v in values
                ]
                db.execute(f"insert into {name} values (?{', ?' * (len(cells) - 1)})", cells)
                if searched := tables[name].search:
                    text = row.get("searched_text") or " · ".join(row[c] or "" for c in searched)
                    db.execute(f"insert into {name}_fts_folded values (?)", [folded(text)])
        for name, table in tables.items():
            if table.search:
                _index_for_search(db, name, table.search)
        for name, view in layout["views"].items():
            db.create_view(name, view["sql"])
        db.index_foreign_keys()
        # A plain copy of a database in use can lose rows.
        db.execute("vacuum into ?", [str(path)])


def _index_for_search(db: Database, table: str, columns: list[str]) -> None:
    db.table(table).enable_fts(columns, tokenize="porter unicode61 remove_diacritics 2")
    db.register_function(indexed, name="indexed_text")
    texts = ", ".join(f"indexed_text({column})" for column in columns)
    with db.atomic():
        db.execute(f"insert into {table}_fts ({table}_fts) values ('delete-all')")
        db.execute(
            f"insert into {table}_fts (rowid, {', '.join(columns)}) "
            f"select rowid, {texts} from {table}"
        )


def _permalink(path: str, content: Content) -> str:
    return content.settings.address(path) or path


def _rows(content: Content) -> Iterator[tuple[str, Json]]:
    history = content.history
    for vendor, standings in content.vendors.items():
        yield "vendors", {"name": vendor, "permalink": _permalink(vendor_path(vendor), content)}
        for standing in standings:
            claim, entry = standing.claim, standing.entry if standing.verdict else None
            events = events_of(list(history.entries(claim.names)), history, standing)
            state = content.states[claim.id]
            row = {
                "id": claim.id,
                "vendor": vendor,
                "says": claim.says,
                "verdict": standing.verdict,
                "expect": claim.expect,
                "basis": entry and entry.basis,
                "subject": entry and subject_of(entry, claim),
                "reason": history.evidence_of(entry).reason if entry else claim.unchecked,
                "conditions": conditions_text(claim.conditions) or None,
                "ranges": state.sweep and state.sweep.summary,
                "quote": claim.source.get("quote"),
                "quoted": entry and entry.quoted,
                "source": claim.source.get("url"),
                "said_by": claim.source.get("by"),
                "flags": list(standing.flags),
                "tags": list(claim.tags),
                "since": entry and (since(events) or entry.recorded_at),
                "verified_at": entry and standing.latest.observed_at,
                "entry": entry and entry.id,
                "status": standing.label,
                "permalink": _permalink(f"claims/{claim.id}.html", content),
                "score": Row(state).score,
                "searched_text": Row(state).searched_text,
            }
            yield "claims", row
            yield from _entry_rows(events, claim.id, content)
            for position, point in enumerate(state.points):
                where = {"claim": claim.id, "position": position}
                yield "releases", asdict(point) | where | _evidence(point.entry, content)
    for events in content.other_stories():
        yield from _entry_rows(events, None, content)
    published = {standing.claim.id for standing in content.standings}
    for tracked in content.issues:
        yield "issues", issue_json(tracked) | {"permalink": _permalink("issues.html", content)}
        for name in filter(published.__contains__, tracked.watch.claims):
            yield "claim_issues", {"claim": name, "issue": tracked.watch.ref}


def _evidence(entry: JudgedEntry | None, content: Content) -> Json:
    if not entry:
        return {"entry": None, "permalink": None}
    return {"entry": entry.id, "permalink": _permalink(entry_path(entry), content)}


def _entry_rows(
    events: Iterable[Event], claim: str | None, content: Content
) -> Iterator[tuple[str, Json]]:
    for event in events:
        entry = event.entry
        judged = entry if isinstance(entry, JudgedEntry) else None
        row = {
            "id": entry.id,
            "kind": entry.kind,
            "claim": claim,
            "ref": entry.ref,
            "verdict": entry.verdict,
            "version": entry.version,
            "actor": entry.actor,
            "recorded_at": entry.recorded_at,
            "basis": judged and judged.basis,
            "causes": judged.causes if judged else [],
            "rule_edited": judged and judged.rule_edited,
            "role": event.role,
            "summary": event.summary,
            "retracted": bool(event.retraction),
            "previous": event.previous and event.previous.verdict,
            "permalink": _permalink(event.path, content),
        }
        yield "entries", row

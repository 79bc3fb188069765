"""What the ledger changes in Datasette's search and pages."""

import sqlite3
from collections.abc import Generator
from functools import lru_cache, partial
from typing import Any
from urllib.parse import parse_qsl, urlencode

from datasette import Response, hookimpl
from datasette.database import QueryInterrupted
from datasette.utils import await_me_maybe, escape_fts

from ledger.publish.site.search_text import spaced, terms

PAGING = ("_next", "_size")


def unpaged(address: str) -> str:
    path, _, query = address.partition("?")
    kept = [pair for pair in parse_qsl(query, keep_blank_values=True) if pair[0] not in PAGING]
    return f"{path}?{urlencode(kept)}"


# Last, so that it takes the place of Datasette's function of this name.
@hookimpl(trylast=True)  # type: ignore[untyped-decorator]
def prepare_connection(conn: sqlite3.Connection) -> None:
    conn.create_function("escape_fts", 1, _fts_phrases)
    terms_of = lru_cache(terms)
    conn.create_function("has_terms", 2, lambda text, q: all(t in text for t in terms_of(q)))


def _fts_phrases(query: str) -> str:
    """SQLite refuses an empty query and a NUL, and Datasette misquotes a line break."""
    return spaced(escape_fts(" ".join(query.replace("\0", " ").split()))) or '""'


@hookimpl(wrapper=True)  # type: ignore[untyped-decorator]
def filters_from_request(request: Any, table: str) -> Generator[None, list[Any], list[Any]]:
    async def mended(pending: Any) -> Any:
        filters = await await_me_maybe(pending)
        if not filters:
            return None
        if "search" in filters.params and request.args.get("_searchmode") != "raw":
            # The index knows English endings. This is the home page's rule, which finds the rest.
            found = f"select rowid from {table}_fts_folded where has_terms(text, :search)"
            filters.where_clauses[0] += f" or rowid in ({found})"
        # Otherwise an `or` would escape from the condition that skips the earlier pages.
        filters.where_clauses = [f"({clause})" for clause in filters.where_clauses]
        return filters

    return [partial(mended, pending) for pending in (yield)]


@hookimpl  # type: ignore[untyped-decorator]
def permission_allowed(action: str, resource: Any) -> bool | None:
    """The search indexes are not for reading, and their binary keys cannot be paged."""
    return False if action == "view-table" and "_fts" in resource[1] else None


@hookimpl  # type: ignore[untyped-decorator]
def handle_exception(datasette: Any, request: Any, exception: Exception) -> Any:
    """A download that fails says why, and a query that is refused comes back in its editor."""
    reason = getattr(exception, "message", str(exception))
    title = getattr(exception, "title", None)
    if isinstance(exception, QueryInterrupted) or title == "SQL Interrupted":
        reason, status = "The query took too long.", 400
    else:
        status = getattr(exception, "status", 500)
    if request.path.endswith(".csv"):
        return Response.text(reason, status)
    if request.path.endswith(".json"):
        return Response.json({"ok": False, "error": reason, "status": status}, status)
    database, sql = request.path.strip("/"), request.args.get("sql")
    if not sql or database not in datasette.databases:
        return None
    context = {
        "database": database,
        "database_color": lambda _: "000",
        "metadata": {},
        "query": {"sql": sql},
        "error": reason,
        "query_error": True,
        "editable": True,
        "allow_execute_sql": True,
    }

    async def editor() -> Any:
        return Response.html(await datasette.render_template("query.html", context, request), 400)

    return editor

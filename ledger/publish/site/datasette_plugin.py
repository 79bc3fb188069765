"""What the ledger changes in Datasette's search and pages."""

import sqlite3
from typing import Any
from urllib.parse import parse_qsl, urlencode

from datasette import Response, hookimpl
from datasette.utils import escape_fts

from ledger.publish.site.search_text import spaced

PAGING = ("_next", "_size")


def unpaged(address: str) -> str:
    path, _, query = address.partition("?")
    kept = [pair for pair in parse_qsl(query, keep_blank_values=True) if pair[0] not in PAGING]
    return f"{path}?{urlencode(kept)}"


# Last, so that it takes the place of Datasette's function of this name.
@hookimpl(trylast=True)  # type: ignore[untyped-decorator]
def prepare_connection(conn: sqlite3.Connection) -> None:
    conn.create_function("escape_fts", 1, lambda query: spaced(escape_fts(query)))


@hookimpl  # type: ignore[untyped-decorator]
def handle_exception(datasette: Any, request: Any, exception: Exception) -> Any:
    """A query that is refused comes back in its editor."""
    database, sql = request.path.strip("/"), request.args.get("sql")
    if not sql or database not in datasette.databases:
        return None
    context = {
        "database": database,
        "database_color": lambda _: "000",
        "metadata": {},
        "query": {"sql": sql},
        "error": getattr(exception, "message", str(exception)),
        "query_error": True,
        "editable": True,
        "allow_execute_sql": True,
    }
    if getattr(exception, "title", None) == "SQL Interrupted":
        context["error"] = "The query took too long."

    async def editor() -> Any:
        return Response.html(await datasette.render_template("query.html", context, request), 400)

    return editor

"""Read-only Datasette whose pages and downloads lose no row, and whose CSV holds no formulas.

The explorer runs this very file in the browser, with those of ours that `explorer_runtime` names.
"""

import csv
import io
import re
import sqlite3
from collections.abc import Awaitable, Callable
from typing import Any
from urllib.parse import parse_qsl, urlencode

from datasette import handle_exception
from datasette.app import Datasette
from datasette.database import Database
from datasette.plugins import pm
from datasette.views.base import DatasetteError

from ledger.publish.site import datasette_plugin
from ledger.publish.site.datasette_plugin import PAGING, unpaged

Message = dict[str, Any]
Send = Callable[[Message], Awaitable[None]]
_FORMULA = re.compile(r"\s*[=+@＝＋＠－-](?![\d.]+(e[-+]?\d+)?\Z)|[\t\r]")
# The filter form spells `verdict=FAIL` so, and a facet then offers no way to remove it.
_EXACT = re.compile(r"^([a-z]+(?:_[a-z]+)*)__exact$")
# How Datasette asks for a page that is sorted by one column alone.
_SORTED_PAGE = re.compile(
    r"select (?P<columns>[^()]+?) from (?P<table>\w+) (where .* )?"
    r"order by \S+( desc)?(?P<limit> limit \d+( offset \d+)?)",
    re.DOTALL,
)
# More than the time limit lets through, and that limit is an error, never a silent cut.
_ALL_ROWS = 1_000_000_000

pm.register(datasette_plugin)
# Or it prints a stack trace with every local variable for each mistyped query, which takes seconds.
handle_exception.rich = None


def without_formulas(text: str) -> str:
    """A spreadsheet shows a cell that starts with an apostrophe as text."""
    csv.field_size_limit(1 << 30)
    safe = io.StringIO()
    rows = csv.reader(io.StringIO(text, newline=""))
    csv.writer(safe).writerows([f"'{c}" if _FORMULA.match(c) else c for c in row] for row in rows)
    return safe.getvalue()


class _PagedDatabase(Database):  # type: ignore[misc]
    """Datasette 0.65 breaks ties by key only from the second page on, and so loses rows."""

    async def execute(self, sql: str, *args: Any, **options: Any) -> Any:
        if page := _SORTED_PAGE.fullmatch(sql):
            columns = page["columns"].split(", ")
            keys = await self.primary_keys(page["table"])
            # A view has no key, and is paged by offset. A typed query may not select the key.
            if keys and set(keys) <= set(columns):
                sql = f"{sql.removesuffix(page['limit'])}, {', '.join(keys)}{page['limit']}"
        return await super().execute(sql, *args, **options)


class _DownloadedDatabase(_PagedDatabase):
    """Datasette would make an empty CSV of a query that fails, and call that a success."""

    async def execute(self, sql: str, *args: Any, **options: Any) -> Any:
        try:
            return await super().execute(sql, *args, **options)
        except sqlite3.DatabaseError as error:
            raise DatasetteError(str(error), status=400) from error


class GuardedDatasette(Datasette):  # type: ignore[misc]
    def __init__(self, database: str, metadata: Message, threads: int = 3) -> None:
        settings = {
            "num_sql_threads": threads,
            "sql_time_limit_ms": 10_000,
            "facet_time_limit_ms": 3000,
        }
        settings |= {"suggest_facets": False, "truncate_cells_html": 300, "default_cache_ttl": 0}
        # The limits that keep a page short would cut a download, so another Datasette makes those.
        whole = {"default_page_size": _ALL_ROWS, "max_returned_rows": _ALL_ROWS, "max_csv_mb": 0}
        self._downloads = Datasette(
            immutables=[database], metadata=metadata, settings=settings | whole
        )
        super().__init__(immutables=[database], metadata=metadata, settings=settings)
        for datasette, kind in ((self, _PagedDatabase), (self._downloads, _DownloadedDatabase)):
            name = datasette.get_database().name
            datasette.remove_database(name)
            datasette.add_database(kind(datasette, database, is_mutable=False), name)

    def close(self) -> None:
        for datasette in (self, self._downloads):
            datasette.executor.shutdown()

    async def render_template(
        self, templates: Any, context: Message | None = None, *args: Any, **options: Any
    ) -> Any:
        """Any page of a table offers all of its rows for download."""
        if context and "url_csv" in context:
            fields = context.get("url_csv_hidden_args", [])
            context = context | {
                "url_csv": unpaged(context["url_csv"]),
                "renderers": {name: unpaged(url) for name, url in context["renderers"].items()},
                "url_csv_hidden_args": [field for field in fields if field[0] not in PAGING],
            }
        return await super().render_template(templates, context, *args, **options)

    def app(self) -> Callable[[Message, Any, Send], Awaitable[None]]:
        pages, downloads = super().app(), self._downloads.app()

        async def guarded(scope: Message, receive: Any, send: Send) -> None:
            path = scope.get("path", "")
            scope = scope | {"query_string": _tidied(scope.get("query_string", b""))}
            # Datasette labels CSV as plain text unless it is downloaded, so the address decides.
            if path.endswith(".csv"):
                await downloads(scope, receive, _guarding(send))
            elif path.endswith(".json"):
                await downloads(scope, receive, send)
            else:
                await pages(scope, receive, send)

        return guarded


def _tidied(query: bytes) -> bytes:
    pairs = parse_qsl(query.decode(errors="replace"), keep_blank_values=True)
    # The link to the next page drops a filter with no value, so no page may apply it.
    pairs = [(name, value) for name, value in pairs if value or name.startswith("_")]
    if dict(pairs).get("_stream"):
        # One query gives every row. A later one could fail after success was announced.
        pairs = [(name, value) for name, value in pairs if name not in ("_stream", "_size")]
    return urlencode([(_EXACT.sub(r"\1", name), value) for name, value in pairs]).encode()


def _guarding(send: Send) -> Send:
    body: list[bytes] = []
    is_csv = False

    async def guard(message: Message) -> None:
        nonlocal is_csv
        if not is_csv:
            is_csv = message.get("status") == 200
            await send(message)
            return
        body.append(message.get("body", b""))
        if not message.get("more_body"):
            await send({**message, "body": without_formulas(b"".join(body).decode()).encode()})

    return guard

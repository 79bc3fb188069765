"""Read-only Datasette whose downloads are whole, and whose CSV holds no formulas.

The explorer runs this very file in the browser, with those of ours that `explorer_runtime` names.
"""

import csv
import io
import re
from collections.abc import Awaitable, Callable
from typing import Any

from datasette.app import Datasette
from datasette.plugins import pm

from ledger.publish.site import datasette_plugin
from ledger.publish.site.datasette_plugin import PAGING, unpaged

Message = dict[str, Any]
Send = Callable[[Message], Awaitable[None]]
_FORMULA = re.compile(r"\s*[=+@＝＋＠－-](?![\d.]+(e[-+]?\d+)?\Z)|[\t\r]")
# The filter form spells `verdict=FAIL` so, and a facet then offers no way to remove it.
_EXACT = re.compile(rb"(^|&)([a-z]+(?:_[a-z]+)*)__exact=")
# More than the time limit lets through, and that limit is an error, never a silent cut.
_ALL_ROWS = 1_000_000_000

pm.register(datasette_plugin)


def without_formulas(text: str) -> str:
    """A spreadsheet shows a cell that starts with an apostrophe as text."""
    csv.field_size_limit(1 << 30)
    safe = io.StringIO()
    rows = csv.reader(io.StringIO(text, newline=""))
    csv.writer(safe).writerows([f"'{c}" if _FORMULA.match(c) else c for c in row] for row in rows)
    return safe.getvalue()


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
            path, query = scope.get("path", ""), scope.get("query_string", b"")
            # Datasette labels CSV as plain text unless it is downloaded, so the address decides.
            if path.endswith(".csv") or b"_format=csv" in query:
                await downloads(scope, receive, _guarding(send))
            elif path.endswith(".json") or b"_format=json" in query:
                await downloads(scope, receive, send)
            else:
                await pages(scope | {"query_string": _EXACT.sub(rb"\1\2=", query)}, receive, send)

        return guarded


def _guarding(send: Send) -> Send:
    body: list[bytes] = []

    async def guard(message: Message) -> None:
        if message["type"] != "http.response.body":
            await send(message)
            return
        body.append(message.get("body", b""))
        if not message.get("more_body"):
            await send({**message, "body": without_formulas(b"".join(body).decode()).encode()})

    return guard

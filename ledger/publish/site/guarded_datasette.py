"""Read-only Datasette whose CSV holds no formulas.

The explorer runs this very file in the browser, so it imports nothing of ours.
"""

import csv
import io
import re
from collections.abc import Awaitable, Callable
from typing import Any

from datasette.app import Datasette

Message = dict[str, Any]
Send = Callable[[Message], Awaitable[None]]
_FORMULA = re.compile(r"\s*[=+@＝＋＠－-](?![\d.]+(e[-+]?\d+)?\Z)|[\t\r]")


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
        settings |= {"suggest_facets": False, "truncate_cells_html": 300}
        super().__init__(immutables=[database], metadata=metadata, settings=settings)

    def app(self) -> Callable[[Message, Any, Send], Awaitable[None]]:
        inner = super().app()

        async def guarded(scope: Message, receive: Any, send: Send) -> None:
            # Datasette labels CSV as plain text unless it is downloaded, so the address decides.
            wants_csv = scope.get("path", "").endswith(".csv") or b"_format=csv" in scope.get(
                "query_string", b""
            )
            await inner(scope, receive, _guarding(send) if wants_csv else send)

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

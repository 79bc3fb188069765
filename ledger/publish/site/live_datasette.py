"""Datasette over a database that is written afresh whenever what it is made from changes."""

import asyncio
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

from datasette import Response

from ledger.model.errors import LedgerError
from ledger.model.values import Json
from ledger.publish.site.database import NAME
from ledger.publish.site.guarded_datasette import GuardedDatasette, Message, Send


class LiveDatasette:
    """`write` makes the database and returns its metadata; `revision` differs when it is due."""

    def __init__(
        self, folder: Path, revision: Callable[[], object], write: Callable[[Path], Json]
    ) -> None:
        self._database, self._revision, self._write = folder / "db" / f"{NAME}.db", revision, write
        self._one_request = asyncio.Lock()
        self._datasette: GuardedDatasette | None = None
        self._served: object = None
        self._refresh()

    def _refresh(self) -> None:
        # Read first, so that a change made during the writing is met by the next request.
        revision = self._revision()
        if revision == self._served:
            return
        self._served = None
        if self._datasette:
            self._datasette.close()
        shutil.rmtree(self._database.parent, ignore_errors=True)
        self._database.parent.mkdir()
        metadata = self._write(self._database)
        self._datasette = GuardedDatasette(str(self._database), metadata)
        self._app, self._served = self._datasette.app(), revision

    async def __call__(self, scope: Message, receive: Any, send: Send) -> None:
        # In turn, so that no request has its database taken away.
        async with self._one_request:
            try:
                if not scope["path"].startswith("/-/static/"):
                    await asyncio.to_thread(self._refresh)
            except LedgerError as error:
                await Response.text(f"{error}\n\nMend that, then reload.", 503).asgi_send(send)
            else:
                await self._app(scope, receive, send)

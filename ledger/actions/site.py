"""`site build` and `site serve`."""

import json
import socket
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from ledger.claims.site_settings import load_settings
from ledger.claims.workspace import Workspace
from ledger.engine.run_context import RunContext
from ledger.history.reading import open_snapshot
from ledger.model.errors import CannotCheck, LedgerError
from ledger.model.reports.site import Built
from ledger.probes.reproduction import reproduction
from ledger.publish.site.content import Content
from ledger.publish.site.database import NAME, metadata, write_database
from ledger.publish.site.explorer_runtime import add_explorer
from ledger.publish.site.folder import replacing
from ledger.publish.site.pages import Pages


def build(
    workspace: Workspace, out: Path | None, explorer: bool, runtime_folder: Path | None
) -> Built:
    settings, site = load_settings(workspace.root), workspace.root / "site"
    out = (out or site / "public").resolve()
    with replacing(out) as draft:
        no_explorer = None if explorer else "it was not asked for"
        if explorer:
            try:
                run = RunContext(workspace.root)
                add_explorer(draft, run.packages(), run.processes, runtime_folder)
            except CannotCheck as failure:
                remedy = "Install npm, or name a folder of its files with --runtime"
                no_explorer = f"{failure}. {remedy}"
        with open_snapshot(workspace.root) as history:
            content = Content(workspace, history, settings)
            Pages(content, site, draft, reproduction, not no_explorer).write()
            write_database(content, draft / f"{NAME}.db")
        (draft / "metadata.json").write_text(json.dumps(metadata(content), indent=2))
        # GitHub Pages would otherwise run Jekyll over the folder.
        (draft / ".nojekyll").touch()
    return Built(out, len(content.standings), content.withheld, no_explorer)


def serve(workspace: Workspace, port: int, announce: Callable[[str], None]) -> None:
    import uvicorn

    from ledger.publish.site.guarded_datasette import GuardedDatasette

    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise LedgerError(
            f"cannot listen on port {port}: {error.strerror}. Choose one with --port."
        ) from error
    with listener, TemporaryDirectory() as folder:
        database = Path(folder, f"{NAME}.db")
        with open_snapshot(workspace.root) as history:
            content = Content(workspace, history, load_settings(workspace.root))
            write_database(content, database)
        app = GuardedDatasette(str(database), metadata(content)).app()
        announce(
            f"Datasette is at http://127.0.0.1:{listener.getsockname()[1]}/{NAME} (Ctrl-C stops it)"
        )
        uvicorn.Server(uvicorn.Config(app, log_level="warning", lifespan="on")).run([listener])

"""`site build` and `site serve`."""

import json
import socket
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from ledger.claims.site_settings import load_settings
from ledger.claims.workspace import Workspace, load_workspace
from ledger.engine.run_context import RunContext
from ledger.history.reading import open_snapshot
from ledger.model.errors import CannotCheck, LedgerError
from ledger.model.reports.folders import Built
from ledger.model.times import today
from ledger.model.values import Json
from ledger.probes.reproduction import reproduction
from ledger.publish.site.content import Content
from ledger.publish.site.database import NAME, metadata, write_database
from ledger.publish.site.explorer_runtime import add_explorer
from ledger.publish.site.folder import replacing
from ledger.publish.site.pages import Pages


def build(
    workspace: Workspace, out: Path | None, explorer: bool, runtime_folder: Path | None
) -> Built:
    ids = {name for claim in workspace.claims for name in claim.names}
    settings, site = load_settings(workspace.root, ids), workspace.root / "site"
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

    from ledger.publish.site.live_datasette import LiveDatasette

    root = workspace.root

    def write(database: Path) -> Json:
        with open_snapshot(root) as history:
            content = Content(load_workspace(root), history, load_settings(root))
            write_database(content, database)
            return metadata(content)

    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise LedgerError(
            f"cannot listen on port {port}: {error.strerror}. Choose one with --port."
        ) from error
    with listener, TemporaryDirectory() as folder:
        app = LiveDatasette(Path(folder), lambda: _revision(root), write)
        announce(
            f"Datasette is at http://127.0.0.1:{listener.getsockname()[1]}/{NAME} (Ctrl-C stops it)"
        )
        uvicorn.Server(uvicorn.Config(app, log_level="warning", lifespan="off")).run([listener])


def _revision(root: Path) -> object:
    """Differs once anything that the database is made from does, or a day has passed."""
    # Loading takes the fingerprints, so it reads every file that can void a verdict.
    workspace = load_workspace(root)
    digests = [claim.digests for claim in workspace.claims]
    history = {}
    for file in (root / "history").rglob("*"):
        with suppress(OSError):
            history[file] = file.stat().st_mtime_ns
    return today(), workspace, digests, load_settings(root), history

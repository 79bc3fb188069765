"""Requests that 1,000 watched items cost with a token. It needs `npm install`, for the schema."""

from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from benchmarks.harness import LEDGER, Figure, run
from tests.support import graphql_server
from tests.support.server import Server


def measure(folder: Path) -> Iterator[Figure]:
    if not graphql_server.SCHEMA.exists():
        print("skipped: the tracker's benchmark needs `npm install`")
        return
    refs = [f"vendor/project-{number % 40}#{number}" for number in range(1, 1001)]
    (folder / "claims").mkdir()
    (folder / "claims/watch.yaml").write_text(
        "watch:\n" + "".join(f"- issue: {ref}\n" for ref in refs)
    )
    with closing(Server()) as server:
        server.routes["/graphql"] = graphql_server.route(
            {ref: graphql_server.node(ref) for ref in refs}
        )
        env = {"GITHUB_API_URL": server.url, "GITHUB_TOKEN": "a-token"}
        run(LEDGER, "verify", "--strict", cwd=folder, env=env)
    yield Figure("requests for 1,000 watched items", len(server.requests), 25)

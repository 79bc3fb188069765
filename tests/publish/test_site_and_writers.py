"""A build reads a snapshot of the history, so other commands do not wait for it."""

import json
import os


def test_status_and_verify_finish_while_a_site_is_being_built(workspace):
    workspace.claims({"one": {"readme": "README.md", "contains": "fast"}})
    workspace.write("README.md", "fast")
    workspace.verify()
    # The build stops at this blob, in the middle of its pages, until the pipe is fed.
    name = workspace.json("show", "one")["entry"]["blobs"]["evidence"]
    [blob] = workspace.root.glob(f"history/blobs/*/{name}.json")
    evidence = blob.read_bytes()
    blob.unlink()
    os.mkfifo(blob)
    workspace.write("README.md", "slow")

    build = workspace.start("site", "build", "--no-explorer")
    with blob.open("wb") as pipe:
        try:
            for command in ("status", "verify"):
                workspace.start(command).communicate(timeout=60)
        finally:
            blob.unlink()
            blob.write_bytes(evidence)
            pipe.write(evidence)
    build.communicate()

    built = json.loads((workspace.root / "site/public/claims/one.json").read_text())
    assert (built["verdict"], workspace.status()["one"]["verdict"]) == ("PASS", "FAIL")

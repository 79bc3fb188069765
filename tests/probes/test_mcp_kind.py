"""`mcp` against small servers of our own, and against those built with the official SDK."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from ledger.model.requests import ToolCall
from ledger.probes.kinds.mcp import reproduction as mcp_reproduction
from support.reproductions import reproduced

SERVER = Path(__file__).with_name("mcp_server.py")
SAVE = {"tool": "save", "args": {"text": "héron 4711"}}
LOAD, REFUSE = {"tool": "load"}, {"tool": "refuse"}
LOADED = {
    "is_error": False,
    "text": json.dumps(["héron 4711"]),
    "json": ["héron 4711"],
    "structured": {"notes": ["héron 4711"]},
}
DIALECTS = ["sound", "early", "stateless", "batches", "pings"]


@pytest.fixture
def notes(workspace):
    workspace.write("probes/notes.py", SERVER.read_text())
    return workspace


def mcp(quirk, *calls, **matchers):
    probe = {"mcp": ["python", "probes/notes.py", quirk], **matchers}
    return probe | {"calls": list(calls)} if calls else probe


def test_every_dialect_gives_the_whole_listing_and_the_last_reply(notes):
    listing = {
        "path": "[server.name, keys(tools)]",
        "equals": ["notes", ["save", "load", "refuse"]],
    }
    cases = {f"{quirk}-lists": (mcp(quirk, **listing), "PASS") for quirk in DIALECTS}
    cases |= {quirk: (mcp(quirk, SAVE, LOAD, equals=LOADED), "PASS") for quirk in DIALECTS}
    notes.expect(cases)


def test_the_usual_matchers_judge_what_a_server_says(notes):
    takes = "tools.save.inputSchema.properties"
    large = {"tool": "save", "args": {"text": "x" * 200_000}}
    notes.expect(
        {
            "starts": (mcp("sound"), "PASS"),
            "takes": (mcp("sound", path=takes, has_field="text"), "PASS"),
            "does-not-take": (mcp("sound", path=takes, has_field="since"), "FAIL"),
            "no-tools": (mcp("toolless", path="length(tools)", equals=0), "PASS"),
            "words": (mcp("sound", SAVE, LOAD, contains="4711"), "PASS"),
            "unwanted-words": (mcp("sound", SAVE, LOAD, lacks="4711"), "FAIL"),
            "unstructured": (mcp("sound", SAVE, has_field="structured"), "FAIL"),
            "large": (mcp("sound", large, LOAD, path="length(json[0])", equals=200_000), "PASS"),
            "list-of-one": (
                mcp("list-of-one", LOAD, path="length(json)", equals=1),
                "INCONCLUSIVE",
            ),
            "needs-roots": (mcp("rooted", path="tools", has_field="list_roots"), "INCONCLUSIVE"),
            "needs-no-roots": (mcp("rooted", path="tools", has_field="save"), "PASS"),
            "unlisted": (
                mcp("sound", {"tool": "lod"}, path="is_error", equals=True),
                "INCONCLUSIVE",
            ),
        }
    )


def test_an_error_reply_is_judged_only_when_the_claim_is_about_it(notes):
    is_error = {"path": "is_error", "equals": True}
    notes.expect(
        {
            "meant": (mcp("sound", REFUSE, **is_error), "PASS"),
            "meant-in-vain": (mcp("sound", SAVE, **is_error), "FAIL"),
            "of-the-protocol": (mcp("rpc-error", SAVE, **is_error), "PASS"),
            "not-meant": (mcp("sound", REFUSE, lacks="4711"), "ERROR"),
            "precondition": (mcp("sound", REFUSE, LOAD, **is_error), "ERROR"),
            "wrapped": (mcp("wrapped", SAVE), "ERROR"),
            "quiet-precondition": (mcp("unsuccessful", SAVE, LOAD, contains="4711"), "ERROR"),
        }
    )


def test_a_faulty_server_is_an_error_that_quotes_its_stderr(notes):
    faults = {
        "crashes": "exited with code 3",
        "hangs": "raise `timeout`",
        "floods": "more than 16 MB",
        "chatters": "more than 16 MB",
        "junk": "Listening on stdio",
        "dies": "killed by signal 9 before it answered `save`",
        "loops": "repeats a cursor",
        "future": "2099-01-01",
        "writes": "could not write",
        "writes-quietly": "could not write",
        "malformed": "malformed reply",
        "asks": "needs more from its client",
        "incapable": "needs more from its client",
        "logs-in": "needs more from its client",
        "task": "only as a task",
        "keyless": "needs a key",
        "drifted": "could not load a module",
    }
    claims = {quirk: {"probe": mcp(quirk, SAVE, path="is_error", equals=False)} for quirk in faults}
    claims["hangs"]["timeout"] = 9
    results = notes.expect({quirk: (claim, "ERROR") for quirk, claim in claims.items()})
    for quirk, words in faults.items():
        assert words in results[quirk]["reason"] and "last words" in results[quirk]["reason"]


def test_fails_on_lets_a_crash_refute_that_the_server_starts(notes):
    results = notes.expect(
        {
            "named": (mcp("raises", fails_on="AttributeError"), "FAIL"),
            "another": (mcp("raises", fails_on="ImportError"), "ERROR"),
            "unnamed": (mcp("raises"), "ERROR"),
        }
    )
    assert "`fails_on: AttributeError`" in results["unnamed"]["reason"]


def test_a_server_that_is_not_there_or_is_hidden_is_an_error(notes):
    notes.write("server.py", SERVER.read_text())
    results = notes.expect(
        {
            "missing": ({"mcp": ["no-such-server"]}, "ERROR"),
            "hidden": ({"mcp": ["python", "server.py"]}, "ERROR"),
        }
    )
    assert "cannot run no-such-server" in results["missing"]["reason"]
    assert "needs: {workspace: [server.py]}" in results["hidden"]["reason"]


def test_an_emptied_schema_never_shows_that_a_property_is_absent(notes):
    def emptied(path, **matchers):
        return mcp("emptied", path=path, **matchers)

    notes.expect(
        {
            "property": (emptied("tools.save.inputSchema.properties", lacks_field="a"), "ERROR"),
            "schema": (emptied("tools.save.inputSchema", has_field="properties"), "ERROR"),
            "every": (emptied("tools.*.inputSchema.properties", has_field="text"), "ERROR"),
            "words": (mcp("emptied", lacks="since"), "ERROR"),
            "whole": (emptied("tools.save", equals={"name": "save", "inputSchema": {}}), "ERROR"),
            "another": (emptied("tools.load.inputSchema.properties", has_field="text"), "PASS"),
            "names": (emptied("tools", has_field="save"), "PASS"),
        }
    )


def test_a_server_is_swept_and_replayed(workspace, index):
    source = SERVER.read_text()
    index.publish("notes", "1.0", {"notes.py": source.replace('"refuse")]', ")]")})
    index.publish("notes", "2.0", {"notes.py": source})
    probe = {"mcp": ["python", "-m", "notes"], "path": "tools", "has_field": "refuse"}
    entry = workspace.expect({"refuses": (probe, "FAIL")}, package="notes==1.0")["refuses"]["entry"]
    [sweep] = workspace.json("sweep", "refuses")["claims"]
    assert [point["outcome"] for point in sweep["releases"]] == ["FAIL", "PASS"]
    workspace.run("replay", entry, code=0)


@pytest.mark.parametrize("quirk", DIALECTS)
@pytest.mark.parametrize("language", ["python", "javascript"])
def test_a_reproduction_speaks_every_dialect(language, quirk):
    argv = [sys.executable, str(SERVER), quirk]
    calls = [ToolCall("save", SAVE["args"]), ToolCall("load", {})]
    if language == "python":
        source = f"import json, subprocess, sys\n{mcp_reproduction.in_python(argv, calls)}"
        command = [sys.executable, "-c", source]
    elif shutil.which("node"):
        command = ["node", "--input-type=module", "-e", mcp_reproduction.in_javascript(argv, calls)]
    else:
        pytest.skip("needs Node")
    assert json.loads(subprocess.check_output(command, timeout=60)) == LOADED


WITH_SDK = """
    try:
        from mcp.server.mcpserver import MCPServer
    except ImportError:
        from mcp.server.fastmcp import FastMCP as MCPServer

    server = MCPServer("sums")

    @server.tool()
    def add(a: int, b: int) -> int:
        return a + b

    server.run()
"""
# Keeps `initialize` from the SDK, which then serves the revision that has no handshake.
WITHOUT_HANDSHAKE = """
    import json, os, runpy
    line = b""
    while not line.endswith(b"\\n"):
        line += os.read(0, 1)
    error = {"code": -32022, "message": "Unsupported", "data": {"supported": ["2026-07-28"]}}
    print(json.dumps({"jsonrpc": "2.0", "id": json.loads(line)["id"], "error": error}), flush=True)
    runpy.run_path("probes/sums.py")
"""
ADD = {"calls": [{"tool": "add", "args": {"a": 2, "b": 3}}], "path": "json", "equals": 5}


@pytest.mark.real_index
def test_servers_of_the_official_sdk_answer_in_both_eras_and_are_cited(workspace, tmp_path):
    workspace.write("probes/sums.py", WITH_SDK)
    workspace.write("probes/stateless.py", WITHOUT_HANDSHAKE)
    plain = {"mcp": ["python", "probes/sums.py"]}
    stateless = {"mcp": ["python", "probes/stateless.py", "probes/sums.py"]}
    named = {"path": "server.name", "equals": "sums"}
    claims = {
        "first": {"package": "mcp==1.2.0", "probe": plain | ADD},
        "second": {"package": "mcp==2.4.1", "probe": plain | ADD},
        "stateless": {"package": "mcp==2.4.1", "probe": [stateless | ADD, stateless | named]},
    }
    workspace.expect(
        {name: (c, "PASS") for name, c in claims.items()}, dependencies_as_of="release"
    )
    printed = reproduced(workspace.run("cite", "first", code=0).stdout, tmp_path)
    assert json.loads(printed) == {"is_error": False, "text": "5", "json": 5}

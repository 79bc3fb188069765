"""`mcp` and `measure` on an npm package, and a comparison across the two ecosystems."""

import json
import re
from contextlib import closing

import pytest

from support.npm_registry import NpmRegistry, needs_node
from support.reproductions import reproduced

pytestmark = needs_node
SERVER = """\
    #!/usr/bin/env node
    const { version } = require("./package.json");
    const results = {
      initialize: ({ protocolVersion }) => ({
        protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "naps", version },
      }),
      "tools/list": () => ({ tools: [{ name: "version", inputSchema: { type: "object" } }] }),
      "tools/call": () => ({ content: [{ type: "text", text: version }] }),
    };
    require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
      const { id, method, params } = JSON.parse(line);
      if (id === undefined) return;
      console.log(JSON.stringify({ jsonrpc: "2.0", id, result: results[method](params) }));
    });
"""
NAP = "exports.nap = () => new Promise((wake) => setTimeout(wake, MS));"
SCRIPT = """
    import naps from "naps";
    export const nap = () => naps.nap();
    export function lazily(naps) {
      const nap = (ms) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);
      const next = () => (naps.length ? { value: nap(naps.pop()) } : { done: true });
      return { next, [Symbol.iterator]: () => ({ next }) };
    }
    export const breaks = () => naps.nope();
"""
ASKS_VERSION = {"mcp": ["naps"], "calls": [{"tool": "version"}], "equals": "2.0.0"}


def measure(function="nap", **keys):
    return {"measure": f"probes/naps.mjs::{function}", "warmup": 0, "repeat": 6, **keys}


def race(a, b):
    sides = {"a": a | {"conditions": {"side": "a"}}, "b": b | {"conditions": {"side": "b"}}}
    return {"compare": sides, "rule": {"varies": ["side"], "better": "lower"}}


SLOW = measure(package="npm:naps@1.0.0")
PYTHONS = measure(measure="probes/idle.py::idle", package="idle==1.0")
CASES = {
    "serves": (ASKS_VERSION, "PASS"),
    "lacks-a-tool": ({"mcp": ["naps"], "path": "tools", "has_field": "search"}, "FAIL"),
    "quick": (measure(at_most=5000), "PASS"),
    "awaited": (measure(at_most=3), "FAIL"),
    "uses-up-args-lazily": (measure("lazily", args=[[5]], at_most=3), "FAIL"),
    "breaks": (measure("breaks", at_most=5000), "ERROR"),
    "newer-is-faster": (race(measure(), SLOW), "PASS"),
    "across-ecosystems": (race(SLOW, PYTHONS), "FAIL"),
}


@pytest.fixture(scope="module")
def registry():
    with closing(NpmRegistry()) as server:
        for version, ms in (("0.9.0", 1), ("1.0.0", 150), ("2.0.0", 5)):
            files = {"index.js": NAP.replace("MS", str(ms)), "server.js": SERVER}
            server.publish("naps", version, files, bin={"naps": "server.js"})
        yield server


@pytest.fixture(scope="module")
def results(story_workspace, story_index, registry):
    story_index.publish("idle", "1.0", "")
    story_workspace.env |= registry.env
    story_workspace.write("probes/naps.mjs", SCRIPT)
    story_workspace.write("probes/idle.py", "def idle(): import idle")
    claims = {name: {"probe": p, "package": "npm:naps@2.0.0"} for name, (p, _) in CASES.items()}
    del claims["across-ecosystems"]["package"]
    story_workspace.claims(claims, conditions={"work": "a nap"})
    return story_workspace.verify()


@pytest.fixture
def reproduce(results, story_workspace, story_index, registry, tmp_path):
    def run(name):
        settings = {
            "npm_config_cache": str(tmp_path / "cache"),
            "PIP_INDEX_URL": story_index.address,
        }
        citation = story_workspace.run("cite", name, code=0).stdout
        return reproduced(citation, tmp_path, **registry.env, **settings)

    return run


def medians(printed):
    return [float(figure) for figure in re.findall(r"median (\S+) ms", printed)]


@pytest.mark.parametrize("name", CASES)
def test_outcome(results, name):
    assert results[name]["outcome"] == CASES[name][1], results[name]["reason"]


def test_a_servers_reply_is_reproduced(reproduce):
    printed = reproduce("serves")
    assert json.loads(printed[printed.index("{") :])["text"] == "2.0.0"


@pytest.mark.parametrize("name", ["awaited", "uses-up-args-lazily"])
def test_a_measurement_is_reproduced(reproduce, name):
    [median] = medians(reproduce(name))
    assert median >= 4


def test_each_side_is_reproduced_with_its_own_package(reproduce):
    javascript, python = medians(reproduce("across-ecosystems"))
    assert python < 149 <= javascript


def test_a_server_is_swept_over_an_npm_range(results, story_workspace):
    swept = story_workspace.run("sweep", "serves", "--releases", ">=1 <3").stdout
    assert "FAIL in 1.0.0, PASS since 2.0.0" in swept and "0.9.0" not in swept

"""The probe kinds on an npm package: real tarballs, the real npm and the real Node."""

from contextlib import closing

import pytest

from support.npm_registry import NpmRegistry, needs_node
from support.reproductions import reproduced

pytestmark = needs_node
INDEX = """
    const helper = require("helper"), loadedAt = String(process.hrtime.bigint());
    class Store { constructor() { this.size = 0; } add() {} get full() { return this.x.y; } }
    module.exports = Object.assign({}, {
      Store,
      nothing: undefined, first: loadedAt, second: loadedAt,
      values: () => ({
        big: 2n ** 70n, map: new Map([["a", 1]]), set: new Set([2, 1]), day: new Date(0),
        bytes: Buffer.from("hi"), none: undefined, call() {}, rows: [{ n: 1 }, { n: 2 }],
      }),
      add: async (a, b) => a + b,
      own() { throw new RangeError("too far"); },
      borrowed: () => helper.fail(),
      online: (url) => fetch(url),
      old() { process.emitWarning("use add", "DeprecationWarning"); },
    });
"""
FILES = {
    "index.js": INDEX,
    "replaced.js": "module.exports.lost = 1; module.exports = () => {}; module.exports.kept = 1;",
    "broken.js": 'require("left-out");',
    "cli.js": """\
        #!/usr/bin/env node
        process.argv[2] ? require("helper").fail() : console.log("demo 1.0");
    """,
    "README.md": "# Demo\n\nIt **adds** numbers.\n",
}
SCRIPT = """
    import demo from "demo";
    export const sum = async () => (await demo.add(1, 2)) === 3;
    export function forgetful() {}
    export function mistaken() { return demo.Store.nope(); }
"""


def required(kind, export, **keys):
    return {kind: f"demo#{export}", "load": "require", **keys}


def value(path, **matchers):
    return required("call", "values", path=path, **matchers)


CASES = {
    "export": (required("attribute", "add", type="function"), "PASS"),
    "first": (required("attribute", "first"), "PASS"),
    "second": (required("attribute", "second"), "PASS"),
    "export-absent": (required("attribute", "remove"), "FAIL"),
    "export-only-on-default": ({"attribute": "demo#add"}, "FAIL"),
    "export-undefined": (required("attribute", "nothing", type="undefined"), "PASS"),
    "export-without-a-value": (required("attribute", "nothing"), "INCONCLUSIVE"),
    "export-wrongly-guessed": ({"attribute": "demo/replaced.js#lost"}, "FAIL"),
    "export-rightly-guessed": ({"attribute": "demo/replaced.js#kept"}, "PASS"),
    "export-of-any-object": (required("attribute", "toString"), "INCONCLUSIVE"),
    "method-on-class": (required("attribute", "Store.add"), "INCONCLUSIVE"),
    "method": (required("attribute", "Store.prototype.add"), "PASS"),
    "getter": (required("attribute", "Store.prototype.full"), "PASS"),
    "field": (required("attribute", "Store.prototype.size"), "INCONCLUSIVE"),
    "sub-path-absent": ({"attribute": "demo/gone.js"}, "FAIL"),
    "sub-path-broken": ({"attribute": "demo/broken.js", "fails_on": "Error"}, "ERROR"),
    "sub-path-broken-required": (
        {"attribute": "demo/broken#x", "load": "require", "exists": False},
        "ERROR",
    ),
    "other-package": ({"attribute": "dmeo#add"}, "INCONCLUSIVE"),
    "promise": (required("call", "add", args=[40, 2], equals=42), "PASS"),
    "class": (required("call", "Store", equals={"size": 0}, type="Store"), "PASS"),
    "values": (
        {
            "probe": [
                value("big", equals=2**70, type="bigint"),
                value("map", equals={"a": 1}, type="Map"),
                value("set", equals=[1, 2], type="Set"),
                value("day", equals="1970-01-01T00:00:00Z", type="Date"),
                value("bytes", equals="hi", type="Buffer"),
                value("call", type="function"),
                value("rows[?n > `1`].n", equals=[2]),
            ]
        },
        "PASS",
    ),
    "undefined-is-not-null": (value("none", equals=None), "FAIL"),
    "own-exception": (required("call", "own"), "FAIL"),
    "raises": (required("call", "own", raises="RangeError", message="too far"), "PASS"),
    "dependency-exception": (required("call", "borrowed", raises="Error"), "ERROR"),
    "warns": (required("call", "old", warns="DeprecationWarning"), "PASS"),
    "script": ({"script": "probes/demo.mjs::sum"}, "PASS"),
    "script-forgetful": ({"script": "probes/demo.mjs::forgetful", "equals": 1}, "ERROR"),
    "script-mistaken": ({"script": "probes/demo.mjs::mistaken"}, "ERROR"),
    "command": ({"command": ["demo"], "equals": "demo 1.0"}, "PASS"),
    "command-dependency": ({"command": ["demo", "crash"]}, "ERROR"),
    "code": ({"code": "demo", "contains": "too far"}, "PASS"),
    "file": ({"file": "*.md", "contains": "numbers"}, "PASS"),
    "file-absent": ({"file": "index.d.ts"}, "FAIL"),
    "readme": ({"readme": "package", "contains": "It adds numbers"}, "PASS"),
    "metadata": ({"metadata": "engines.node", "equals": ">=18"}, "PASS"),
    "metadata-absent": ({"metadata": "type", "equals": "module"}, "FAIL"),
    "metadata-mistyped": ({"metadata": "engnes", "exists": True}, "INCONCLUSIVE"),
}
REPRODUCED = ("export-absent", "promise", "script", "command", "code", "file", "readme", "metadata")


@pytest.fixture(scope="module")
def registry():
    with closing(NpmRegistry()) as server:
        helper = 'exports.fail = () => { throw new Error("not ours"); };'
        server.publish("helper", "1.0.0", {"index.js": helper})
        manifest = {"dependencies": {"helper": "1"}, "engines": {"node": ">=18"}}
        server.publish("demo", "1.0.0", FILES, bin={"demo": "cli.js"}, **manifest)
        yield server


@pytest.fixture(scope="module")
def results(story_workspace, registry):
    story_workspace.env |= registry.env
    story_workspace.write("probes/demo.mjs", SCRIPT)
    claims = {name: probe for name, (probe, _) in CASES.items()}
    claims["every-kind"] = {"probe": [CASES[name][0] for name in REPRODUCED]}
    story_workspace.claims(claims, package="npm:demo@1.0.0")
    return story_workspace.verify()


@pytest.mark.parametrize("name", CASES)
def test_outcome(results, name):
    assert results[name]["outcome"] == CASES[name][1], results[name]["reason"]


def test_an_export_that_only_default_has_is_pointed_out(results):
    assert "similar: default.add" in results["export-only-on-default"]["reason"]


def test_exports_of_one_module_share_one_load(results):
    first, second = (results[name]["reason"].split(" = ")[1] for name in ("first", "second"))
    assert first == second


def test_a_reproduction_needs_only_npm_and_node(results, story_workspace, registry, tmp_path):
    citation = story_workspace.run("cite", "every-kind", code=0).stdout
    assert "venv" not in citation
    cache = {"npm_config_cache": str(tmp_path / "cache")}
    printed = reproduced(citation, tmp_path, **registry.env, **cache)
    assert 'require("demo") has no remove' in printed
    assert "42\ntrue\ndemo 1.0\nexit code 0" in printed
    assert "node_modules/demo/index.js:12:" in printed
    assert printed.count("node_modules/demo/README.md:3:") == 2
    assert "'>=18'" in printed


def test_an_export_may_need_an_optional_peer(workspace, registry):
    workspace.env |= registry.env
    peers = {name: {"optional": True} for name in ("helper", "@types/helper")}
    index = 'try { exports.fail = require("helper").fail; } catch {}'
    registry.publish("host", "1.0.0", {"index.js": index}, peerDependenciesMeta=peers)
    cases = {
        "alone": ({"attribute": "host#fail"}, "INCONCLUSIVE"),
        "with-it": ({"probe": {"attribute": "host#fail"}, "with": ["helper@1"]}, "PASS"),
        "absent": ({"probe": {"attribute": "host#nope"}, "with": ["helper@1"]}, "FAIL"),
    }
    results = workspace.expect(cases, package="npm:host@1.0.0")
    assert "add to `with`: helper" in results["alone"]["reason"]


def test_the_network_is_refused_and_refutes_nothing(workspace, registry, server, sandbox):
    workspace.env |= registry.env
    probe = required("call", "online", args=[server.url], fails_on="TypeError")
    workspace.expect({"online": (probe, "ERROR")}, package="npm:demo@1.0.0")
    assert not server.requests


@pytest.mark.parametrize(
    ("package", "probe", "words"),
    [
        ("npm:demo", {"parameter": "demo.add", "name": "a"}, "is for Python packages"),
        ("npm:demo", {"call": "demo#add", "kwargs": {"a": 1}}, "no `kwargs`"),
        ("npm:demo", {"script": "probes/demo.py::f"}, ".mjs"),
        ("demo", {"attribute": "demo#add"}, "as Python imports it"),
        ("demo", {"attribute": "demo.add", "load": "require"}, "`load` is for npm"),
    ],
)
def test_check_refuses_a_probe_of_the_other_ecosystem(workspace, package, probe, words):
    workspace.claims({"wrong": probe}, package=package)
    run = workspace.run("check")
    assert run.returncode and words in run.stdout + run.stderr

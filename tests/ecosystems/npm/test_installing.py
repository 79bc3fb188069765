"""The real npm, against real tarballs on a loopback registry."""

import json
from contextlib import closing

import pytest

from support.npm_registry import NpmRegistry, needs_node, tarball
from support.reproductions import reproduced
from support.story import Story
from support.workspace import Workspace, claims_of

TOKEN = "npm_s3cr3tT0kenOfTheRegistry"
READS_DEPENDENCY = {"index.js": "exports.dependency = () => require('dep/package.json').version;"}


def dependency_is(version, **keys):
    return {"probe": {"call": "@acme/kit#dependency", "equals": version}, **keys}


@pytest.fixture
def registry(workspace, tmp_path):
    with closing(NpmRegistry()) as server:
        workspace.env |= server.env | {"LEDGER_CACHE_DIR": str(tmp_path / "cache")}
        yield server


@pytest.fixture(scope="module")
def seen(tmp_path_factory):
    folder = tmp_path_factory.mktemp("npm")
    workspace, twin = Workspace(folder / "one"), Workspace(folder / "two")
    with closing(NpmRegistry()) as registry, Story() as seen:
        registry.login, seen["host"] = f"Bearer {TOKEN}", registry.url.removeprefix("http://")
        registry.publish("dep", "1.0.0", day="2023-01-01")
        registry.publish("dep", "1.1.0", day="2025-01-01")
        registry.publish("@acme/kit", "2023.1.1", day="2023-01-01")
        registry.publish("@acme/kit", "2.0.0", READS_DEPENDENCY, dependencies={"dep": "^1"})
        claims = {
            "newest": dependency_is("1.1.0"),
            "dated": dependency_is("1.0.0", dependencies_as_of="release"),
            "held": dependency_is("1.0.0", **{"with": ["dep@~1.0"]}),
            "export": {
                "probe": {"attribute": "@acme/kit#dependency"},
                "control": {"package": "npm:@acme/kit@2023.1.1"},
            },
        }
        for each in workspace, twin:
            each.env |= registry.env | {"LEDGER_CACHE_DIR": str(folder / "cache")}
            each.write(".npmrc", f"//{seen['host']}/:_authToken={TOKEN}\npackage-lock=false\n")
            each.claims(claims, package="npm:@acme/kit")
        with twin.start("verify") as other:
            seen["first"] = workspace.verify()
            seen["concurrent"] = other.communicate(), other.returncode
        seen["sweep"] = workspace.run("sweep", "export").stdout
        registry.publish("dep", "1.2.0", day="2025-06-01")
        for file in folder.glob("cache/environments/*/node_modules/@acme/kit/index.js"):
            file.write_text("")
        seen["damaged"] = workspace.verify("newest", "--offline")
        workspace.env["LEDGER_CACHE_DIR"] = str(folder / "another cache")
        seen["replay"] = workspace.run("replay", "newest")
        citation = workspace.run("cite", "newest").stdout
        registry.login = None
        own_cache = {"npm_config_cache": str(folder / "npm")}
        seen["reproduced"] = reproduced(citation, folder, **registry.env, **own_cache)
        seen["published"] = citation + workspace.history_text()
        seen["pruned"] = workspace.run("cache", "prune", "--older-than", "0d")
        seen["left"] = list(folder.glob("another cache/*/*/node_modules"))
        seen["left"] += folder.glob("another cache/npm/_cacache")
    return seen


@needs_node
class TestAScopedPackageBehindALogin:
    def test_unpinned_means_latest_though_a_higher_version_exists(self, seen):
        assert seen["first"]["newest"]["version"] == "2.0.0"

    @pytest.mark.parametrize("claim", ["newest", "dated", "held", "export"])
    def test_each_setup_gets_its_own_dependencies(self, seen, claim):
        assert seen["first"][claim]["outcome"] == "PASS", seen["first"][claim]["reason"]

    def test_two_runs_share_a_cold_cache(self, seen):
        output, code = seen["concurrent"]
        assert code == 0, output

    def test_a_sweep_ends_at_latest(self, seen):
        assert "FAIL in 2023.1.1, PASS since 2.0.0" in seen["sweep"]

    def test_a_damaged_environment_is_installed_again(self, seen):
        assert seen["damaged"]["newest"]["outcome"] == "PASS", seen["damaged"]

    def test_a_replay_installs_the_recorded_lockfile(self, seen):
        assert seen["replay"].returncode == 0, seen["replay"].stdout

    def test_a_reproduction_installs_the_recorded_lockfile(self, seen):
        assert "1.1.0" in seen["reproduced"]

    def test_neither_address_nor_token_is_published(self, seen):
        assert "sha512-" in seen["published"]
        assert TOKEN not in seen["published"]
        assert seen["host"] not in seen["published"]

    def test_pruning_removes_environments_and_downloads(self, seen):
        assert seen["left"] == [], seen["pruned"]


@needs_node
def test_a_fault_of_the_registry_is_never_a_verdict(workspace, registry):
    paths = {name: registry.publish(name, "1.0.0") for name in ("busy", "cut", "forged", "locked")}
    registry.publish("timeless", "1.0.0", day=None)
    registry.routes["/busy"] = 503, {}, b""
    registry.routes["/locked"] = 401, {}, b""
    whole = registry.tarballs[paths["cut"]]
    registry.routes[paths["cut"]] = 200, {"Content-Length": len(whole)}, whole[:40]
    registry.routes[paths["forged"]] = 200, {}, tarball({"package.json": "{}"})
    expected = {
        "missing": ("ERROR", "HTTP 404"),
        "busy": ("ERROR", "HTTP 503"),
        "cut": ("ERROR", "cut off"),
        "forged": ("ERROR", "integrity"),
        "locked": ("SKIPPED", "login"),
        "timeless": ("ERROR", "upload times"),
    }
    claims = {n: {"package": f"npm:{n}", "probe": {"attribute": f"{n}#x"}} for n in expected}
    claims["timeless"]["dependencies_as_of"] = "2024-06-01"
    workspace.claims(claims)
    results = workspace.verify()
    for name, (outcome, words) in expected.items():
        assert results[name]["outcome"] == outcome, results[name]
        assert words in results[name]["reason"]
    assert registry.url.removeprefix("http://") not in json.dumps(results)


@needs_node
def test_install_scripts_run_only_with_build_and_get_no_variables(workspace, registry):
    files = {
        "index.js": "exports.made = () => require('./made.json');",
        "made.json": '"nothing"',
        "make.js": "fs = require('fs'); fs.writeFileSync('made.json', `\"${process.env.MINE}\"`);",
    }
    registry.publish("native", "1.0.0", files, scripts={"postinstall": "node make.js"})
    workspace.env |= {"MINE": "seen", "npm_config_ignore_scripts": "false"}
    call = {"call": "native#made"}
    cases = {
        "plain": ({"probe": {**call, "equals": "nothing"}}, "PASS"),
        "built": ({"probe": {**call, "equals": "undefined"}, "build": True}, "PASS"),
    }
    workspace.expect(cases, package="npm:native@1.0.0")


@needs_node
def test_npms_settings_do_not_change_what_is_installed(workspace, registry):
    registry.publish("dep", "1.0.0", day="2001-01-01", tag="old")
    registry.publish("dep", "1.1.0", day="2025-01-01")
    registry.publish("native", "1.0.0", day="2001-01-01", os=["!aix"], cpu=["!mips"])
    needs = {"dependencies": {"dep": "^1"}, "optionalDependencies": {"native": "1"}}
    files = {"index.js": "require('native');" + READS_DEPENDENCY["index.js"]}
    registry.publish("@acme/kit", "1.0.0", files, day="2002-01-01", **needs)
    settings = ["min-release-age=7000", "min-release-age-exclude=dep", "before=2003-01-01"]
    settings += ["os=aix", "cpu=mips", "tag=old", "package-lock-only=true"]
    workspace.write(".npmrc", "\n".join(settings))
    cases = {
        "newest": (dependency_is("1.1.0"), "PASS"),
        "dated": (dependency_is("1.0.0", dependencies_as_of="release"), "PASS"),
    }
    workspace.expect(cases, package="npm:@acme/kit")
    workspace.write(".npmrc", "min-release-age=7000")
    assert workspace.verify("newest", "--refresh")["newest"]["outcome"] == "PASS"


def test_without_node_a_claim_is_skipped_and_says_what_to_install(workspace, registry, tmp_path):
    workspace.env["PATH"] = str(tmp_path)
    workspace.claims({"export": {"attribute": "kit#x"}}, package="npm:kit")
    result = claims_of(workspace.run("verify", "--json"))["export"]
    assert result["outcome"] == "SKIPPED"
    assert "install Node.js" in result["reason"]


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"package": "npm:kit", "python": "3.11"}, "`python` is for Python packages"),
        ({"package": "npm:kit", "with": ["zod>=3"]}, "Write NAME@RANGE"),
        ({"package": "kit", "with": ["zod@3"]}, "is an npm package"),
        ({"package": "@acme/kit"}, "npm:@acme/kit"),
    ],
)
def test_mixing_the_ecosystems_is_a_mistake(workspace, keys, words):
    workspace.claims({"mixed": {"file": "index.js"}}, **keys)
    run = workspace.run("check")
    assert run.returncode
    assert words in run.stdout + run.stderr

import re
import subprocess
import sys
from pathlib import Path

import pytest

from support.packages import wheel

HELPER_VERSION = {"attribute": "helper.VERSION"}


def test_unpinned_means_the_newest_final_release_and_never_backtracks(workspace, index):
    index.publish("demo", "1.9")
    index.publish("demo", "1.10")
    index.publish("demo", "2.0", yanked=True)
    index.publish("demo", "3.0rc1")
    workspace.claims({"one": {"attribute": "demo"}}, package="demo")
    assert workspace.verify(code=0)["one"]["version"] == "1.10"

    index.publish("demo", "1.11", requires=["unobtainable"])
    result = workspace.verify(code=2)["one"]
    assert (result["outcome"], result["version"]) == ("ERROR", "1.11")
    assert workspace.status()["one"]["verdict"] == "PASS"


def test_dependencies_are_held_back_to_the_end_of_a_day(workspace, index):
    for version, day in [("1", "2024-01-01"), ("2", "2024-02-01"), ("3", "2024-03-01")]:
        index.publish("helper", version, f"VERSION = {version}", day=day)
    index.publish("demo", "1.0", requires=["helper"], day="2024-02-01")

    def sees(version, **keys):
        return {"probe": HELPER_VERSION | {"equals": version}, **keys}, "PASS"

    workspace.env["TZ"] = "Pacific/Kiritimati"
    workspace.expect(
        {
            "today": sees(3),
            "release": sees(2, dependencies_as_of="release"),
            "never-before-release": sees(2, dependencies_as_of="2020-01-01"),
            "exact-pin": sees(3, dependencies_as_of="release", **{"with": ["helper==3"]}),
            "bound": sees(1, **{"with": ["helper<2"]}),
        },
        package="demo==1.0",
    )


def test_what_cannot_be_installed_has_no_verdict(workspace, index):
    index.publish("demo", "1.0")
    index.publish("future", "1.0", python=">=3.99")
    index.publish("source", "1.0", None, source={}, readme="Read me.")

    def of(package, **keys):
        return {"package": package, "probe": {"attribute": "demo.gone"}, **keys}

    results = workspace.expect(
        {
            "no-package": (of("absent"), "ERROR"),
            "no-release": (of("demo==2"), "ERROR"),
            "no-wheel": (of("source"), "ERROR"),
            "no-python": (of("demo", python="3.98"), "SKIPPED"),
            "excluded": (of("future"), "SKIPPED"),
            "needs-no-install": (
                of("source", probe={"readme": "package", "contains": "me"}),
                "PASS",
            ),
        }
    )
    assert "build: true" in results["no-wheel"]["reason"]


def test_another_python_is_found_when_ours_is_excluded(workspace, index):
    index.publish("demo", "1.0", python="<3.10")
    workspace.claims(
        {"one": {"attribute": "sys.version_info", "path": "[1]", "at_most": 9}}, package="demo"
    )
    result = workspace.verify()["one"]
    if "every installed Python" in result["reason"]:
        pytest.skip("needs Python 3.8 or 3.9")
    assert result["outcome"] == "PASS"


def test_an_index_out_of_reach_is_a_skip_and_pins_work_from_the_cache(workspace, index):
    index.publish("demo", "1.0")
    probe = {"attribute": "demo"}
    workspace.claims(
        {n: {"probe": probe, "package": p} for n, p in [("pin", "demo==1.0"), ("new", "demo")]}
    )
    workspace.verify(code=0)
    index.requests.clear()
    offline = workspace.verify("--offline", code=0)
    assert not index.requests
    index.close()
    for results in (offline, workspace.verify(code=0)):
        assert [result["outcome"] for result in results.values()] == ["PASS", "SKIPPED"]
    workspace.run("verify", "--strict", code=2)


def test_a_build_from_source_sees_no_token(workspace, index, sandbox):
    built = wheel(
        "demo", "1.0", {"demo.py": ""}, "Metadata-Version: 2.1\nName: demo\nVersion: 1.0\n"
    )
    backend = f"""
import os
def build_wheel(folder, *_, **__):
    assert "GITHUB_TOKEN" not in os.environ
    open(os.path.join(folder, "demo-1.0-py3-none-any.whl"), "wb").write({built!r})
    return "demo-1.0-py3-none-any.whl"
"""
    project = '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]'
    index.publish("demo", "1.0", None, source={"pyproject.toml": project, "backend.py": backend})
    workspace.env["GITHUB_TOKEN"] = "a-token"
    workspace.expect({"one": ({"attribute": "demo"}, "PASS")}, package="demo", build=True)


def test_an_existing_environment_is_checked_as_it_is(workspace, index, sandbox):
    index.publish("demo", "1.0", "X = 1", readme="Read me.")
    python = workspace.root / "venv/bin/python"
    uv = [sys.executable, "-m", "uv", "--quiet", "--no-cache"]
    subprocess.run([*uv, "venv", "--python", sys.executable, workspace.root / "venv"], check=True)
    install = ["pip", "install", "--python", python, "--default-index", index.address, "demo"]
    subprocess.run([*uv, *install], check=True)
    index.requests.clear()
    probe = {"attribute": "demo.X"}
    workspace.expect(
        {
            "there": (probe, "PASS"),
            "readme": ({"readme": "package", "contains": "me"}, "PASS"),
            "interpreter": ({"probe": probe, "environment": "venv/bin/python"}, "PASS"),
            "other-version": ({"probe": probe, "package": "demo==2"}, "SKIPPED"),
            "not-installed": ({"probe": probe, "package": "absent"}, "SKIPPED"),
            "no-environment": ({"probe": probe, "environment": "gone"}, "SKIPPED"),
        },
        package="demo",
        environment="venv",
    )
    assert not index.requests


def test_four_cold_runs_at_once_share_one_environment_and_one_entry(workspace, index):
    index.publish("demo", "1.0")
    workspace.claims({"one": {"attribute": "demo"}}, package="demo==1.0")
    runs = [workspace.start("verify") for _ in range(4)]
    said = [line for run in runs for line in run.communicate()[1].splitlines()]
    assert [run.returncode for run in runs] == [0] * 4
    # On a busy machine they take long enough to show their progress.
    assert [line for line in said if "/1 claims, " not in line] == []
    assert len(workspace.log()) == 1
    # A long run writes several files, and only its last has a roll.
    assert sum('"checked":' in file.read_text() for file in workspace.run_files()) == 4


@pytest.mark.parametrize("lost", ["demo/sub.py", "demo*/*"])
def test_an_environment_that_lost_files_refutes_nothing(workspace, index, tmp_path, lost):
    cache = tmp_path / "cache"
    workspace.env["LEDGER_CACHE_DIR"] = str(cache)
    index.publish("demo", "1.0", {"demo/__init__.py": "", "demo/sub.py": ""})
    workspace.claims({"one": {"attribute": "demo.sub"}}, package="demo==1.0")
    workspace.verify(code=0)

    def outcome_without(*patterns):
        for pattern in patterns:
            files = list(filter(Path.is_file, cache.glob(pattern)))
            assert files, pattern
            for file in files:
                file.unlink()
        return workspace.verify()["one"]["outcome"]

    installed = f"environments/*/lib/*/site-packages/{lost}"
    assert outcome_without(installed) == "PASS"
    assert outcome_without(installed, "uv/archive-*/*/demo/sub.py") == "PASS"


def test_a_wheel_that_lists_a_file_it_never_had_is_whole(workspace, index):
    index.publish("demo", "1.0", {"demo/__init__.py": "", "INFO/RECORD": "demo/ghost.py,,\n"})
    workspace.expect({"one": ({"attribute": "demo"}, "PASS")}, package="demo==1.0")


def test_a_release_that_needs_nothing_gets_the_pins_that_the_resolver_gives(workspace, index):
    index.publish("helper", "1.0", "VERSION = 1")
    needs = {
        "Plain_One": [],
        "elsewhere": ['helper; sys_platform == "win32"', 'helper; extra == "more"'],
        "here": ['helper; python_version >= "3"'],
    }
    for name, requires in needs.items():
        index.publish(name, "1.0", {"thing.py": ""}, requires=requires)
    index.routes[index.route_ending("/Plain_One/").replace("Plain_One", "plain-one")] = (
        index.routes[index.route_ending("/Plain_One/")]
    )
    packages = [*needs, "elsewhere[more]"]
    claims = {
        f"c{n}": {"package": p, "probe": {"attribute": "thing"}} for n, p in enumerate(packages)
    }
    workspace.claims(claims)
    workspace.verify(code=0)
    pins = [re.search("--no-deps (.*)", workspace.run("cite", name).stdout)[1] for name in claims]
    assert pins == [
        "plain-one==1.0",
        "elsewhere==1.0",
        "helper==1.0 here==1.0",
        "elsewhere==1.0 helper==1.0",
    ]

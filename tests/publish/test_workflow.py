"""The generated workflow. Its shell steps are run as GitHub runs them; its actions cannot be."""

import os
import shutil
import subprocess
import sys

import pytest
import yaml

from support.repository import Repository


@pytest.fixture
def workflow(workspace):
    workspace.run("init", "--github", code=0)
    return yaml.safe_load((workspace.root / ".github/workflows/ledger.yml").read_text())


@pytest.fixture
def shell(tmp_path):
    """Runs a step, with one-line stand-ins for the programs that would change this machine."""

    def run(script, folder, programs, **variables):
        (tmp_path / "bin").mkdir(exist_ok=True)
        ledger = f"exec '{sys.executable}' -m ledger \"$@\""
        for name, line in {"pip": "true", "ledger": ledger, **programs}.items():
            (tmp_path / "bin" / name).write_text(f"#!/bin/sh\n{line}\n")
            (tmp_path / "bin" / name).chmod(0o755)
        path = f"{tmp_path / 'bin'}:{os.environ['PATH']}"
        env = os.environ | {"PATH": path, "LEDGER_SOURCE": "anywhere", **variables}
        argv = ["bash", "-eo", "pipefail", "-c", script]
        return subprocess.run(argv, cwd=folder, env=env, capture_output=True, text=True)

    return run


def step(workflow, job, words):
    steps = workflow["jobs"][job]["steps"]
    [found] = [each for each in steps if words in each.get("uses", each.get("run"))]
    return found


@pytest.mark.parametrize(
    ("programs", "goes_on"),
    [
        ({}, True),
        ({"sudo": 'test "$2" != update'}, False),
        ({"sudo": 'test "$2" != install'}, False),
        ({"bwrap": "false"}, False),
    ],
)
def test_no_claim_runs_without_the_sandbox(workflow, shell, tmp_path, programs, goes_on):
    scripts = [each.get("run", "") for each in workflow["jobs"]["verify"]["steps"]]
    first = next(n for n, script in enumerate(scripts) if "ledger verify" in script)
    programs = {"sudo": "true", "bwrap": "true", **programs}
    assert all(shell(s, tmp_path, programs).returncode == 0 for s in scripts[:first]) is goes_on
    assert workflow["env"]["LEDGER_SANDBOX"] == "bubblewrap"


def test_a_pull_request_from_a_fork_needs_no_variable_and_no_secret(workflow):
    text = yaml.safe_dump(workflow)
    assert "vars." not in text and "secrets." not in text


def test_the_token_reads_issues_and_pull_requests_and_writes_nothing(workflow):
    granted = workflow["jobs"]["verify"].get("permissions", workflow["permissions"])
    assert granted == {"contents": "read", "issues": "read", "pull-requests": "read"}


def test_no_action_is_of_a_version_that_needs_node_20(workflow):
    lowest = {"checkout": 5, "setup-python": 6, "upload-artifact": 6, "download-artifact": 7}
    lowest |= {"upload-pages-artifact": 5, "deploy-pages": 5}
    steps = [each for job in workflow["jobs"].values() for each in job["steps"] if "uses" in each]
    used = [each["uses"].removeprefix("actions/").split("@v") for each in steps]
    assert [name for name, major in used if int(major) < lowest[name]] == []


def test_each_attempt_names_its_artifacts_and_the_right_site_is_deployed(workflow):
    assert "github.run_attempt" in step(workflow, "verify", "upload-artifact")["with"]["name"]
    assert "$GITHUB_RUN_ATTEMPT" in step(workflow, "record", "site build")["run"]
    uploaded = step(workflow, "record", "upload-pages-artifact")["with"]["name"]
    assert workflow["jobs"]["record"]["outputs"] == {"site": uploaded}
    deployed = step(workflow, "publish", "deploy-pages")["with"]["artifact_name"]
    assert deployed == "${{ needs.record.outputs.site }}"


def test_a_second_attempt_records_only_what_is_new(workflow, workspace, shell, tmp_path):
    assert step(workflow, "record", "checkout")["with"]["ref"] == "${{ github.ref }}"
    (workspace.root / "claims/example.yaml").unlink()
    workspace.claims({"one": {"readme": "Makefile", "contains": "verify"}})
    checkout, origin = Repository(workspace.root), tmp_path / "origin.git"
    checkout.commit()
    checkout.git("clone", "--bare", ".", origin)
    collect, record = step(workflow, "verify", "tar "), step(workflow, "record", "git push")
    for attempt in (1, 2):
        artifact = tmp_path / f"runs/runs-1-{attempt}"
        artifact.mkdir(parents=True)
        workspace.verify(code=0)
        assert not shell(collect["run"], workspace.root, {}, RUNNER_TEMP=str(artifact)).returncode
        checkout.git("clone", origin, tmp_path / str(attempt))
        done = shell(record["run"], tmp_path / str(attempt), {}, RUNNER_TEMP=str(tmp_path))
        assert done.returncode == 0, done.stdout + done.stderr
        pushed = checkout.git("--git-dir", origin, "ls-tree", "-r", "main", "history/runs")
        assert len(pushed.splitlines()) == attempt


SCAN_WORKFLOW = ".github/workflows/ledger-scan.yml"


@pytest.fixture
def scan_workflow(workspace):
    assert workspace.json("init", "--github", "--pull-requests", code=0)["created"] == [
        SCAN_WORKFLOW
    ]
    return yaml.safe_load((workspace.root / SCAN_WORKFLOW).read_text())


def test_pull_requests_are_scanned_only_where_there_is_a_project(workspace):
    assert SCAN_WORKFLOW not in workspace.json("init", "--github", code=0)["created"]
    workspace.write("requirements.txt", "demo")
    assert workspace.json("init", "--github", code=0)["created"] == [SCAN_WORKFLOW]


def test_the_scan_of_a_pull_request_has_nothing_to_steal(scan_workflow):
    # YAML 1.1 reads `on` as true.
    assert scan_workflow[True] == {"pull_request": None}
    assert scan_workflow["permissions"] == {"contents": "read"}
    text = yaml.safe_dump(scan_workflow["jobs"])
    assert "${{" not in text and "permissions" not in text
    assert "${{" not in yaml.safe_dump(scan_workflow["env"])
    checkout = step(scan_workflow, "scan", "checkout")["with"]
    assert checkout == {"fetch-depth": 0, "persist-credentials": False}


@pytest.mark.skipif(not shutil.which("actionlint"), reason="needs actionlint on PATH")
def test_the_scan_workflow_passes_actionlint(scan_workflow, workspace):
    subprocess.run(["actionlint", SCAN_WORKFLOW], cwd=workspace.root, check=True)


@pytest.mark.parametrize(("release", "code"), [("1.1", 0), ("2.0", 1)])
def test_the_step_judges_a_bump_in_a_clone(
    scan_workflow, index, shell, workspace, tmp_path, release, code
):
    for version, source in {"1.0": "old = 1", "1.1": "old = 1", "2.0": "new = 1"}.items():
        index.publish("demo", version, source)
    origin, clone, summary = (
        Repository(tmp_path / "origin"),
        tmp_path / "clone",
        tmp_path / "summary.md",
    )
    origin.commit({"requirements.txt": "demo==1.0", "app.py": "import demo\ndemo.old"})
    origin.git("switch", "-c", "bump")
    origin.commit({"requirements.txt": f"demo=={release}"})
    origin.commit({"README": "A later commit of the same pull request."})
    origin.git("clone", ".", clone)
    github = {"GITHUB_ACTIONS": "true", "GITHUB_BASE_REF": "main", "GITHUB_WORKSPACE": str(clone)}
    variables = workspace.env | github | {"GITHUB_STEP_SUMMARY": str(summary)}
    variables.pop("PATH", None)
    done = shell(step(scan_workflow, "scan", "ledger scan")["run"], clone, {}, **variables)
    assert done.returncode == code, done.stdout + done.stderr
    assert f"demo 1.0 -&gt; {release}" in summary.read_text()
    assert ("::error file=app.py,line=2" in done.stdout) is bool(code)

"""What one run in GitHub Actions leaves behind: annotations, JUnit and a job summary."""

from xml.etree import ElementTree

import pytest

MIXED = {
    "good": {"attribute": "os.sep"},
    "bad": {"attribute": "os.sep", "equals": "50%\n::warning::<&>\x1b"},
    "broken": {"readme": "gone.md", "contains": "x"},
    "idle": {"probe": None},
}


@pytest.fixture(scope="module")
def ci(story_workspace):
    workspace, checkout = story_workspace, story_workspace.root.parent
    workspace.claims(MIXED)
    workspace.env |= {
        "GITHUB_ACTIONS": "true",
        "GITHUB_WORKSPACE": str(checkout),
        "GITHUB_STEP_SUMMARY": str(checkout / "summary.md"),
    }
    return workspace


@pytest.fixture(scope="module")
def report(ci):
    return ci.run("verify", "--junit", "out/junit.xml", code=2).stdout


def test_annotations_point_at_the_claims(ci, report):
    commands = [
        line.split("::")[1] for line in report.splitlines() if line.strip().startswith("::")
    ]
    source = (ci.root / "claims/all.yaml").read_text().splitlines()
    places = [
        f"file=workspace/claims/all.yaml,line={source.index(f'- id: {n}') + 1},title={n}"
        for n in ("bad", "broken")
    ]
    assert commands == [f"error {place}" for place in places]


def test_junit_has_a_case_for_each_claim(ci, report):
    cases = ElementTree.parse(ci.root / "out/junit.xml").iter("testcase")
    assert [case[0].tag for case in cases] == ["system-out", "failure", "error", "skipped"]


def test_the_job_summary_keeps_vendor_text_inert(ci, report):
    summary = (ci.root.parent / "summary.md").read_text()
    assert "| `bad` | FAIL" in summary and "<&>" not in summary


def test_annotations_stay_out_of_json(ci):
    assert ci.json("verify")["summary"]["PASS"] == 1


def test_a_mistake_in_a_claim_file_is_annotated(workspace):
    workspace.env |= {"GITHUB_ACTIONS": "true", "GITHUB_WORKSPACE": str(workspace.root.parent)}
    workspace.write("claims/more.yaml", "claims:\n- id: x")
    assert "::error file=workspace/claims/more.yaml,line=2" in workspace.run("check", code=2).stdout

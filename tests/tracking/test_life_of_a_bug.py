"""One bug, from reported to regressed."""

from contextlib import closing

import pytest

from support.emulator import Emulator
from support.repository import Repository
from support.story import Story
from support.workspace import document_of

FIXED = {"fixed": {"probe": {"attribute": "demo.FIXED"}, "expect": "FAIL"}}
WATCH = [{"issue": "acme/demo#1", "fix": "acme/demo#2", "fixed_when": "fixed"}]
# After each step: the stage, the release that has the fix, and the alerts.
STEPS = {
    "an issue is opened": ("reported", None, []),
    "a pull request is opened": ("proposed", None, []),
    "it is squashed": ("merged", None, ["merged-unreleased"]),
    "it is tagged but not published": ("merged", None, ["merged-unreleased"]),
    "a release still has the bug": ("released", "1.9", ["closed-but-reproduces"]),
    "the next one is fixed": ("verified", "1.9", []),
    "the issue is reopened": ("verified", "1.9", ["fixed-but-open"]),
    "the bug comes back": ("released", "1.9", ["regressed"]),
}


@pytest.fixture(scope="module")
def seen(story_workspace, story_index, tmp_path_factory):
    workspace, hub = story_workspace, tmp_path_factory.mktemp("hub")
    vendor = Repository(hub / "acme/demo")

    def release(version, code):
        vendor.commit()
        vendor.git("tag", f"v{version}")
        story_index.publish("demo", version, code)

    def refreshed():
        workspace.verify()
        return workspace.run("issues", "--json")

    with closing(Emulator()) as emulator, Story() as seen:
        workspace.env |= {"GITHUB_API_URL": emulator.url, "GITHUB_TOKEN": "reporter"}
        workspace.env["GITHUB_SERVER_URL"] = str(hub)
        release("1.8", "")
        emulator.call("POST", "/issues", title="It is broken")
        workspace.claims(FIXED, package="demo==1.8", watch=WATCH)
        seen["an issue is opened"] = refreshed()

        emulator.call("POST", "/pulls", title="Mend it", head="mend", base="main")
        seen["a pull request is opened"] = refreshed()

        # The emulator invents its commit ids, so the relay swaps in that of a real squash.
        merge = emulator.call("PUT", "/pulls/2/merge", merge_method="squash")
        emulator.swaps[merge["sha"]] = vendor.commit(message="Mend it (#2)")
        emulator.call("PATCH", "/issues/1", state="closed")
        seen["it is squashed"] = refreshed()

        vendor.git("tag", "v1.9")
        seen["it is tagged but not published"] = refreshed()
        story_index.publish("demo", "1.9", "")
        seen["a release still has the bug"] = refreshed()

        release("1.10", "FIXED = True")
        seen["the next one is fixed"] = refreshed()
        emulator.call("PATCH", "/issues/1", state="open")
        seen["the issue is reopened"] = refreshed()

        release("2.0", "")
        seen["the bug comes back"] = refreshed()
        seen["status"] = workspace.status()["fixed"]
        seen["report"] = workspace.run("issues")
        seen["audit"] = workspace.run("audit")
    return seen


@pytest.mark.parametrize("step", STEPS)
def test_the_stage_and_alerts_follow_each_step(seen, step):
    issue = document_of(seen[step], code=0)["issues"][0]
    assert (issue["stage"], issue["released_in"], issue["alerts"]) == STEPS[step]


def test_the_claims_own_verdict_stays_with_its_pin(seen):
    assert seen["status"]["version"] == "1.8"


def test_the_report_leads_with_alerts(seen):
    assert seen["report"].returncode == 0 and seen["report"].stdout.startswith("Alerts")


def test_the_audit_passes(seen):
    assert seen["audit"].returncode == 0, seen["audit"].stdout

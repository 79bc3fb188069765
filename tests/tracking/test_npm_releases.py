from contextlib import closing

from support.emulator import Emulator
from support.npm_registry import NpmRegistry, needs_node
from support.repository import Repository


@needs_node
def test_a_fix_is_released_in_the_first_tag_that_reached_npm(workspace, tmp_path):
    vendor = Repository(tmp_path / "hub/acme/demo")
    with closing(Emulator()) as emulator, closing(NpmRegistry()) as registry:
        workspace.env |= registry.env | {"GITHUB_API_URL": emulator.url, "GITHUB_TOKEN": "reporter"}
        workspace.env["GITHUB_SERVER_URL"] = str(tmp_path / "hub")
        emulator.call("POST", "/issues", title="It is broken")
        emulator.call("POST", "/pulls", title="Mend it", head="mend", base="main")
        merge = emulator.call("PUT", "/pulls/2/merge", merge_method="squash")
        emulator.swaps[merge["sha"]] = vendor.commit()
        for version in "1.9.0", "1.10.0":
            vendor.git("tag", f"@acme/kit@{version}")
        for version in "1.8.0", "1.10.0":
            registry.publish("@acme/kit", version)
        workspace.claims(
            {"fixed": {"probe": {"file": "mended.js"}, "expect": "FAIL"}},
            package="npm:@acme/kit@1.8.0",
            watch=[{"issue": "acme/demo#1", "fix": "acme/demo#2", "fixed_when": "fixed"}],
        )
        workspace.verify(code=0)
        [issue] = workspace.json("issues")["issues"]
    assert (issue["stage"], issue["released_in"]) == ("released", "1.10.0")

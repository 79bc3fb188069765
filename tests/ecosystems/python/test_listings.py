import hashlib
import subprocess
import sys

from uv import find_uv_bin

METADATA = b"Metadata-Version: 2.1\nName: demo\nVersion: 1.0\nRequires-Python: >=3.8\n"
HASH = hashlib.sha256(METADATA).hexdigest()
OTHER_HASH = hashlib.sha256(b"another file").hexdigest()
ASKS_PYTHON = {"metadata": "Requires-Python", "equals": ">=3.8"}


def publish_with_metadata(index, name, served, announced):
    """Returns the listing's record of the wheel, whose link ends in its hash."""
    index.publish(name, "1.0", python=">=3.8")
    index.routes[index.route_ending(f"{name}-1.0-py3-none-any.whl") + ".metadata"] = 200, {}, served
    (file,) = index.routes[index.route_ending(f"/simple/{name}/")][2]["files"]
    file["url"] += f"#sha256={file['hashes']['sha256']}"
    file["core-metadata"] = announced
    return file


def test_metadata_is_read_only_from_the_file_that_the_listing_means(workspace, index):
    publish_with_metadata(index, "hashed", METADATA, {"sha256": HASH.upper()})
    publish_with_metadata(index, "unhashed", METADATA, True)
    publish_with_metadata(index, "altered", METADATA, {"sha256": OTHER_HASH})
    publish_with_metadata(index, "login", b"<html>Please log in</html>", True)
    swapped = publish_with_metadata(index, "swapped", b"", False)
    swapped |= {"hashes": {}, "url": swapped["url"].partition("#")[0] + f"#sha256={OTHER_HASH}"}
    outcomes = {
        "hashed": "PASS",
        "unhashed": "PASS",
        "altered": "ERROR",
        "login": "PASS",
        "swapped": "ERROR",
    }
    workspace.expect(
        {name: ({"probe": ASKS_PYTHON, "package": name}, it) for name, it in outcomes.items()}
    )
    assert not any(
        request.path.endswith("hashed-1.0-py3-none-any.whl") for request in index.requests
    )


RANGES = {
    "": "1.5",
    ">1.5": "2.0rc1",
    ">=1.0a1": "1.5",
    "<1.0": "0.9b1",
    "!=2.0a1": "1.5",
    ">1.0,!=1.5": "2.0rc1",
}


def chosen_by_uv(index, requirement):
    command = [find_uv_bin(), "pip", "compile", "-", "--no-config", "--no-cache", "--no-header"]
    command += ["--no-annotate", "--python", sys.executable, "--default-index", index.address]
    done = subprocess.run(command, input=requirement, text=True, capture_output=True, env={})
    return done.stdout.strip().removeprefix("demo==")


def test_a_range_means_the_release_that_uv_takes(workspace, index):
    for version in ("0.9b1", "1.0", "1.5", "2.0a1", "2.0rc1"):
        index.publish("demo", version, f"VERSION = '{version}'")
    index.publish("demo", "2.0", yanked=True)
    assert {text: chosen_by_uv(index, f"demo{text}") for text in RANGES} == RANGES
    cases = {}
    for number, (text, version) in enumerate(RANGES.items()):
        probe = {"attribute": "demo.VERSION", "equals": version}
        cases[f"range-{number}"] = {"probe": probe, "package": f"demo{text}"}, "PASS"
    workspace.expect(cases)

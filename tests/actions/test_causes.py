"""One claim, and each thing that can change its verdict."""

from contextlib import closing

import pytest

from support.server import Server
from support.story import Story

SOURCE = """
    import helper, urllib.request
    def f(url): return helper.OK and urllib.request.urlopen(url).read() == b'y'
"""
STEPS = {
    "the first run": ("FAIL", []),
    "an older dependency": ("PASS", ["dependencies"]),
    "a newer release": ("PASS", ["subject"]),
    "other words": ("PASS", ["claim"]),
    # A pin does not hold still what the package reaches over the network.
    "another reply": ("FAIL", ["subject"]),
    "another script": ("PASS", ["probe"]),
}


@pytest.fixture(scope="module")
def seen(story_workspace, story_index):
    workspace, index = story_workspace, story_index
    index.publish("helper", "1", "OK = True")
    index.publish("helper", "2", "OK = False")
    index.publish("demo", "1", requires=["helper"])
    index.publish("demo", "2", requires=["helper"])
    workspace.write("probes/p.py", SOURCE)

    def verified(**changes):
        claim.update(changes)
        workspace.claims({"one": claim}, needs={"network": True})
        return workspace.verify()["one"]

    with closing(Server()) as server, Story() as seen:
        server.routes["/"] = 200, {}, b"y"
        claim = {"probe": {"script": "probes/p.py::f", "args": [server.url]}}
        seen["the first run"] = verified(package="demo==1")
        seen["an older dependency"] = verified(**{"with": ["helper==1"]})
        seen["a newer release"] = verified(package="demo==2")
        seen["other words"] = verified(says="Reworded.")
        server.routes["/"] = 200, {}, b"n"
        seen["another reply"] = verified()
        workspace.write("probes/p.py", SOURCE.replace("b'y'", "b'n'"))
        seen["another script"] = verified()
    return seen


@pytest.mark.parametrize("step", STEPS)
def test_each_change_names_its_cause(seen, step):
    assert (seen[step]["outcome"], seen[step]["causes"]) == STEPS[step]

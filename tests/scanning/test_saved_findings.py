"""Every kind of finding is saved as a claim, which gives the same outcome wherever it is used."""

import pytest

OLD = {
    "demo/__init__.py": """
def send(text, urgent=False): ...
def first(items): ...
def post(text): ...
class Client:
    def close(self, wait): ...
    def flush(self): ...
gone = 1
""",
    "demo/tools.py": "",
    "demo_extra.py": "",
    "cloud/demo/__init__.py": "",
}
NEW = {
    "demo/__init__.py": """
def send(text): ...
def first(items, /): ...
def post(text, to): ...
class Client:
    def close(self): ...
""",
    "cloud/other/__init__.py": "",
}
APP = """\
    import demo, demo.tools, demo_extra, cloud.demo
    demo.gone
    demo.send(1, urgent=True)
    demo.send(1, 2)
    demo.first(items=1)
    demo.post(1)
    def finish(client: demo.Client):
        client.close(1)
        client.flush()
"""
# By name, the id of its claim. Each holds in 1.0, and not in 2.0.
BREAKS = {
    "demo.gone": "demo.gone",
    "demo.tools": "demo.tools",
    "demo_extra": "demo_extra",
    "cloud.demo": "cloud.demo",
    "demo.send(urgent=)": "demo.send-urgent",
    "demo.send(2 positional)": "demo.send-2-positional",
    "demo.first(0 positional, items=)": "demo.first-0-positional-items",
    "demo.post(1 positional)": "demo.post-1-positional",
    "demo.Client.close(1 positional)": "demo.client.close-1-positional",
    "demo.Client.flush": "demo.client.flush",
}
IDS = [f"uses-{stem}-in-newest" for stem in BREAKS.values()]


@pytest.fixture(scope="module")
def uses(story_workspace, story_index):
    story_index.publish("demo", "1.0", OLD)
    story_index.publish("demo", "2.0", NEW)
    story_workspace.write("requirements.txt", "demo>=1")
    story_workspace.write("app.py", APP)
    return story_workspace.json("scan", ".", "--write=claims/uses.yaml", code=1)["uses"]


@pytest.fixture(scope="module")
def verified(uses, story_workspace):
    return story_workspace.verify(code=0)


def test_scan_finds_each_kind(uses):
    assert {use["name"] for use in uses if use["outcome"] == "FAIL"} == set(BREAKS)


def test_verify_gives_each_finding_its_outcome(uses, verified):
    assert len(verified) == len({(use["name"], use["at"]) for use in uses})
    outcomes = {name: claim["outcome"] for name, claim in verified.items()}
    assert outcomes == dict.fromkeys(verified, "PASS") | dict.fromkeys(IDS, "FAIL")


def test_a_citation_gives_each_finding_its_outcome(verified, story_workspace):
    assert story_workspace.run("cite", *IDS, code=0).stdout.count("**FAIL:**") == len(IDS)


def test_a_sweep_turns_where_scan_said(verified, story_workspace):
    swept = story_workspace.json("sweep", *IDS)["claims"]
    summaries = {claim["id"]: claim["summary"] for claim in swept}
    assert summaries == dict.fromkeys(IDS, "PASS in 1.0, FAIL since 2.0")

"""Every kind of finding is saved as a claim, which gives the same outcome wherever it is used."""

import pytest

OLD = {
    "demo/__init__.py": """
import abc
def send(text, urgent=False): ...
def first(items): ...
def post(text): ...
class Client:
    def close(self, wait): ...
    def flush(self): ...
    def open(self): self.state = "open"
gone = 1
class Proxy:
    def __getattr__(self, name): raise RuntimeError("outside of a request")
current: Client = Proxy()
class Session:
    def __init__(self, proxies=None): ...
    def hook(self, event): ...
class Wrapper(Session):
    def __init__(self, **options): super().__init__(**options)
class Store(abc.ABC): ...
def fetch(url, timeout=5): ...
""",
    "demo/tools.py": "",
    "demo/plugin.py": "",
    "demo_extra.py": "",
    "cloud/demo/__init__.py": "",
}
NEW = {
    "demo/__init__.py": """
import abc, warnings
def send(text): ...
def first(items, /): ...
def post(text, to): ...
class Client:
    def close(self): ...
    def open(self): self.state = "open"
class Proxy:
    def __getattr__(self, name): raise RuntimeError("outside of a request")
current: Client = Proxy()
class Session:
    def __init__(self): ...
    def hook(self, event, context): ...
class Wrapper(Session):
    def __init__(self, **options): super().__init__(**options)
class Store(abc.ABC):
    @abc.abstractmethod
    def load(self): ...
def fetch(url, timeout=30): warnings.warn("Use get.", DeprecationWarning)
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
        client.state
    demo.current.flush
    demo.Wrapper(proxies=None)
    options = {"text": 1, "urgent": True}
    demo.send(**options)
    class Mine(demo.Session):
        def hook(self, event): ...
        def own(self): ...
    Mine(proxies=None)
    class Memory(demo.Store): ...
    Memory()
    PLUGINS = ["demo.plugin", "demo.only_a_logger"]
    demo.fetch("address")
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
    "demo.Wrapper(proxies=)": "demo.wrapper-proxies",
    "demo.Session(proxies=)": "demo.session-proxies",
    "demo.Session.hook(overridden with event)": "demo.session.hook-overridden-with-event",
    "demo.Store(abstract methods)": "demo.store-abstract-methods",
    "demo.plugin": "demo.plugin",
}
IDS = [f"uses-{stem}-in-newest" for stem in BREAKS.values()]


@pytest.fixture(scope="module")
def report(story_workspace, story_index):
    story_index.publish("demo", "1.0", OLD)
    story_index.publish("demo", "2.0", NEW)
    story_workspace.write("requirements.txt", "demo>=1")
    story_workspace.write("app.py", APP)
    return story_workspace.json("scan", ".", "--write=claims/uses.yaml", "--all", code=1)


@pytest.fixture(scope="module")
def uses(report):
    return report["uses"]


@pytest.fixture(scope="module")
def verified(uses, story_workspace):
    return story_workspace.verify(code=0)


def test_scan_finds_each_kind(uses):
    assert {use["name"] for use in uses if use["outcome"] == "FAIL"} == set(BREAKS)


def test_a_member_behind_a_proxy_is_found_as_that_of_its_class(uses):
    line = APP.splitlines().index("    demo.current.flush") + 1
    failed = [use["name"] for use in uses if use["outcome"] == "FAIL" and use["line"] == line]
    assert failed == ["demo.Client.flush"]


def test_a_deprecation_and_a_changed_default_are_notices(report):
    assert {(n["kind"], n["name"], n["version"], n["reason"]) for n in report["notices"]} == {
        ("deprecated", "demo.fetch", "2.0", "Use get."),
        (
            "default",
            "demo.fetch(timeout=)",
            "2.0",
            "the default of timeout is 30, and was 5 in 1.0",
        ),
    }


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

import os
import signal
from contextlib import closing

import pytest
from hypothesis import settings

from ledger.system.host import usable_cores
from support import markers
from support.packages import Index
from support.repository import Repository
from support.sandboxes import works_here
from support.server import Server
from support.workspace import Workspace

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

collect_ignore = ["cases", "frozen"]
NOWHERE = "http://127.0.0.1:9"
EXTRA_SOURCES = [
    *("PIP_FIND_LINKS", "PIP_EXTRA_INDEX_URL", "PIP_NO_INDEX"),
    *("UV_INDEX", "UV_EXTRA_INDEX_URL", "UV_FIND_LINKS"),
]


def pytest_configure(config):
    for name, meaning in markers.MARKERS.items():
        config.addinivalue_line("markers", f"{name}: {meaning}")
    config.addinivalue_line("markers", "quick: has none of the markers above")


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    """One more than the cores, since tests also wait: for an index, or for a time limit."""
    return usable_cores() + 1


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for test in items:
        markers.mark(test)


@pytest.fixture(autouse=True)
def quick_tests_have_no_index(request, monkeypatch):
    """So one that lacks the marker `real_index` fails, and `make test-quick` stays offline."""
    if request.node.get_closest_marker("quick"):
        for name in ("UV_DEFAULT_INDEX", "UV_INDEX_URL"):
            monkeypatch.delenv(name, raising=False)
        # Not NOWHERE: an index's host is scrubbed from the evidence, and tests look for that one.
        monkeypatch.setenv("PIP_INDEX_URL", "http://localhost:9/simple")


@pytest.fixture(scope="session", autouse=True)
def isolated(tmp_path_factory):
    """No test reaches GitHub, sees a token, or touches the developer's own cache."""
    base = tmp_path_factory.getbasetemp()
    shared = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base
    with pytest.MonkeyPatch.context() as patch:
        for name in [*os.environ]:
            if name.startswith(("GITHUB_", "GH_")) or name in ("LEDGER_SANDBOX", "NO_COLOR"):
                patch.delenv(name)
        for name in EXTRA_SOURCES:
            patch.delenv(name, raising=False)
        patch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
        # sqlite-utils imports NumPy where it is installed, whose idle threads spin for 0.1 s.
        patch.setenv("OPENBLAS_NUM_THREADS", "1")
        # Selenium must fetch no driver, and report to nobody.
        patch.setenv("SE_OFFLINE", "true")
        patch.setenv("SE_AVOID_STATS", "true")
        patch.setenv("GITHUB_API_URL", NOWHERE)
        patch.setenv("GITHUB_SERVER_URL", NOWHERE)
        patch.setenv("LEDGER_CACHE_DIR", str(shared / "cache"))
        patch.setenv("LEDGER_ACTOR", "first")
        yield


@pytest.fixture(scope="session", autouse=True)
def signals_are_heard():
    """A shell's `&` and `nohup` ignore some, and the commands under test would inherit that."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
    for number in (signal.SIGHUP, signal.SIGQUIT):
        signal.signal(number, signal.SIG_DFL)


@pytest.fixture
def workspace(tmp_path):
    return Workspace(tmp_path / "workspace")


@pytest.fixture
def index(workspace):
    with closing(Index()) as server:
        workspace.use_index(server)
        yield server


@pytest.fixture(scope="module")
def story_workspace(tmp_path_factory):
    """Shared by the tests of one file; see support/story.py."""
    return Workspace(tmp_path_factory.mktemp("story") / "workspace")


@pytest.fixture(scope="module")
def story_index(story_workspace):
    with closing(Index()) as server:
        story_workspace.use_index(server)
        yield server


@pytest.fixture
def server():
    with closing(Server()) as started:
        yield started


@pytest.fixture
def github(workspace, server):
    workspace.env["GITHUB_API_URL"] = server.url
    return server


@pytest.fixture(params=["bubblewrap", "landlock"])
def sandbox(request, workspace):
    if not works_here(request.param):
        pytest.skip(f"{request.param} does not work here")
    workspace.env["LEDGER_SANDBOX"] = request.param
    # /proc does not show a fork's new variables, so a leak of them would go unseen.
    workspace.may_fork = False
    return request.param


@pytest.fixture(scope="module", params=["chromium", "firefox", "webkit"])
def any_browser(request):
    """A Selenium driver."""
    from support.browsers import BROWSERS

    with BROWSERS[request.param]() as driver:
        driver.set_window_size(1280, 800)
        yield driver


@pytest.fixture
def emulator(workspace):
    from support.emulator import Emulator

    with closing(Emulator()) as started:
        workspace.env |= {"GITHUB_API_URL": started.url, "GITHUB_TOKEN": "reporter"}
        yield started


@pytest.fixture
def vendor(tmp_path, workspace):
    """The repository acme/demo, where the workspace clones from."""
    workspace.env["GITHUB_SERVER_URL"] = str(tmp_path / "hub")
    return Repository(tmp_path / "hub/acme/demo")

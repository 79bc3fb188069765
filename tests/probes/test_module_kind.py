"""`module`: only a part that a package lacks for every user is its vendor's fault."""

import subprocess
import sys

import pytest
import yaml

from ledger.ecosystems import language_of
from ledger.ecosystems.interface import PYTHON, Snippet
from ledger.model.claim import Claim
from ledger.probes import KINDS
from support.story import Story

# The source of each module, and the outcome of the claim that it imports.
IMPORTS = {
    "fine": ("", "PASS"),
    "lacks_module": ("from .gone import thing", "FAIL"),
    "lacks_submodule": ("from . import gone", "FAIL"),
    "lacks_name": ("from .fine import gone", "FAIL"),
    "optional": ("import absent_extra", "ERROR"),
    "dependency_changed": ("from other import gone", "ERROR"),
    "dependency_is_broken": ("import other.broken", "INCONCLUSIVE"),
    "through_a_star": ("from .star import gone", "ERROR"),
    "other_python": ("from .old import name", "ERROR"),
    "other_platform": ("import winreg", "ERROR"),
    "needs_settings": ("import os; os.environ['DEMO_URL']", "ERROR"),
    "explains": ("try: import demo.gone\nexcept ImportError: raise ImportError('Build')", "ERROR"),
    "compiled": ("from . import _fast", "ERROR"),
    "in_another_wheel": ("import demo._windows", "INCONCLUSIVE"),
    "in_a_namespace": ("import demo.plugins.gone", "ERROR"),
    "in_an_extended_path": ("import demo.extended.gone", "ERROR"),
    "in_another_distribution": ("import demo.gui", "INCONCLUSIVE"),
    "starts_without_a_part": ("import demo.starting", "FAIL"),
    "starts_in_a_circle": ("import demo.circling", "ERROR"),
    "circular": ("from .circular_too import b\na = 1", "ERROR"),
}
# The same, for the claim that it has `name`, which its `__all__` lists.
EXPORTS = {
    "has": ("name = 1", "PASS"),
    "lacks": ("names = 1", "FAIL"),
    "lazy": ("def __getattr__(name): return 1", "PASS"),
    "lazy_optional": ("def __getattr__(name): import absent_extra", "INCONCLUSIVE"),
    "typed": ("from typing import TYPE_CHECKING\nif TYPE_CHECKING: name = 1", "INCONCLUSIVE"),
    "old": ("import sys\nif sys.version_info < (3,): name = 1", "INCONCLUSIVE"),
    "windows": ("import os\nif os.name == 'nt': name = 1", "INCONCLUSIVE"),
    "tried": ("try: from absent_extra import name\nexcept ImportError: pass", "INCONCLUSIVE"),
    "star": ("from other import *", "INCONCLUSIVE"),
    "by_text": ("for each in (): globals()[each] = 1", "INCONCLUSIVE"),
}
FILES = {
    "demo/__init__.py": "__all__ = ['optional']\nimport json",
    "demo/_fast.pyi": "",
    "demo/circular_too.py": "from .circular import a\nb = 1",
    "demo/starting/__init__.py": "from . import core",
    "demo/starting/core.py": "from . import gone",
    "demo/circling/__init__.py": "from . import core\nlater = 1",
    "demo/circling/core.py": "from . import later",
    "demo/plugins/one.py": "",
    "demo/extended/__init__.py": "__path__ = __import__('pkgutil').extend_path(__path__, __name__)",
    **{f"demo/{name}.py": source for name, (source, _) in IMPORTS.items()},
    **{f"demo/{name}.py": f"__all__ = ['name']\n{source}" for name, (source, _) in EXPORTS.items()},
}
CASES = {
    **{name: ({"module": f"demo.{name}"}, case[1]) for name, case in IMPORTS.items()},
    **{
        name: ({"module": f"demo.{name}", "exports": "name"}, case[1])
        for name, case in EXPORTS.items()
    },
    "submodule": ({"module": "demo", "exports": "optional"}, "PASS"),
    "unlisted": ({"module": "demo", "exports": "gone"}, "INCONCLUSIVE"),
    "only_an_attribute": ({"module": "demo.json"}, "FAIL"),
    "no_such_module": ({"module": "demo.gone"}, "INCONCLUSIVE"),
}


@pytest.fixture(scope="module")
def seen(story_workspace, story_index):
    other = {"other/__init__.py": "", "other/broken.py": "import other.gone"}
    story_index.publish("other", "1.0", other)
    requires = ["other", "demo-gui; extra == 'gui'"]
    story_index.publish("demo", "1.0", FILES, requires=requires)
    windows = {**FILES, "demo/_windows.pyd": ""}
    story_index.publish("demo", "1.0", windows, requires=requires, tag="py3-none-win_amd64")
    claims = [{"id": name, "says": "It.", "probe": probe} for name, (probe, _) in CASES.items()]
    claims.append({"id": "pinned", "says": "It.", "with": ["other==1.0"]})
    claims[-1]["probe"] = {"module": "demo.dependency_changed"}
    for name, install in (("slim_lite", "slim"), ("slim_python", "slim_python")):
        files = {"slim/__init__.py": "import slim.gone"}
        story_index.publish(name, "1.0", files, readme=f"For all of it, `pip install {install}`.")
        route = story_index.route_ending(f"/simple/{name}/")
        story_index.routes[route.replace("_", "-")] = story_index.routes[route]
        claims.append({"id": name, "says": "It.", "package": name, "probe": {"module": "slim"}})
    file = story_workspace.root / "claims/demo.yaml"
    file.parent.mkdir(exist_ok=True)
    file.write_text(yaml.safe_dump({"package": "demo==1.0", "claims": claims}))
    with Story() as seen:
        seen["claims"] = story_workspace.verify()
    return seen


@pytest.mark.parametrize("name", CASES)
def test_the_outcome(seen, name):
    claim = seen["claims"][name]
    assert claim["outcome"] == CASES[name][1], claim["reason"]


@pytest.mark.parametrize(
    ("name", "outcome"), [("slim_lite", "INCONCLUSIVE"), ("slim_python", "FAIL")]
)
def test_a_slim_edition_may_leave_a_part_to_the_whole(seen, name, outcome):
    assert seen["claims"][name]["outcome"] == outcome, seen["claims"][name]["reason"]


def test_dependencies_that_are_all_pinned_are_not_said_to_have_moved_on(seen):
    assert "moved on" in seen["claims"]["dependency_changed"]["reason"]
    assert "moved on" not in seen["claims"]["pinned"]["reason"]


@pytest.mark.parametrize(
    ("probe", "shown"),
    [
        ({"module": "broken"}, "ModuleNotFoundError: No module named 'broken.gone'"),
        ({"module": "lists", "exports": "gone"}, "True\nAttributeError: module 'lists' has no"),
    ],
)
def test_the_exact_reproduction_shows_the_fault(tmp_path, probe, shown):
    (tmp_path / "broken.py").write_text("import broken.gone")
    (tmp_path / "lists.py").write_text("__all__ = ['gone']")
    claim = Claim({"probe": [probe]})
    snippet = Snippet(KINDS["module"].exact[PYTHON](claim.probes[0], claim, {}), runs_alone=True)
    (program,) = language_of(None).programs([snippet], claim)
    env = {"PYTHONPATH": str(tmp_path)}
    assert shown in subprocess.check_output([sys.executable, "-c", program], env=env, text=True)

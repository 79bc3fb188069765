"""Whether a name that a real module lacks here is absent, or may be there elsewhere."""

import sys

import pytest

from ledger.ecosystems.python.worker.absence import NotThere
from ledger.ecosystems.python.worker.names import resolve

SUBMODULES = {
    "fast": "import absent_extra\ndef thing(): ...",
    "other": "import absent_extra\ndef another(): ...",
    "relay": "from .fast import *",
    "plain": "another = 1",
    "full": "thing = 1",
    "guarded": "try: from absent_extra import thing\nexcept ImportError: pass",
    "circle": "from . import *",
}
TRY = "try: {}\nexcept ImportError: pass\n".format
HOOK = "def __getattr__(name):\n    {}\n    raise AttributeError(name)".format
UNDECIDED = [
    TRY("from absent_extra import *"),
    TRY("from .fast import *"),
    TRY("from .relay import *"),
    "if len(''): from .full import *",
    "from .guarded import *",
    "thing = 1\nif not len(''): del thing",
    "from .full import *\nif not len(''): del thing",
    "thing = 1\ntry: import absent_extra\nexcept ImportError: del thing",
    "for _ in [1]:\n    if len(''): thing = 1",
    HOOK("if name == 'thing' and len(''): return 1"),
    "from importlib.util import find_spec\n" + HOOK("if find_spec('absent_extra'): return 1"),
]
ABSENT = [
    TRY("from .other import *"),
    TRY("from .plain import *"),
    TRY("from math import *"),
    "from .circle import *",
    "TYPE_CHECKING = False\nif TYPE_CHECKING: from absent_extra import *",
    "import sys\nif sys.version_info < (3,): from absent_extra import *",
    "import sys\nthing = 1\nif sys.version_info > (3,): del thing",
    "if not len(''):\n    thing = 1\n    del thing",
    "if not len(''): thing = 1\ndel thing",
    HOOK("if name == 'thing': raise AttributeError('it is gone')"),
]


@pytest.fixture
def status_of(tmp_path, monkeypatch):
    def status_of(source, name="thing"):
        (tmp_path / "varying").mkdir()
        for module, text in {**SUBMODULES, "__init__": source}.items():
            (tmp_path / "varying" / f"{module}.py").write_text(text)
        monkeypatch.syspath_prepend(tmp_path)
        with pytest.raises(NotThere) as absence:
            resolve(f"varying.{name}")
        return absence.value.reply["status"]

    yield status_of
    for module in [name for name in sys.modules if name.partition(".")[0] == "varying"]:
        del sys.modules[module]


@pytest.mark.parametrize("source", UNDECIDED)
def test_a_name_that_another_machine_may_have_is_undecided(status_of, source):
    assert status_of(source) == "undecided"


@pytest.mark.parametrize("source", ABSENT)
def test_a_name_that_no_machine_has_is_absent(status_of, source):
    assert status_of(source) == "absent"


def test_a_method_that_an_extra_adds_to_a_class_is_undecided(status_of):
    source = "class Table: ...\n" + TRY("import absent_extra; Table.plot = absent_extra.plot")
    assert status_of(source, "Table.plot") == "undecided"

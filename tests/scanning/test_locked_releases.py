"""What uv and the releases' metadata say about a lock, on an index of real wheels."""

import sys

import pytest
from msgspec.structs import replace

from ledger.ecosystems.python import resolving
from ledger.ecosystems.python.uv import Uv
from ledger.engine.run_context import RunContext
from ledger.engine.setup_context import SetupContext
from ledger.model.errors import LedgerError, NoWheel
from ledger.model.progress import NoProgress
from ledger.scanning.context import ScanContext
from ledger.scanning.locks.needs import conflicts, locked_keys, needs_of, pins_of, pythons_of
from ledger.scanning.locks.upgrading import upgraded
from ledger.scanning.project.declared import Declared, Lock, Locked, Project

HERE = "{}.{}".format(*sys.version_info)
NEVER_BUILT = {"setup.py": "raise SystemExit('built')"}


@pytest.fixture(scope="module")
def published(story_index):
    publish = story_index.publish
    for version in ("1.0", "2.0", "3.0"):
        publish("base", version, yanked=version == "3.0")
        publish("speed", version)
    publish("legacy", "1.0")
    publish("core", "1.0")
    publish("model", "1.0", requires=["base", "legacy", "speed<2; extra == 'fast'"])
    publish("model", "2.0", requires=["base", "core"])
    publish("model", "3.0", requires=["base>=2", "core"])
    publish("model", "4.0", python=">=3.99")
    publish("web", "0.1", requires=["model"])
    publish("web", "1.0", requires=["model>=0.5,!=0.7,<2", "speed; python_version < '3'"])
    publish("web", "2.0", requires=["model>=2,<3"])
    publish("source", "1.0", None, source=NEVER_BUILT)
    publish("native", "1.0", tag="cp27-none-any", source=NEVER_BUILT)
    publish("native", "2.0")
    publish("wrapper", "1.0", requires=["native"])
    publish("wrapper", "2.0", requires=["native>=2"])
    publish("script", "1.0", requires=["source"])
    publish("garbled", "1.0", requires=["base (>=1.*.?)"])
    publish("garbled", "2.0")
    publish("reader", "1.0", requires=["garbled"])
    return story_index


@pytest.fixture
def context(published, story_workspace, tmp_path, monkeypatch):
    for name in ("UV_DEFAULT_INDEX", "PIP_CONFIG_FILE", "UV_NO_CONFIG"):
        monkeypatch.setenv(name, story_workspace.env[name])
    return ScanContext(RunContext(tmp_path), str, NoProgress(), {}, f"=={HERE}.*")


def lock_of(pins):
    pairs = (pin.split("==") for pin in pins.split())
    return Lock("the.lock", {name: Locked(version, "the.lock", 1) for name, version in pairs})


def project_of(root, pins, **bounds):
    lines = [Declared(name, bound, "pyproject.toml", 1) for name, bound in bounds.items()]
    return Project(root, lines, lock=lock_of(pins) if pins else None)


OLD = "web==1.0 model==1.0 base==1.0 legacy==1.0 speed==1.0 source==1.0 native==1.0"


@pytest.mark.parametrize(
    ("package", "pins", "installed"),
    [
        ("web", OLD, "base==1.0 legacy==1.0 model==1.0 web==1.0"),
        ("model[fast]", OLD, "base==1.0 legacy==1.0 model==1.0 speed==1.0"),
        ("base", OLD, "base==1.0"),
        # Yanked.
        ("base", "base==3.0", "base==3.0"),
        ("model", "model==2.0 base==3.0 core==1.0", "base==3.0 core==1.0 model==2.0"),
        # Only the pin that cannot hold gives way.
        ("web", f"{OLD} model==2.0", "base==1.0 legacy==1.0 model==1.0 web==1.0"),
    ],
)
def test_a_package_is_installed_with_its_locked_dependencies(context, package, pins, installed):
    keys = locked_keys(package, lock_of(pins), context)
    assert sorted(SetupContext.of(keys, context.run).environment().pins) == installed.split()


@pytest.mark.parametrize(
    ("package", "lacking"), [("wrapper", "native"), ("script", "source"), ("source", "source")]
)
def test_no_other_release_stands_in_for_one_without_a_wheel(context, package, lacking):
    with pytest.raises(NoWheel, match=f"{lacking} .* no wheel for Python {HERE}; install"):
        locked_keys(package, lock_of(f"{OLD} wrapper==1.0 script==1.0"), context)


def test_no_other_release_stands_in_for_one_whose_metadata_uv_refuses(context):
    with pytest.raises(LedgerError, match=r"garbled==1\.0 has invalid metadata"):
        locked_keys("reader", lock_of("reader==1.0 garbled==1.0"), context)


def test_another_allowed_python_is_used_for_its_wheel(context, published):
    context = replace(context, requires_python=">=3.8")
    _, *others = pythons_of(context)
    if not others:
        pytest.skip("only one Python is installed")
    major, minor, _ = others[0].numbers
    published.publish("picky", "1.0", tag=f"cp{major}{minor}-none-any")
    published.publish("picky", "2.0")
    published.publish("user", "1.0", requires=["picky"])
    keys = locked_keys("user", lock_of("user==1.0 picky==1.0"), context)
    assert keys == {"package": "user==1.0", "with": ["picky==1.0"], "python": f"{major}.{minor}"}


def test_what_is_fully_pinned_is_not_resolved_again_on_another_day(context, monkeypatch, tmp_path):
    def install(context):
        keys = locked_keys("web", lock_of(OLD), context)
        return SetupContext.of(keys, context.run).environment().pins

    first = install(context)
    monkeypatch.setattr(resolving, "today", lambda: "2999-01-01")
    monkeypatch.delattr(Uv, "resolve")
    assert install(replace(context, run=RunContext(tmp_path))) == first


@pytest.mark.parametrize(
    ("package", "needs"),
    [("web", "base legacy model"), ("model[fast]", "base legacy speed"), ("script", "source")],
)
def test_needs_are_read_from_metadata_if_the_lock_does_not_say(context, package, needs):
    assert needs_of(package, lock_of(f"{OLD} script==1.0"), context) == set(needs.split())


def test_needs_that_the_lock_states_cost_no_look_up(context):
    needs = {"a": ("b",), "b": ("a", "c"), "c": (), "d": ()}
    lock = Lock("the.lock", {name: Locked("1", "the.lock", 1, needs[name]) for name in needs})
    assert needs_of("a", lock, context) == {"b", "c"}


def test_a_package_whose_needs_are_unknown_may_need_any(context):
    assert needs_of("absent", lock_of("absent==1.0 base==1.0"), context) == {"base"}


@pytest.mark.parametrize(
    ("name", "pins", "expected"),
    [
        ("model", OLD, []),
        ("model", f"{OLD} model==3.0", ["web 1.0 needs model<2", "model 3.0 needs base>=2"]),
        # Nobody asked for the extra that bounds it.
        ("speed", f"{OLD} speed==2.0", []),
    ],
)
def test_conflicts_are_found_in_both_directions(context, name, pins, expected):
    assert conflicts(name, lock_of(pins), context) == expected


def test_conflicts_that_cannot_be_looked_up_do_not_stop_the_run(context):
    with pytest.raises(LedgerError, match="no package named absent"):
        conflicts("base", lock_of("base==1.0 absent==1.0"), context)
    assert locked_keys("speed", lock_of("speed==3.0"), context) == {"package": "speed==3.0"}


@pytest.mark.parametrize(
    ("upgrade", "bounds", "came", "went"),
    [
        ("speed", {"speed": "<2"}, "speed==3.0", "speed"),
        ("base", {"web": ""}, "base==2.0", "base"),
        ("model<3", {"web": ""}, "core==1.0 model==2.0 web==2.0", "legacy model web"),
        ("model<3", {"web": "<2"}, "core==1.0 model==2.0", "model"),
        # No release of web can follow, and none goes back to 0.1 for its lack of a bound.
        ("model", {"web": ""}, "base==2.0 core==1.0 model==3.0", "base model"),
        ("model", {"web": "", "base": "<2"}, "core==1.0 model==3.0", "model"),
        ("wrapper", {"wrapper": ""}, "native==2.0 wrapper==2.0", "native wrapper"),
    ],
)
def test_an_upgrade_moves_what_it_must(context, tmp_path, upgrade, bounds, came, went):
    project = project_of(tmp_path, f"{OLD} wrapper==1.0 script==1.0 garbled==1.0", **bounds)
    before, after = (set(pins_of(lock)) for lock in upgraded(project, [upgrade], context))
    assert sorted(after - before) == came.split()
    assert sorted(before - after) == [f"{name}==1.0" for name in went.split()]


def test_without_a_lock_an_upgrade_starts_from_what_resolves_today(context, tmp_path):
    project = project_of(tmp_path, "", speed="<3", script="", source="", base="")
    before, after = upgraded(project, ["speed"], context)
    assert pins_of(before) == ["base==2.0", "script==1.0", "speed==2.0"]
    assert pins_of(after) == ["base==2.0", "script==1.0", "speed==3.0"]


@pytest.mark.parametrize(
    ("upgrade", "message"),
    [
        ("modle", "the.lock .* modle .* Check the name"),
        ("model==9", "no such release. Name another; the newest are 2.0, 3.0, 4.0"),
        ("model==4.0", "model 4.0 needs Python >=3.99; install one"),
        ("model=2", "write a name, or such as"),
        ("source", "source .* no wheel"),
    ],
)
def test_an_upgrade_that_cannot_be_made_gets_a_remedy(context, tmp_path, upgrade, message):
    with pytest.raises(LedgerError, match=message):
        upgraded(project_of(tmp_path, OLD, web=""), [upgrade], context)

import shutil

import pytest

INSTALLED = "environments/*/lib/*/site-packages/demo"


@pytest.fixture
def cache(workspace, index, tmp_path):
    """A cache that has served claims on a name, a console script and a README."""
    workspace.env["LEDGER_CACHE_DIR"] = str(tmp_path / "cache")
    files = {
        "demo/__init__.py": "X = 1\ndef main(): print('hello')",
        "INFO/entry_points.txt": "[console_scripts]\ndemo = demo:main",
    }
    index.publish("demo", "1.0", files, readme="Read me.")
    claims = {
        "name": {"attribute": "demo.X", "equals": 1},
        "script": {"command": "demo", "contains": "hello"},
        "readme": {"readme": "package", "contains": "me"},
    }
    workspace.claims(claims, package="demo==1.0")
    assert outcomes(workspace) == {"PASS"}
    return tmp_path / "cache"


def outcomes(workspace, *arguments):
    return {result["outcome"] for result in workspace.verify(*arguments).values()}


def rewrite(cache, pattern, change):
    """In place, so that every hard link to the file changes with it."""
    files = list(cache.glob(pattern))
    assert files, pattern
    for file in files:
        file.write_bytes(change(file.read_bytes()))


def test_damaged_files_are_mended_and_refute_nothing(workspace, cache):
    for pattern, change in [
        (f"{INSTALLED}/__init__.py", lambda data: data.replace(b"1", b"2")),
        (f"{INSTALLED}/__init__.py", lambda _: b""),
        (f"{INSTALLED}/__pycache__/*.pyc", lambda data: data[:30]),
        ("environments/*/bin/demo", lambda _: b""),
        ("downloads/[0-9a-f]*", lambda _: b""),
    ]:
        rewrite(cache, pattern, change)
        assert outcomes(workspace) == {"PASS"}, pattern
    assert len(workspace.log()) == 3


def test_damage_that_cannot_be_mended_offline_is_a_skip(workspace, cache):
    for pattern in (INSTALLED, "uv/archive-*/*/demo"):
        rewrite(cache, f"{pattern}/__init__.py", lambda _: b"")
    assert workspace.verify("--offline")["name"]["outcome"] == "SKIPPED"


def test_a_cache_copied_elsewhere_works_without_installing(workspace, cache, sandbox):
    moved = cache.with_name("another place")
    shutil.rmtree(cache / "uv")
    shutil.copytree(cache, moved, symlinks=True, copy_function=shutil.copy)
    shutil.rmtree(cache)
    workspace.env["LEDGER_CACHE_DIR"] = str(moved)
    assert outcomes(workspace, "--offline") == {"PASS"}

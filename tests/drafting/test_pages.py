"""Which files of an sdist or a folder are its pages, and which of their code is read."""

import pytest

from ledger.drafting.pages import Page, read_pages
from ledger.drafting.programs import programs_of
from ledger.model.errors import Broken
from ledger.model.reports.draft import Origin
from ledger.readers.documents.code_blocks import code_blocks
from support.packages import sdist

READ = ["README.md", "doc/build/a.rst", "docs/guide/use.mdx", "docs/newsletter.md"]
LEFT_OUT = ["docs/CHANGELOG.md", "docs/migrating.md", "docs/v1/use.md", "docs/design/next.md"]
NOT_PAGES = ["PLAN.md", "other/README.md", "docs/_build/a.md", "docs/conf.py"]


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("LEDGER_CACHE_DIR", str(tmp_path / "cache"))


def test_an_archive_and_a_folder_give_the_same_pages(tmp_path):
    files = dict.fromkeys([*NOT_PAGES, *LEFT_OUT, *reversed(READ)], "\ufeffOne\r\ntwo")
    files["docs/huge.md"] = "x" * 3_000_000
    (tmp_path / "demo.tar.gz").write_bytes(sdist("demo", "1", files))
    for path, text in files.items():
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / path).write_bytes(text.encode())
    for found in map(read_pages, (tmp_path, tmp_path / "demo.tar.gz")):
        assert [(page.path, page.text) for page in found.pages] == [(p, "One\ntwo") for p in READ]
        assert len(found.passed_over) == len(LEFT_OUT) + 1


def test_a_damaged_archive_is_an_error_of_ours(tmp_path):
    (tmp_path / "cut").write_bytes(sdist("demo", "1", {"README.md": str([*range(9999)])})[:900])
    with pytest.raises(Broken, match="cannot be read"):
        read_pages(tmp_path / "cut")


def py(code):
    return f"\n```python\n{code}\n```\n"


def programs(text, passed_over=None):
    page = Page("README.md", Origin.README, text, code_blocks(text, is_rst=False))
    return list(programs_of(page, ["a"], [] if passed_over is None else passed_over))


LAST_PROGRAM = {
    "a session": (py(">>> if a:\n...     b\n... \nout\n>>> c"), "if a:\n    b\n\n\nc"),
    "IPython": (py("In [1]: %time a\nOut[1]: 2\nIn [2]: await b"), "\n\nawait b"),
    "only what it needs": (
        py("import a, b\nc = a.C()\nd = 1") + py("c.f"),
        "import a, b\nc = a.C()\nc.f",
    ),
    "the latest binding": (py("c = A()") + py("c = B()") + py("c.f"), "c = B()\nc.f"),
    "one of several, from afar": (py("c = A()\nc = B()") + py("1") + "# Next" + py("c.f"), "c.f"),
    "bound again in pseudo-code": (py("c = A()") + py("c = <yours>") + py("c.f"), "c.f"),
    "bound again in a function": (py("c = A()") + py("def f(): c = B()") + py("c.f"), "c.f"),
    "the old half": (
        py("# Before\nimport a\n\na.f\n# After\nimport b"),
        "# Before\n\n\n\n# After\nimport b",
    ),
    "a marked line": (py("a.f()  # wrong\na.g()"), "\na.g()"),
    "a mark below": (py("a.g()\na.f()\n# This does not work"), "a.g()\n\n# This does not work"),
    "a marked import": (py("import a  # deprecated") + py("a.f"), "a.f"),
}


@pytest.mark.parametrize(("text", "expected"), LAST_PROGRAM.values(), ids=LAST_PROGRAM)
def test_what_is_read_of_a_block(text, expected):
    assert programs(text)[-1].text == expected


@pytest.mark.parametrize(
    "text",
    [
        "# Migrating\n## Imports" + py("a.f()"),
        "# Demo\n## With 1.x" + py("a.f()"),
        "Don't do this:" + py("a.f()"),
        "**Before:**" + py("a.f()"),
        py(">>> a.f()\nTraceback (most recent call last):\nAttributeError: f"),
        py("a.f()") + "gives\n```\nTypeError: f()\n```",
        py("a.f(b=1, ...)"),
        py("(" * 5000),
    ],
)
def test_a_block_that_shows_no_way_to_use_the_release_is_counted(text):
    passed_over = []
    assert (programs(text, passed_over), len(passed_over)) == ([], 1)


@pytest.mark.parametrize(
    ("between", "is_loose"),
    [
        ("", False),
        ("# Next", False),
        (py("1"), False),
        (py("1") + "# Next", True),
        (py("import b"), True),
    ],
)
def test_a_variable_is_loose_once_the_page_has_moved_on(between, is_loose):
    assert programs(py("c = A()") + between + py("c.f"))[-1].is_loose == is_loose


def test_a_long_chain_of_steps_is_not_repeated_for_each_block():
    found = programs(py("a = A()") + py("a = a.next()") * 300)
    assert max(program.borrowed for program in found) <= 30

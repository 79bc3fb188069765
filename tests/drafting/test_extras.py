"""Which extras an install command asks of a release."""

import pytest

from ledger.drafting.extras import extras_in, is_placeholder
from ledger.drafting.pages import Page
from ledger.model.reports.draft import Origin


def extras(text, origin=Origin.README):
    return [extra for _, _, extra in extras_in(Page("a.md", origin, text, []), "my-demo", "1.2")]


@pytest.mark.parametrize(
    "text",
    [
        "pip install my-demo[cli]",
        "$ python -m pip install -U 'My_Demo[cli]'  # or my-demo[other]",
        'Run `uv add "my.demo[cli]>=1.0,<2"`, and not my-demo[other].',
        r"poetry add other[x] my-demo\[cli\]",
        "uv pip install my-demo'[cli]'==1.* && echo my-demo[other]",
        "Run pip3 install my-demo[cli].",
        'pip install -e ".[cli]"',
        "pip install \\\n  other[x] \\\n  my-demo[cli] \\\n  more",
        "pip install my-demo[cli] \\\n  other[x]",
        "git clone URL\ncd my_demo\npip install .[cli]",
    ],
)
def test_each_spelling_is_read(text):
    assert extras(text) == ["cli"]


def test_several_extras_are_read():
    assert extras("pip install my-demo[cli, http2]") == ["cli", "http2"]


@pytest.mark.parametrize(
    "text",
    [
        "pip install my-demo-plugin[cli]",
        "pip install my-demo[cli]==0.9",
        "pip install 'my-demo[cli] @ git+URL'",
        "pip install my-demo[<name>]",
        "pip install my-demo[...]",
        "pip install --pre \\\n  my-demo[cli]",
        "pip install other && \\\n  echo my-demo[cli]",
        "pip install my-demo[$EXTRA]",
        "pip install my-demo[cli|http2]",
        "Before:\n\n```sh\npip install my-demo[cli]",
        "You no longer need `pip install my-demo[cli]`.",
        "cd examples/app\npip install .[cli]",
        "git clone URL\npip install .[cli]",
    ],
)
def test_what_may_mean_something_else_is_not(text):
    assert extras(text) == []


def test_a_dot_in_the_docs_may_be_the_readers_own_project():
    assert extras("pip install .[cli]", Origin.DOCS) == []


def test_a_placeholder_is_told_from_a_name():
    for extra in ("extra1", "extras", "EXTRA", "extra_name", "feature-a", "your-db", "x"):
        assert is_placeholder(extra), extra
    for extra in ("all", "s3", "http2", "ollama", "dev", "mysql"):
        assert not is_placeholder(extra), extra

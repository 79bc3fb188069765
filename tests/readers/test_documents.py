import pytest
from hypothesis import given
from hypothesis import strategies as st

from ledger.model.probe_options import Narrowing
from ledger.readers.documents.document import Document, NotFound

MARKDOWN = """\
# Tool

See [the docs](https://example.org/99) and **bold** wo*rd*s. <!-- hidden 77% -->

## 🚀 Speed

- Parsing is
  fast: 5x
  - nested: 9x

### Detail

```
code 12 ms
```

## Size

<div>Small: <b>3 MB</b></div>
"""
RST = """\
Tool
====

See `the docs <https://example.org/99>`_.

.. hidden 77%

.. include:: {secret}

.. raw:: html
   :file: {secret}

.. csv-table::
   :file: {secret}

Speed
-----

.. tab:: Only Sphinx knows this

   But it says 5x.
"""


def test_markdown_is_read_as_rendered():
    text = Document(MARKDOWN, "markdown").text
    assert "the docs and bold words" in text and "code 12 ms" in text
    assert "99" not in text and "77" not in text


def test_under_takes_subsections_and_near_the_innermost_place():
    document = Document(MARKDOWN, "markdown")
    [speed] = document.places(Narrowing.of({"under": "speed"}))
    assert "12 ms" in speed and "3 MB" not in speed
    assert document.places(Narrowing.of({"near": "nested"})) == ["nested: 9x"]
    assert document.places(Narrowing.of({"near": "Small"})) == ["Small: 3 MB"]
    for absent in ({"under": "Spee"}, {"under": "Size", "near": "nested"}):
        with pytest.raises(NotFound):
            document.places(Narrowing.of(absent))


def test_restructured_text_reads_no_file_and_loses_no_words(tmp_path):
    (tmp_path / "secret").write_text("private words")
    document = Document(RST.format(secret=tmp_path / "secret"), "rst")
    assert "5x" in document.places(Narrowing.of({"under": "Speed"}))[0]
    assert not any(words in document.text for words in ("private words", "99", "77"))


TABLES = """
| Name | Speed |
|---|---|
| **a** | 5 ms |

<table>
<tr><th rowspan="2">Name</th><th colspan="2">Size</th></tr>
<tr><th>Disk</th><th>Memory</th></tr>
<tr><td rowspan="2">a</td><td>1 MB</td><td>2 MB</td></tr>
<tr><td>3 MB</td><td>4 MB<sup>5</sup></td></tr>
</table>
"""


def test_rows_and_columns_in_markdown_and_html_tables():
    document = Document(TABLES, "markdown")
    assert document.places(Narrowing.of({"row": "A", "column": "speed"})) == ["5 ms"]
    assert document.places(Narrowing.of({"row": "a", "column": "Memory"})) == ["2 MB", "4 MB 5"]
    assert document.places(Narrowing.of({"near": "3 MB", "column": "Size"})) == ["3 MB", "4 MB 5"]
    for absent in ({"row": "5"}, {"row": "5 ms", "column": "Disk"}):
        with pytest.raises(NotFound):
            document.places(Narrowing.of(absent))


@given(
    st.text("ab \n#*`|-=<>/[]():.+1", max_size=80), st.sampled_from(["markdown", "rst", "plain"])
)
def test_words_before_any_markup_survive(noise, markup):
    assert "Opening words" in Document(f"Opening words\n\nMore.\n\n{noise}", markup).text


def test_every_kind_of_location_is_read(workspace, index):
    index.publish("demo", "1.0", readme="Described.", source={"docs/a.md": "In the *sdist*."})
    workspace.write("notes.md", "Saved on Windows.\r\n".encode("utf-16"))
    workspace.write("empty.md", "")
    workspace.expect(
        {
            "package": ({"readme": "package", "contains": "Described"}, "PASS"),
            "sdist": ({"readme": "sdist:docs/a.md", "contains": "the sdist"}, "PASS"),
            "workspace": ({"readme": "notes.md", "contains": "on Windows"}, "PASS"),
            "no-member": ({"readme": "sdist:gone.md", "lacks": "x"}, "ERROR"),
            "no-file": ({"readme": "gone.md", "lacks": "x"}, "ERROR"),
            "empty": ({"readme": "empty.md", "lacks": "x"}, "INCONCLUSIVE"),
            "no-heading": ({"readme": "package", "under": "Gone", "lacks": "x"}, "INCONCLUSIVE"),
        },
        package="demo",
    )


def test_a_headers_unit_applies_to_bare_numbers_and_sphinx_roles_read_as_text():
    table = Document("| Name | Latency (ms) |\n|-|-|\n| a | 12 |", "markdown")
    assert table.places(Narrowing.of({"column": "Latency (ms)", "figure": "12 ms"})) == ["12 ms"]
    roles = Document("See :func:`a.b` and :ref:`the guide <target>`.", "rst")
    assert roles.places(Narrowing.of({})) == ["See a.b and the guide."]


@pytest.mark.parametrize(
    "title",
    ["23.2 - 2023-10-01", "[23.2] - 2023-10-01", "v23.2 (2023-10-01)", "Version 23.2", "23.2: Oak"],
)
def test_under_finds_a_heading_without_its_date(title):
    others = ["23.2.1 - 2023-11-01", "23.20", "23.2rc1", "23.2-beta", "Upgrading from 23.2"]
    text = "".join(f"## {other}\n\nOther\n\n" for other in others) + f"## {title}\n\nThis"
    assert Document(text, "markdown").places(Narrowing.of({"under": "23.2"})) == [f"{title}\nThis"]


def test_under_prefers_a_whole_heading_and_never_picks_among_parts():
    text = "# Speed (CPU)\n\n1x\n\n# Speed (GPU)\n\n9x\n\n"
    assert Document(text + "# Speed\n\n5x", "markdown").places(
        Narrowing.of({"under": "Speed"})
    ) == ["Speed\n5x"]
    with pytest.raises(NotFound, match=r'"Speed \(CPU\)" or "Speed \(GPU\)"'):
        Document(text, "markdown").places(Narrowing.of({"under": "Speed"}))


def test_a_missed_heading_suggests_near_ones():
    with pytest.raises(NotFound, match=r'Did you mean "23\.2 - 2023-10-01"'):
        Document("# 23.2 - 2023-10-01", "markdown").places(Narrowing.of({"under": "23.3"}))


def test_near_with_column_takes_the_cells_of_those_rows_only():
    rows = "".join(f"| {'odd' if n % 2 else 'even'} | {n} |\n" for n in range(6))
    document = Document(f"| Kind | N |\n|---|---|\n{rows}", "markdown")
    assert document.places(Narrowing.of({"near": "odd", "column": "N"})) == ["1", "3", "5"]

"""Finding a page's code blocks, and the lines on which they stand."""

import random

import pytest

from ledger.readers.documents.code_blocks import code_blocks

MARKDOWN = {
    "a fence": ("Do:\n\n```python\nx\n```", [("python", 4, "x")]),
    "a title": ('~~~py title="a.py"\n\nx\n~~~', [("py", 3, "x")]),
    "a tab": ('=== "Sync"\n\n    ```python\n    x\n      y\n    ```', [("python", 4, "x\n  y")]),
    "a list item": ("1. ```python\n   x\n   ```", [("python", 2, "x")]),
    "a component": ("<Tab>\n  ```python A\n  x\n  ```\n</Tab>", [("python", 3, "x")]),
    "MyST": ("````{note}\n```{code-block} python\n:linenos:\nx\n```\n````", [("python", 4, "x")]),
    "a fence in a fence": ("````md\n```py\nx\n```\n````", [("md", 2, "```py\nx\n```")]),
    "a comment": ("<!--\n```python\nx\n```\n-->", []),
    "a bare session": ("So:\n\n    >>> x\n    1\n\nThen.", [("pycon", 3, ">>> x\n1")]),
    "an indented block": ("So:\n\n    import x\n\n    x\nThen.", [("", 3, "import x\n\nx")]),
    "no end": ("```python\nx", [("python", 2, "x")]),
}
RST = {
    "options": (".. code-block:: python\n   :linenos:\n\n   x\n\nThen.", [("python", 4, "x")]),
    "testcode": (".. testcode:: group\n\n   x", [("python", 3, "x")]),
    "ipython": (".. ipython:: python\n\n   x", [("python", 3, "x")]),
    "a literal block": ("Do::\n\n  x\n\n  y\nThen.", [("", 3, "x\n\ny")]),
    "a list item": ("- Do::\n\n    x\n\n  Then.", [("", 3, "x")]),
    "a note": (".. note::\n\n   .. code:: py\n\n      x\n\n   Then.", [("py", 5, "x")]),
    "a comment": ("..\n   Do::\n\n      x", []),
}


def found(text, is_rst):
    return [(block.language, block.line, block.text) for block in code_blocks(text, is_rst)]


@pytest.mark.parametrize(("text", "expected"), MARKDOWN.values(), ids=MARKDOWN)
def test_markdown(text, expected):
    assert found(text, is_rst=False) == expected


@pytest.mark.parametrize(("text", "expected"), RST.values(), ids=RST)
def test_restructured_text(text, expected):
    assert found(text, is_rst=True) == expected


def test_a_block_knows_its_sections_and_the_words_above_it():
    text = "# A\n## B\n### C\n## D\nFirst.\n\nLike\nthis:\n\n```py\n# E\n```"
    (block,) = code_blocks(text, is_rst=False)
    assert (block.headings, block.lead) == (("A", "D"), "Like this: py")


def test_every_line_of_a_block_is_where_it_is_said_to_be():
    pieces = [text for text, _ in (*MARKDOWN.values(), *RST.values())]
    lines, chance = "\n".join(pieces).split("\n"), random.Random(1)
    for _ in range(500):
        page = chance.choices(lines, k=20)
        for block in code_blocks("\n".join(page), is_rst=chance.random() < 0.5):
            for number, line in enumerate(block.text.split("\n"), block.line):
                assert page[number - 1].strip() == line.strip()

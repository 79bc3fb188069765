"""The Python of a Jupyter notebook, with each line of code where the notebook's file has it."""

import io
import json
import re
import textwrap
import tokenize
from contextlib import suppress
from functools import lru_cache
from importlib.util import decode_source
from pathlib import Path

import msgspec
from msgspec import Struct

_SOURCE_KEY = re.compile(r'"source"\s*:\s*(?=(?P<bracket>\[?\s*))')
# With any other cell magic, the cell is in another language.
_FOREIGN_CELL = re.compile(r"\s*%%(?!(time|timeit|capture|prun|debug)\b)")
_MAGIC = re.compile(
    r"(?P<indent>\s*)(?:(?P<target>[\w., ]+=)\s*[%!]|[%!?]|(pip|conda) \w|[\w.*]+\?+\s*$)"
)


class _Cell(Struct):
    cell_type: str
    source: str | list[str] = ""


class _Kernel(Struct):
    language: str = "python"


class _Metadata(Struct):
    kernelspec: _Kernel | None = None


class _Notebook(Struct):
    cells: list[_Cell]
    metadata: _Metadata | None = None


class _Line(Struct, frozen=True):
    code: str = ""
    # Such as "cell 3, line 2". Cells of every type count, from 1.
    place: str = ""


def notebook_code(text: str) -> str:
    """Magics and shell lines are passed over. Raises ValueError for what is no notebook."""
    return "\n".join(line.code for line in _lines(text))


def place_in_notebook(file: str, line: int) -> str:
    """Where Jupyter shows that line of the file. Empty if it is no notebook, or is gone."""
    if file.endswith(".ipynb"):
        with suppress(OSError, ValueError, IndexError):
            return _lines(decode_source(Path(file).read_bytes()))[line - 1].place
    return ""


@lru_cache(maxsize=8)
def _lines(text: str) -> list[_Line]:
    try:
        notebook = msgspec.convert(json.loads(text), _Notebook)
    except (ValueError, msgspec.ValidationError) as error:
        raise ValueError(f"it is not a notebook of format 4: {error}") from error
    kernel = notebook.metadata.kernelspec if notebook.metadata else None
    if kernel and not kernel.language.lower().startswith("python"):
        return []
    lines: list[_Line] = []
    keys, decoder = _SOURCE_KEY.finditer(text), json.JSONDecoder()
    for number, cell in enumerate(notebook.cells, 1):
        source = "".join(cell.source)
        if cell.cell_type != "code" or not source or _FOREIGN_CELL.match(source):
            continue
        # Outputs and other cells have such keys too.
        key = next((k for k in keys if decoder.raw_decode(text, k.end())[0] == cell.source), None)
        if key:
            lines += [_Line()] * (text.count("\n", 0, key.end("bracket")) - len(lines))
        for line, code in enumerate(_without_magics(source), 1):
            lines.append(_Line(code, f"cell {number}, line {line}"))
    return lines


def _without_magics(cell: str) -> list[str]:
    lines: list[str] = []
    is_continued = False
    for line in textwrap.dedent(cell.replace("\r\n", "\n")).split("\n"):
        if is_continued:
            lines.append("")
        elif (magic := _MAGIC.match(line)) and _is_between_statements(lines):
            lines.append(f"{magic['indent']}{magic['target'] or ''}...")
        else:
            lines.append(line)
            continue
        is_continued = line.endswith("\\")
    return lines


def _is_between_statements(lines: list[str]) -> bool:
    """Inside brackets or a string, `% count` is no magic."""
    try:
        list(tokenize.generate_tokens(io.StringIO("\n".join([*lines, ""])).readline))
    except (SyntaxError, tokenize.TokenError):
        return False
    return True

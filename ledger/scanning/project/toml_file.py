"""A TOML file's values with their lines, which tomllib does not keep."""

import re
import tomllib
from pathlib import Path
from typing import TypeVar

import msgspec

from ledger.scanning.project.declared import Place, Reading

T = TypeVar("T")
Keys = tuple[str, ...]

_TOKEN = re.compile(
    r'''#[^\n]*|"""(?:\\.|[^\\])*?"{3,5}|"(?:\\.|[^"\\])*"'''
    r"""|'''.*?'{3,5}|'[^']*'|[\w-]+|[][{}=\n]""",
    re.DOTALL,
)


class TomlFile:
    def __init__(self, file: Path, text: str, reading: Reading) -> None:
        """Raises TOMLDecodeError."""
        self.file = file
        self._reading = reading
        self._document = tomllib.loads(text)
        self._lines = _lines_of(text)

    def place(self, *keys: str) -> Place:
        """Of a key, or of a string under it; failing that, of what holds it."""
        while keys and keys not in self._lines:
            keys = keys[:-1]
        return Place(self.file, self._lines.get(keys, 1))

    def get(self, shape: type[T], *keys: str) -> T | None:
        """None if it is absent, or has another shape, which is then complained of."""
        value = self._document
        for depth, key in enumerate(keys):
            if not isinstance(value, dict):
                self._misshapen(keys[:depth], "Expected a table")
                return None
            if key not in value:
                return None
            value = value[key]
        try:
            return msgspec.convert(value, shape)
        except msgspec.ValidationError as error:
            self._misshapen(keys, str(error))
            return None

    def names(self, *keys: str) -> list[str]:
        return list(self.get(dict[str, object], *keys) or ())

    def _misshapen(self, keys: Keys, reason: str) -> None:
        message = f"{'.'.join(keys)} has the wrong shape. {reason}"
        self._reading.complain(self.place(*keys), message)


def read_toml(file: Path, reading: Reading) -> TomlFile | None:
    """None if it is not TOML, which is then complained of."""
    try:
        return TomlFile(file, reading.text_of(file) or "", reading)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        line = re.search(r"at line (\d+)", str(error))
        reading.complain(Place(file, int(line[1]) if line else 1), f"not valid TOML: {error}")
        return None


def _lines_of(text: str) -> dict[Keys, int]:
    """The first line of each key, and of each string in its value. The text is valid TOML."""
    lines: dict[Keys, int] = {}
    table: Keys = ()
    keys: Keys = ()
    line, depth, in_value, in_header = 1, 0, False, False
    for token in _TOKEN.findall(text):
        if token in ("[", "{"):
            depth += 1
            if not in_value:
                in_header, keys = True, ()
        elif token in ("]", "}"):
            depth -= 1
        elif token == "=":
            in_value = True
        elif token == "\n":
            if depth == 0:
                table = keys if in_header else table
                keys, in_value, in_header = table, False, False
        elif not token.startswith("#"):
            word = tomllib.loads(f"word = {token}")["word"] if token[0] in "\"'" else token
            lines.setdefault((*keys, word), line)
            if not in_value:
                keys = (*keys, word)
        line += token.count("\n")
    return lines

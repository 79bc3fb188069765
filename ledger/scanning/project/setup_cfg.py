"""setuptools' setup.cfg."""

import configparser
import re
from pathlib import Path

from ledger.scanning.project.declared import Place, Reading
from ledger.scanning.project.requirements import read_requirements

_EXTRAS = "options.extras_require"


def read_setup_cfg(file: Path, reading: Reading) -> None:
    text = reading.text_of(file) or ""
    parser = configparser.ConfigParser(inline_comment_prefixes=["#"], interpolation=None)
    try:
        parser.read_string(text)
    except configparser.Error as error:
        line = getattr(error, "lineno", None) or getattr(error, "errors", [[1]])[0][0]
        remedy = "write each section and key once, as key = value, and indent a list's lines"
        reading.complain(Place(file, line), f"this is not valid INI; {remedy}")
        return
    reading.name = reading.name or parser.get("metadata", "name", fallback="")
    python = parser.get("options", "python_requires", fallback="")
    reading.requires_python = reading.requires_python or python
    for key in ("url", "project_urls"):
        addresses = parser.get("metadata", key, fallback="")
        reading.repositories += re.findall(r"https?://\S+", addresses)

    lists = [("options", key, "") for key in ("install_requires", "install-requires")]
    if parser.has_section(_EXTRAS):
        lists += [(_EXTRAS, key, key) for key in parser[_EXTRAS]]
    lines = text.split("\n")
    for section, key, extra in lists:
        if not parser.has_option(section, key):
            continue
        reading.has_main_list |= not extra
        value = parser[section][key]
        index = _find(lines, rf"\[{re.escape(section)}\]", 0)
        index = _find(lines, rf"^\s*{re.escape(key)}\s*[=:]", index)
        if value.strip().startswith("file:"):
            for name in value.strip().removeprefix("file:").split(","):
                named_at = Place(file, index + 1)
                read_requirements(file.parent / name.strip(), reading, extra, named_at)
            continue
        for item in _items(value):
            index = _find(lines, rf"(^|[=:;])\s*{re.escape(item)}\s*($|[;#])", index)
            # `%(other)s` repeats another list, which is read where it stands.
            if not re.fullmatch(r"%\(.*\)s", item):
                reading.add(item, Place(file, index + 1), extra)


def _items(value: str) -> list[str]:
    """A list on one line is parted by semicolons, except one that starts a marker."""
    parts = value.split("\n") if "\n" in value else re.split(r""";(?![^;]*["'])""", value)
    return [part.strip() for part in parts if part.strip()]


def _find(lines: list[str], pattern: str, start: int) -> int:
    for index in range(start, len(lines)):
        if not lines[index].lstrip().startswith(("#", ";")) and re.search(
            pattern, lines[index], re.IGNORECASE
        ):
            return index
    return start

"""Pipenv's Pipfile."""

from pathlib import Path
from typing import Any, cast

from packaging.markers import default_environment

from ledger.scanning.project.declared import Reading
from ledger.scanning.project.toml_file import read_toml

_NOT_PACKAGES = ("source", "requires", "scripts", "pipenv")
_LOCATION_KEYS = {"git", "hg", "svn", "file", "path"}
_ENTRY = cast(type[Any], str | dict[str, str | bool | list[str]])


def read_pipfile(file: Path, reading: Reading) -> None:
    """A table other than [packages] counts as an extra."""
    if not (toml := read_toml(file, reading)):
        return
    reading.has_main_list = bool(toml.names("packages"))
    for table in (name for name in toml.names() if name not in _NOT_PACKAGES):
        extra = "" if table == "packages" else table.removesuffix("-packages")
        for name in toml.names(table):
            entry = toml.get(_ENTRY, table, name) or "*"
            keys = {"version": entry} if isinstance(entry, str) else entry
            if _LOCATION_KEYS & keys.keys():
                reading.pass_over(toml.place(table, name), name, name)
            else:
                reading.add(_requirement(name, keys), toml.place(table, name), extra)


def _requirement(name: str, keys: dict[str, Any]) -> str:
    extras = keys["extras"] if isinstance(keys.get("extras"), list) else []
    version = str(keys.get("version", "*")).removeprefix("*")
    conditions = [f"{key} {keys[key]}" for key in default_environment() if key in keys]
    marker = " and ".join(f"({each})" for each in (keys.get("markers"), *conditions) if each)
    operator = "==" if version[:1].isdigit() else ""
    return f"{name}[{','.join(extras)}]{operator}{version};{marker}".removesuffix(";")

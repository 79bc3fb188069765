"""Poetry's tables in pyproject.toml."""

from typing import Any, cast

from msgspec import Struct
from packaging.markers import Marker
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

from ledger.scanning.declared.poetry_constraints import alternatives, spanning
from ledger.scanning.declared.reading import Place, Reading
from ledger.scanning.declared.records import Declared
from ledger.scanning.declared.toml_file import Keys, TomlFile

_POETRY = ("tool", "poetry")
_GROUPS = (*_POETRY, "group")


class _Entry(Struct):
    version: str = "*"
    python: str = ""
    platform: str = ""
    markers: str = ""
    extras: tuple[str, ...] = ()
    optional: bool = False
    git: str = ""
    path: str = ""
    file: str = ""
    url: str = ""
    source: str = "pypi"


_ENTRIES = cast(type[Any], str | _Entry | list[str | _Entry])


def read_poetry(toml: TomlFile, reading: Reading) -> None:
    reading.name = reading.name or toml.get(str, *_POETRY, "name") or ""
    for key in ("repository", "homepage"):
        if address := toml.get(str, *_POETRY, key):
            reading.repositories.append(address)
    extras = toml.get(dict[str, list[str]], *_POETRY, "extras") or {}
    tables: list[tuple[Keys, str]] = [
        ((*_POETRY, "dependencies"), ""),
        ((*_POETRY, "dev-dependencies"), "dev"),
        *(((*_GROUPS, group, "dependencies"), group) for group in toml.names(*_GROUPS)),
    ]
    for keys, group in tables:
        for name in toml.names(*keys):
            place = toml.place(*keys, name)
            for entry in _entries(toml.get(_ENTRIES, *keys, name)):
                if entry.git or entry.path or entry.file or entry.url:
                    reading.pass_over(place, name, name)
                elif entry.source.lower() != "pypi":
                    reading.pass_over(place, name, name, index=entry.source)
                elif group:
                    _add(name, entry, place, [group], reading)
                # Beside [project]'s list, Poetry's main table only says where to get things.
                elif not reading.has_main_list:
                    _add(name, entry, place, _extras_with(name, entry, extras), reading)
    reading.has_main_list |= bool(toml.names(*_POETRY, "dependencies"))


def _entries(value: str | _Entry | list[str | _Entry] | None) -> list[_Entry]:
    listed = value if isinstance(value, list) else [value]
    return [_Entry(item) if isinstance(item, str) else item for item in listed if item is not None]


def _extras_with(name: str, entry: _Entry, extras: dict[str, list[str]]) -> list[str]:
    if not entry.optional:
        return [""]
    name = canonicalize_name(name)
    having = [extra for extra, names in extras.items() if name in map(canonicalize_name, names)]
    return having or ["optional"]


def _add(name: str, entry: _Entry, place: Place, extras: list[str], reading: Reading) -> None:
    try:
        sides = alternatives(entry.version)
        specifier, marker = spanning(sides), _marker(entry)
        name = canonicalize_name(name, validate=True)
    except ValueError:
        remedy = 'write such as rich = "^13.2" or ">=13.2,<15"'
        reading.complain(place, f"{name} has a bad name, constraint or marker; {remedy}")
        return
    if name == "python":
        reading.requires_python = reading.requires_python or specifier
        return
    reading.dependencies += [
        Declared(
            name=name,
            specifier=specifier,
            file=place.shown_file,
            line=place.line,
            written=entry.version,
            extras=entry.extras,
            marker=marker,
            extra=extra,
            alternatives=tuple(sides) if len(sides) > 1 else (),
        )
        for extra in extras
    ]


def _marker(entry: _Entry) -> str:
    pythons = [_python_marker(side) for side in alternatives(entry.python)]
    conditions = [
        entry.markers,
        " or ".join(pythons) if all(pythons) else "",
        f'sys_platform == "{entry.platform}"' if entry.platform else "",
    ]
    joined = " and ".join(f"({condition})" for condition in conditions if condition)
    return str(Marker(joined)) if joined else ""


def _python_marker(specifier: str) -> str:
    conditions = []
    for clause in sorted(SpecifierSet(specifier), key=str):
        is_full = clause.version.removesuffix(".*").count(".") > 1
        variable = "python_full_version" if is_full else "python_version"
        conditions.append(f'{variable} {clause.operator} "{clause.version}"')
    return " and ".join(conditions)

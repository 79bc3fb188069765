"""Poetry's tables in pyproject.toml."""

from typing import Any, cast

from msgspec import Struct
from packaging.markers import Marker
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

from ledger.scanning.declared.poetry_constraints import alternatives, spanning
from ledger.scanning.declared.reading import Place, Reading
from ledger.scanning.declared.records import Declared
from ledger.scanning.declared.toml_file import TomlFile

_POETRY = ("tool", "poetry")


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


_ENTRIES = cast(type[Any], str | _Entry | list[str | _Entry])


def read_poetry(toml: TomlFile, reading: Reading) -> None:
    reading.name = reading.name or toml.get(str, *_POETRY, "name") or ""
    for key in ("repository", "homepage"):
        if address := toml.get(str, *_POETRY, key):
            reading.repositories.append(address)
    extras = toml.get(dict[str, list[str]], *_POETRY, "extras") or {}
    # Beside [project]'s list, Poetry's table only says where to get things.
    is_main_list = not reading.has_main_list
    for name in toml.names(*_POETRY, "dependencies"):
        reading.has_main_list = True
        keys = (*_POETRY, "dependencies", name)
        place = toml.place(*keys)
        for entry in _entries(toml.get(_ENTRIES, *keys)):
            if entry.git or entry.path or entry.file or entry.url:
                reading.pass_over(place, name, name)
            elif is_main_list:
                try:
                    _add(name, entry, place, _extras_with(name, entry, extras), reading)
                except ValueError:
                    remedy = 'write such as "^1.2" or ">=1.2,<2"'
                    reading.complain(place, f"{name} has a bad constraint or marker; {remedy}")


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
    sides = alternatives(entry.version)
    if name.lower() == "python":
        reading.requires_python = reading.requires_python or spanning(sides)
        return
    reading.dependencies += [
        Declared(
            name=canonicalize_name(name, validate=True),
            specifier=spanning(sides),
            file=place.shown_file,
            line=place.line,
            written=entry.version,
            extras=entry.extras,
            marker=_marker(entry),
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

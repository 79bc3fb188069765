"""Poetry's tables in pyproject.toml. poetry-core is slow to import, so that waits for one."""

from typing import Any, cast

from msgspec import Struct
from packaging.markers import Marker
from packaging.utils import canonicalize_name

from ledger.scanning.project.declared import Declared, Place, Reading
from ledger.scanning.project.toml_file import Keys, TomlFile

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
                    continue
                if entry.source.lower() != "pypi":
                    reading.tie(place, name, entry.source)
                if group:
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
        specifier, alternatives = _specifiers(entry.version)
        marker = _marker(entry)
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
            alternatives=alternatives,
        )
        for extra in extras
    ]


def _specifiers(text: str) -> tuple[str, tuple[str, ...]]:
    """A PEP 440 specifier that spans the constraint, and one for each side if it has an "or"."""
    from poetry.core.constraints.version import VersionRange, parse_constraint

    constraint = parse_constraint(text)
    if constraint.is_empty():
        raise ValueError(text)
    sides = tuple(map(_as_pep_440, str(constraint).split(" || ")))
    if len(sides) == 1:
        return sides[0], ()
    first, *_, last = constraint.flatten()
    span = VersionRange(first.min, last.max, first.include_min, last.include_max)
    return _as_pep_440(str(span)), sides


def _as_pep_440(constraint: str) -> str:
    if constraint == "*":
        return ""
    if constraint[0].isdigit():
        return f"=={constraint}"
    return constraint


def _marker(entry: _Entry) -> str:
    from poetry.core.constraints import generic, version
    from poetry.core.packages.utils.utils import create_nested_marker

    conditions = [
        entry.markers,
        create_nested_marker("python_version", version.parse_constraint(entry.python or "*")),
        create_nested_marker("sys_platform", generic.parse_constraint(entry.platform or "*")),
    ]
    joined = " and ".join(f"({condition})" for condition in conditions if condition)
    return str(Marker(joined)) if joined else ""

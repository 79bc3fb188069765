"""pyproject.toml: the standard tables, and where setuptools, Hatch and uv point from them."""

from pathlib import Path

from msgspec import Struct
from packaging.utils import canonicalize_name

from ledger.model.errors import LedgerError
from ledger.model.reports.scan import At
from ledger.scanning.project.declared import Place, Reading
from ledger.scanning.project.poetry import read_poetry
from ledger.scanning.project.requirements import read_requirements
from ledger.scanning.project.toml_file import Keys, TomlFile, read_toml

_SETUPTOOLS = ("tool", "setuptools", "dynamic")
_HATCH = ("tool", "hatch", "metadata", "hooks", "requirements_txt")
_PDM = ("tool", "pdm", "resolution")
_LEDGER = ("tool", "ledger")
_AT: tuple[At, ...] = ("floor", "locked", "newest")
_SETTINGS = {
    "known": 'name a claim file, as in known = "claims/known.yaml"',
    "at": 'list some of floor, locked and newest, as in at = ["locked"]',
}
_EXTRAS = "optional-dependencies"
_GROUPS = "dependency-groups"


class _Files(Struct):
    file: str | list[str]


class _HatchFiles(Struct, rename="kebab"):
    filename: str = ""
    files: list[str] = []
    optional_dependencies: dict[str, list[str]] = {}


def read_pyproject(file: Path, reading: Reading) -> list[tuple[str, Place]]:
    """Returns the lists that it calls dynamic, for another file may yet give them."""
    if not (toml := read_toml(file, reading)):
        return []
    reading.name = toml.get(str, "project", "name") or ""
    reading.requires_python = toml.get(str, "project", "requires-python") or ""
    reading.repositories += (toml.get(dict[str, str], "project", "urls") or {}).values()
    _read_settings(toml, reading)
    overridden = [*toml.names(*_PDM, "overrides"), *(toml.get(list[str], *_PDM, "excludes") or ())]
    overridden += toml.get(list[str], "tool", "uv", "exclude-dependencies") or ()
    reading.overridden += map(canonicalize_name, overridden)

    reading.has_main_list = toml.get(list[object], "project", "dependencies") is not None
    _read_list(toml, reading, ("project", "dependencies"), "")
    for extra in toml.names("project", _EXTRAS):
        _read_list(toml, reading, ("project", _EXTRAS, extra), extra)
    for group in toml.names(_GROUPS):
        _read_list(toml, reading, (_GROUPS, group), group)
    _read_named_files(toml, reading)
    read_poetry(toml, reading)
    _pass_over_uv_sources(toml, reading)
    dynamic = toml.get(list[str], "project", "dynamic") or []
    place = toml.place("project", "dynamic")
    return [(key, place) for key in ("dependencies", _EXTRAS) if key in dynamic]


def _read_settings(toml: TomlFile, reading: Reading) -> None:
    """Raises LedgerError: a scan that went on without them would answer another question."""
    reading.exclude = toml.get(list[str], *_LEDGER, "exclude") or []
    for key, value in (toml.get(dict[str, object], *_LEDGER) or {}).items():
        match key, value:
            case "known", str(path) if path:
                reading.known = toml.file.parent / path
            case "at", [_, *_] as names if all(name in _AT for name in names):
                reading.at = [each for each in _AT if each in names]
            case "exclude", _:
                pass
            case _:
                remedy = _SETTINGS.get(key, "the keys are exclude, known and at")
                message = f'"{key}" in [tool.ledger] is not understood; {remedy}'
                raise LedgerError(toml.place(*_LEDGER, key).says(message))


def _read_list(toml: TomlFile, reading: Reading, keys: Keys, extra: str) -> None:
    for item in toml.get(list[object], *keys) or []:
        if isinstance(item, str):
            reading.add(item, toml.place(*keys, item), extra)
        # A group that another includes is read where it stands.
        elif not (isinstance(item, dict) and "include-group" in item):
            reading.complain(toml.place(*keys), f'{item} is not text; write such as "rich>=13"')


def _read_named_files(toml: TomlFile, reading: Reading) -> None:
    named: list[tuple[str, list[str], Place]] = []
    keys_of: dict[str, Keys] = {"": (*_SETUPTOOLS, "dependencies")}
    for extra in toml.names(*_SETUPTOOLS, _EXTRAS):
        keys_of[extra] = (*_SETUPTOOLS, _EXTRAS, extra)
    for extra, keys in keys_of.items():
        if files := toml.get(_Files, *keys):
            names = [files.file] if isinstance(files.file, str) else files.file
            named.append((extra, names, toml.place(*keys)))
    if hatch := toml.get(_HatchFiles, *_HATCH):
        main = [hatch.filename] if hatch.filename else hatch.files
        for extra, names in {"": main, **hatch.optional_dependencies}.items():
            named.append((extra, names, toml.place(*_HATCH)))
    for extra, names, place in named:
        for name in names:
            reading.has_main_list |= not extra
            read_requirements(toml.file.parent / name, reading, extra, place)


def _pass_over_uv_sources(toml: TomlFile, reading: Reading) -> None:
    keys = ("tool", "uv", "sources")
    for name, source in (toml.get(dict[str, object], *keys) or {}).items():
        choices = source if isinstance(source, list) else [source]
        indexes = [each["index"] for each in choices if isinstance(each, dict) and "index" in each]
        if not indexes:
            reading.pass_over(toml.place(*keys, name), name, name)
        elif str(indexes[0]).lower() != "pypi":
            reading.tie(toml.place(*keys, name), name, str(indexes[0]))

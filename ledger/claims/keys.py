"""The keys of a claim file."""

import re
from collections.abc import Collection, Iterator, Mapping
from datetime import date
from functools import cache, partial

from ledger.ecosystems import read_package, read_requirement
from ledger.model.errors import LedgerError
from ledger.model.fingerprints import probe_in_stored_order
from ledger.model.issues import TRIAGES, parse_ref
from ledger.model.matchers import VALUE_MATCHER_KEYS
from ledger.model.outcome import VERDICTS
from ledger.model.setup import Project, is_project, parse_size, project_named_by
from ledger.model.shapes import (
    Choice,
    Fields,
    Flag,
    ListOf,
    MapOf,
    Node,
    Notes,
    Number,
    Schema,
    Struct,
    Text,
)
from ledger.model.times import parse_duration
from ledger.model.values import Json, Record, did_you_mean, is_number, typed
from ledger.probes import KINDS
from ledger.probes.kind import Kind
from ledger.probes.options import DOTTED_NAME, ISSUE_REF, LOCATION, relative_path

_JUDGING_KEYS = (*VALUE_MATCHER_KEYS, "state")


def _has_number(value: Json) -> bool:
    if isinstance(value, list | dict):
        return any(map(_has_number, value.values() if isinstance(value, dict) else value))
    return is_number(value)


def _rules(kind: Kind, probe: Record) -> Iterator[str]:
    judged = any(key in probe for key in _JUDGING_KEYS)
    if "state" in probe and ("path" in probe or "equals" in probe):
        yield "`state` is short for `path` with `equals`. Make two probes of this, in a list."
    if not judged and (kind.needs_matcher or "path" in probe):
        usable = ", ".join(name for name in kind.options if name in _JUDGING_KEYS)
        yield f"nothing judges what this `{kind.name}` probe sees. Add one of {usable}."
    if "within" in probe and not _has_number(typed(probe.get("equals"))):
        yield "`within` is a distance from a number. Add `equals` with one, or with a list of them."
    if judged and probe.get("exists") is False:
        yield "what does not exist has no value to judge. Remove `exists` or the other matchers."
    if judged and "raises" in probe:
        yield "a call that raises has no value to judge. Remove `raises` or the other matchers."
    if "message" in probe and "raises" not in probe and "warns" not in probe:
        yield "`message` is the text of an exception or a warning. Add `raises` or `warns`."
    if {"message", "raises", "warns"} <= probe.keys():
        yield "`message` could be the exception's or the warning's. Make two probes, in a list."
    for name in {"contains", "lacks", "message"} & probe.keys():
        sought = probe[name] if isinstance(probe[name], list) else [probe[name]]
        if not sought or any(item is None or not str(item).strip() for item in sought):
            yield f"`{name}` is empty, which decides nothing. Give it words; quote a leading #."


@cache
def _shape_of(name: str) -> Struct:
    kind = KINDS[name]
    keys = {name: kind.target, **kind.options}
    return Struct(keys, (name, *kind.required), partial(_rules, kind))


class ProbeShape:
    def read(self, node: Node, name: str, notes: Notes) -> Json:
        if not isinstance(node.value, dict) or not node.value:
            return notes.add(node, "a probe is a mapping. Write one such as {attribute: a.b}.")
        keys = [key for key, _ in node.value.values()]
        kinds = [key for key in keys if key.value in KINDS]
        if len(kinds) > 1:
            both = f"`{kinds[0].value}` and `{kinds[1].value}`"
            return notes.add(kinds[1], f"a probe has one kind, not {both}. Make it a list of two.")
        if not kinds:
            key = next((key for key in keys if did_you_mean(str(key.value), KINDS)), keys[0])
            remedy = did_you_mean(str(key.value), KINDS) or f" Use one of {', '.join(KINDS)}."
            return notes.add(key, f'unknown probe kind "{key.value}".{remedy}')
        kind = str(kinds[0].value)
        before = len(notes.mistakes)
        read = _shape_of(kind).read(node, kind, notes)
        if len(notes.mistakes) > before:
            return read
        probe = probe_in_stored_order(kind, read)
        if "state" in probe:
            probe.update(path="state", equals=probe.pop("state"))
        return probe

    def schema(self) -> Schema:
        return {"$ref": "#/$defs/probe"}


def probe_schema() -> Schema:
    return {"oneOf": [_shape_of(name).schema() for name in KINDS]}


def _package(text: str) -> str:
    if project := project_named_by(text):
        return project.as_package(re.split(r"[ \[]", text)[0])
    return read_package(text)


def _requirement(text: str) -> str:
    if is_project(text):
        return str(Project.of(text))
    return read_requirement(text)


def _as_of(text: str) -> str:
    try:
        return "release" if text.lower() == "release" else date.fromisoformat(text).isoformat()
    except ValueError:
        raise ValueError("write `release`, or a date such as 2026-04-05.") from None


def _shelf_life(text: str) -> str:
    if text.lower() != "never":
        parse_duration(text)
    return text.lower()


def _size(text: str) -> str:
    parse_size(text)
    return text


def _workspace_path(text: str) -> str:
    path = relative_path(text)
    if path == "history":
        raise ValueError("every run changes that folder. Name a copy of it.")
    return path


def _issue(text: str) -> str:
    try:
        return parse_ref(text)
    except ValueError:
        if re.fullmatch(r"https?://\S+", text):
            return text
        raise


def _control_rules(keys: Collection[str]) -> Iterator[str]:
    if not set(keys) - {"memory"}:
        yield "`control` changes nothing. Give it keys to replace."


def _source_rules(keys: Collection[str]) -> Iterator[str]:
    if "docstring" in keys and "readme" in keys:
        yield "a quote stands in one place. Keep `docstring` or `readme`."


ID = Text(
    "an id of up to 120 lower-case letters, digits, -, _ and ., starting with a letter or digit",
    r"[a-z0-9][a-z0-9._-]{0,119}",
)
_A_RELEASE = "a requirement, such as name==1.2.3"
_VARIABLE = Text("the name of a variable", r"[A-Za-z_][A-Za-z0-9_]*")
_FILE = Struct(
    {
        "url": Text("an http, https or file address", r"(https?|file)://\S+"),
        "sha256": Text("64 hexadecimal digits", r"[0-9a-fA-F]{64}", str.lower),
    },
    required=("url", "sha256"),
)

_BASIC: Fields = {
    "vendor": Text(),
    "tags": ListOf(Text()),
    "source": Struct(
        {
            "by": Choice(("vendor", "third-party", "self")),
            "url": Text("an address"),
            "quote": Text(),
            "docstring": DOTTED_NAME,
            "readme": LOCATION,
        },
        rules=_source_rules,
    ),
    "package": Text(_A_RELEASE, parse=_package),
    "with": ListOf(Text("a requirement, such as name<2", parse=_requirement)),
    "python": Text("a version from 3.8 on, such as 3.10", r"3\.([89]|[1-9][0-9])(\.[0-9]+)?"),
    "build": Flag(),
    "dependencies_as_of": Text("`release` or a date", parse=_as_of),
    "environment": Text("the path of a virtual environment or an interpreter"),
    "repo": Text("owner/name, a git URL or a local path"),
    "ref": Text("a branch, tag or commit"),
    "needs": Struct(
        {
            "env": ListOf(_VARIABLE),
            "network": Flag(),
            "files": MapOf(_FILE, key=Text("a path under HOME", parse=relative_path)),
            "workspace": ListOf(Text("a file or folder of the workspace", parse=_workspace_path)),
        }
    ),
    "env": MapOf(Text(may_be_empty=True), key=_VARIABLE),
    "timeout": Number("a number of seconds, up to 86400", lambda seconds: 0 < seconds <= 86400),
    "memory": Text("an amount of memory, such as 4GB", parse=_size),
    "conditions": MapOf(Text()),
    "probe": ListOf(ProbeShape(), may_be_empty=False),
    "expect": Choice((*map(str, VERDICTS), "any")),
    "unchecked": Text("why no probe can check the claim"),
    "depends_on": ListOf(ID),
    "shelf_life": Text("a time such as 14d, or `never`", parse=_shelf_life),
    "formerly": ListOf(ID),
    "issues": ListOf(Text("owner/name#123 or an address", parse=_issue)),
}
_REPLACEABLE = (
    *("package", "with", "python", "build", "dependencies_as_of", "environment", "repo", "ref"),
    *("needs", "env", "timeout", "memory", "conditions", "probe"),
)
_CONTROL = Struct({key: _BASIC[key] for key in _REPLACEABLE}, rules=_control_rules)
# Each of these may also stand at the top of a file, as the default for its claims.
SHARED: Fields = {**_BASIC, "control": _CONTROL}
MERGED = ("source", "conditions")
CLAIM = Struct({"id": ID, "says": Text("the claim, in a sentence"), **SHARED}, ("id", "says"))
WATCH = Struct(
    {
        "issue": ISSUE_REF,
        "fix": ListOf(ISSUE_REF),
        "fixed_when": ID,
        "triage": Choice(TRIAGES),
        "note": Text(),
        "relied_on_at": ListOf(Text()),
        "vendor": Text(),
    },
    required=("issue",),
)
_COUNT = Number("a whole number, zero or more", lambda number: number >= 0 and number % 1 == 0)
TALLY = Struct(
    {"package": SHARED["package"], "checked": _COUNT, "failed": _COUNT},
    required=("package", "checked", "failed"),
)
FILE = Struct({**SHARED, "claims": ListOf(CLAIM), "watch": ListOf(WATCH), "drafted": ListOf(TALLY)})


def read_options(options: Mapping[str, str | list[str] | None]) -> Record:
    """Keys of a claim that were given on the command line, checked as in a file."""
    notes, read = Notes(""), {}
    shapes = {**SHARED, "package": Text(_A_RELEASE, parse=read_package)}
    for key, value in options.items():
        if not value:
            continue
        if isinstance(value, str):
            node = Node(value, 0, 0)
        else:
            node = Node([Node(item, 0, 0) for item in value], 0, 0)
        read[key] = shapes[key].read(node, f"--{key.replace('_', '-')}", notes)
    if notes.mistakes:
        raise LedgerError(notes.mistakes[0].message)
    return read


def json_schema() -> Schema:
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "vendor-ledger claim file",
        **FILE.schema(),
        "$defs": {"probe": probe_schema()},
    }

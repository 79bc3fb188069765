"""The shape of a probe: one key names the kind, and the kind says what else may stand there."""

from collections.abc import Iterator
from functools import cache, partial

from ledger.model.fingerprints import probe_in_stored_order
from ledger.model.matchers import VALUE_MATCHER_KEYS
from ledger.model.shapes import Node, Notes, Schema, Struct
from ledger.model.values import Json, Record, did_you_mean, is_number, typed
from ledger.probes import KINDS
from ledger.probes.kind import Kind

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

"""Every fingerprint that the history stores, spelled out.

They are a stored format: if one changes, users' verdicts turn `edited` and their sweeps vanish.
So nothing here follows the order of a table or a class elsewhere, and a key that was added after
format 1 counts only when it is set.
"""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

from ledger.model.values import Record, digest

if TYPE_CHECKING:
    from ledger.model.setup import Setup

# Keys are hashed in these orders. Keys that are not listed follow, alphabetically.
_PROBE_KEYS = (
    *("name", "in", "exists", "args", "kwargs", "under", "near", "row", "column"),
    *("path", "metric", "where", "rows", "decimal", "leakage"),
    *("state", "equals", "within", "contains", "lacks", "matches", "at_least", "at_most"),
    *("has_field", "lacks_field", "figure", "raises", "fails_on", "rule"),
)
_SIDE_KEYS = ("results", "key", "path", "metric", "where", "rows", "decimal", "conditions")
_RULE_KEYS = ("varies", "better", "alpha", "comparisons")
_LEAKAGE_KEYS = ("query", "indexed")
_CONTROL_KEYS = (
    *("package", "with", "python", "build", "dependencies_as_of", "environment", "repo", "ref"),
    *("needs", "env", "timeout", "conditions", "probe"),
)
_NEEDS_KEYS = ("env", "network", "files")
_FILE_KEYS = ("url", "sha256")
_ITEM_KEYS = (
    *("state", "author", "created_at", "closed_at", "comments", "draft", "base", "merge_commit"),
    *("merged_at", "state_reason", "labels", "closed_by", "minutes_open", "reactions"),
)


def _in_order(mapping: Record, keys: Sequence[str]) -> Record:
    listed = [key for key in keys if key in mapping]
    later = sorted(mapping.keys() - listed)
    return {key: mapping[key] for key in (*listed, *later)}


def probe_in_stored_order(kind: str, probe: Record) -> Record:
    """A probe as a definition holds it. Validation calls this, so that it is done only once."""
    ordered = _in_order(probe, (kind, *_PROBE_KEYS))
    if kind == "compare":
        sides = _in_order(probe[kind], ("a", "b"))
        ordered[kind] = {name: _in_order(side, _SIDE_KEYS) for name, side in sides.items()}
    if "rule" in probe:
        ordered["rule"] = _in_order(probe["rule"], _RULE_KEYS)
    if "leakage" in probe:
        ordered["leakage"] = _in_order(probe["leakage"], _LEAKAGE_KEYS)
    return ordered


def _control_in_order(control: Record) -> Record:
    ordered = _in_order(control, _CONTROL_KEYS)
    ordered.pop("memory", None)
    if "needs" in control:
        needs = ordered["needs"] = _in_order(control["needs"], _NEEDS_KEYS)
        if "files" in needs:
            needs["files"] = {path: _in_order(f, _FILE_KEYS) for path, f in needs["files"].items()}
    return ordered


def of_claim(definition: Record, script_hashes: Mapping[str, str]) -> dict[str, str]:
    """The parts of a claim whose editing voids its verdict.

    How the environment is resolved is left out on purpose: that changes where a claim is
    checked, not what it says, and a broken install must not unseat a standing verdict.
    """
    get = definition.get
    source = sorted(get("source", {}).items())
    control = _control_in_order(definition["control"]) if "control" in definition else None
    files = get("needs", {}).get("files", {})
    downloads = {path: file["sha256"] for path, file in files.items()}
    probe = [get("probe"), control, get("env"), downloads, script_hashes]
    if brought := get("brought"):
        probe.append(sorted(brought.items()))
    return {
        "wording": digest(get("says"), source, get("conditions")),
        "probe": digest(*probe),
        "target": digest(get("package"), get("repo"), get("ref"), get("environment")),
    }


def of_files(files: Iterable[tuple[str, str, bool]]) -> str:
    """A path in `needs.workspace`: each file's name, its SHA-256, and whether it is executable."""
    # In hexadecimal, as a name need not be valid text.
    return digest(sorted((os.fsencode(name).hex(), *rest) for name, *rest in files))


def of_setup(setup: "Setup") -> str:
    """It places a claim in its shard, and is part of a sweep's key."""
    return digest(
        setup.package, setup.extra, setup.python, setup.build, setup.as_of, setup.existing
    )


def any_release(name: str | None, requirement: str | None) -> str:
    """How a sweep's key spells a claim's `package`: with `*` in place of the pin."""
    if name and name.startswith("npm:"):
        return f"{name}@*"
    extras = re.search(r"\[[^]]*\]", requirement or "")
    return f"{name}{extras[0] if extras else ''}==*"


def of_sweep(axis: str, digests: Mapping[str, str], setup: "Setup") -> str:
    """`digests` and `setup` are those of the claim with `*` in place of its pin or its ref."""
    parts = {part: digests[part] for part in ("wording", "probe", "target")}
    return digest(axis, parts, of_setup(setup))


def of_quote(quote: str | None) -> str:
    return digest(quote)


def of_rules(rules: Sequence[Record]) -> str:
    """The rules of a claim's comparisons."""
    return digest(rules)


def of_subject(inputs: Iterable[str]) -> str:
    """All that a claim's probes read, from the fingerprint of each thing."""
    return digest(sorted(inputs))


def of_item(facts: Record) -> str:
    """An issue or a pull request, as a probe read it."""
    return digest(_in_order(facts, _ITEM_KEYS))

"""`metadata` for an npm package: a key of its package.json."""

import json

from ledger.model.claim import Probe
from ledger.model.observation import Observation, Presence, Seen, Undecided
from ledger.model.values import did_you_mean
from ledger.probes.context import ProbeContext

# Without one of these, a release says that it has none. Without another key, it says nothing.
_COMPLETE = ("dependencies", "optionalDependencies", "peerDependencies", "scripts")
_ALSO_KNOWN_AS = {"license": "licenses", "types": "typings", "typings": "types"}
_STANDARD = (
    *_COMPLETE,
    *_ALSO_KNOWN_AS,
    *("author", "bin", "browser", "bugs", "cpu", "description", "devDependencies", "engines"),
    *("exports", "files", "funding", "homepage", "keywords", "main", "module", "name", "os"),
    *("repository", "sideEffects", "type", "version"),
)


def manifest_key(probe: Probe, context: ProbeContext) -> Observation:
    """A key of package.json. Dots lead into it, as in engines.node."""
    manifest = json.loads(context.metadata())
    label, matchers = f"`{probe.target}` in the package.json of {context.title}", probe.matchers
    keys = [probe.target] if probe.target in manifest else probe.target.split(".", 1)
    holder = manifest if len(keys) == 1 else manifest.get(keys[0])
    if isinstance(holder, dict) and keys[-1] in holder:
        return Presence(True, f"there is {label}", Seen(label, holder[keys[-1]]))
    absence = f"there is no {label}"
    if "." in keys[-1] and holder:
        return Undecided(f"{absence}; to look deeper, use `path`")
    if (other := _ALSO_KNOWN_AS.get(probe.target)) in manifest:
        return Undecided(f"{absence}, but there is `{other}`. Look at that.")
    is_known = keys[0] in _STANDARD or keys[0] in manifest
    if not is_known and (similar := did_you_mean(keys[0], [*_STANDARD, *manifest])):
        return Undecided(f"{absence}.{similar}")
    if matchers.judges_value and matchers.exists is None:
        if probe.target in _COMPLETE:
            return Seen(label, {})
        if matchers.lacks or matchers.lacks_field:
            return Undecided(f"{absence}, so it lacks everything")
    return Presence(False, absence)

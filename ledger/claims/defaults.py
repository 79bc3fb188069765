"""Which keys of new claims go to the top of their file, and which stay with each claim."""

from collections.abc import Sequence

from ledger.claims.keys import CLAIM, FILE, MERGED, SHARED
from ledger.claims.yaml_nodes import read_documents
from ledger.model.claim import Claim
from ledger.model.shapes import Node, Notes
from ledger.model.values import Record

# A reader looks for these in the claim itself.
_NEVER_SHARED = ("probe", "expect", "formerly", "source")
# How the user runs and files their claims. A new claim follows its file in these.
_HOUSEKEEPING = ("timeout", "memory", "shelf_life")
# A longer `with` list is written once, at the top of a document of its own.
_MOST_REPEATED = 3


def common_keys(claims: Sequence[Claim]) -> Record:
    """The defaults for a new file."""
    if not claims:
        return {}
    first = claims[0]
    common = {
        key: first.definition[key]
        for key in SHARED
        if key in first.definition and key not in _NEVER_SHARED
        if all(claim.definition.get(key) == first.definition[key] for claim in claims)
    }
    author = first.source.get("by")
    if author and all(claim.source.get("by") == author for claim in claims):
        common["source"] = {"by": author}
    return common


def adopted(claim: Claim, defaults: Record) -> Claim:
    """The claim with those of the file's defaults that cannot change what it checks."""
    taken = {key: defaults[key] for key in _HOUSEKEEPING if key in defaults}
    source: Record = {}
    if Claim(defaults).package_name in (None, claim.package_name):
        if "vendor" in defaults:
            taken["vendor"] = defaults["vendor"]
        if claim.source and "url" in defaults.get("source", {}):
            source = {"source": {"url": defaults["source"]["url"], **claim.source}}
    if "tags" in defaults and set(claim.tags) <= set(defaults["tags"]):
        claim = claim.changed({"tags": defaults["tags"]})
    return Claim(taken | claim.definition | source)


def own_keys(claim: Claim, defaults: Record) -> Record:
    """What must be written for the claim to read the same under these defaults."""
    own: Record = {}
    for key in CLAIM.fields:
        value, default = claim.definition.get(key), defaults.get(key)
        if value == default and key != "probe":
            continue
        if key in MERGED and value and default:
            value = {name: part for name, part in value.items() if default.get(name) != part}
        if value is not None or default is not None:
            # A null opts out of the default.
            own[key] = value
    if len(own.get("probe") or ()) == 1:
        own["probe"] = own["probe"][0]
    return own


def by_document(claims: Sequence[Claim], defaults: Record | None) -> list[list[Claim]]:
    """Those for the file's last document, and then those for each new one."""
    documents: dict[tuple[str, ...], list[Claim]] = {(): []}
    for claim in claims:
        pins = claim.setup.extra
        is_apart = len(pins) > _MOST_REPEATED and list(pins) != (defaults or {}).get("with")
        documents.setdefault(pins if is_apart else (), []).append(claim)
    if defaults is None and claims and not documents[()]:
        del documents[()]
    return list(documents.values())


def defaults_of(data: bytes) -> Record | None:
    """Those of the last document, if there is one."""
    documents = read_documents(data, Notes(""))
    if not documents or not isinstance(pairs := documents[-1].value, dict):
        return None
    shared = {key: pair for key, pair in pairs.items() if key in SHARED}
    defaults: Record = FILE.read(Node(shared, 0, 0), "", Notes(""))
    return defaults

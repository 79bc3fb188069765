"""Schemas that a drifted dependency has emptied, which cannot show that a property is absent."""

from ledger.model.matchers import Matchers
from ledger.model.values import Json, Record, compact
from ledger.readers.paths import Missing, fields_in, pick

_SCHEMA_KEYS = ("inputSchema", "outputSchema")
_SUBSTANCE = {"properties", "additionalProperties", "$ref", "allOf", "anyOf", "oneOf"}


def emptied_in_sight(listing: Record, matchers: Matchers) -> list[str]:
    """The tools with an emptied schema that the matchers may look into."""
    tools = listing["tools"]
    emptied = [name for name, tool in tools.items() if _has_emptied_schema(tool)]
    if not emptied or not _looks_into_schemas(listing, matchers):
        return []
    named = fields_in(matchers.path) & tools.keys()
    if named and "*" not in (matchers.path or ""):
        return [name for name in emptied if name in named]
    return emptied


def _has_emptied_schema(tool: Record) -> bool:
    output = tool.get("outputSchema")
    return _is_emptied(tool.get("inputSchema")) or (output is not None and _is_emptied(output))


def _is_emptied(schema: Json) -> bool:
    if not isinstance(schema, dict):
        return True
    if _SUBSTANCE & schema.keys():
        return False
    # A person writes {type: object} for a tool without arguments. A generator, which signs with
    # $schema, writes `properties` even then, unless it no longer understands what it was given.
    return "type" not in schema or (schema["type"] == "object" and "$schema" in schema)


def _looks_into_schemas(listing: Record, matchers: Matchers) -> bool:
    if not matchers.path:
        return matchers.judges_value
    if any(word in matchers.path for word in (*_SCHEMA_KEYS, "to_string", "values(", "*.*")):
        return True
    try:
        picked = compact(pick(matchers.path, listing))
    except Missing:
        return False
    sought = [each.literal for each in (matchers.contains, matchers.lacks) if each]
    goes_deep = matchers.equals or matchers.matches or "{" in compact(sought)
    return bool(goes_deep) and any(f'"{key}"' in picked for key in _SCHEMA_KEYS)

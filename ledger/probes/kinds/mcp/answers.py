"""What a server's answers show: a tool's reply, and schemas that are too empty to judge."""

import json
from contextlib import suppress

from ledger.model.concealing import OwnRecord
from ledger.model.matchers import Matchers
from ledger.model.values import Json, Record, compact
from ledger.readers.paths import Missing, fields_in, pick

_SCHEMA_KEYS = ("inputSchema", "outputSchema")
_SUBSTANCE = {"properties", "additionalProperties", "$ref", "allOf", "anyOf", "oneOf"}


def reply_in(response: Record) -> Record:
    """Raises ValueError if it is no tool's reply. A JSON-RPC error is an error reply too."""
    if "error" in response:
        return OwnRecord(is_error=True, text=str(response["error"].get("message", "")))
    result = response["result"]
    content, structured = result.get("content"), result.get("structuredContent")
    if not isinstance(content, list) and structured is None:
        raise ValueError("it has no list of `content`")
    texts = [text for text in map(_text_of, content or ()) if text is not None]
    reply = OwnRecord(is_error=bool(result.get("isError")), text="\n".join(texts))
    with suppress(ValueError):
        reply["json"] = json.loads(reply["text"])
    if structured is not None:
        reply["structured"] = structured
    # The official SDK sends a list item by item, so the text of a list of one is not the list.
    if "json" in reply and structured == {"result": [reply["json"]]}:
        del reply["json"]
    return reply


def _text_of(part: Json) -> str | None:
    """Of a text, or of an embedded resource. Images and the like have none."""
    match part:
        case {"resource": {"text": str(text)}} | {"text": str(text)}:
            return text
        case {"type": str(kind)} if kind != "text":
            return None
    raise ValueError("an item of its `content` is malformed")


def tells_of_failure(reply: Record) -> bool:
    """Many servers never set `isError`, and say so in their JSON."""
    # The official SDK wraps a result that is no mapping, so each form may be the one that tells.
    for form in (reply.get("structured"), reply.get("json")):
        match form:
            case {"success": False} | {"ok": False}:
                return True
            case {"error": error} if error:
                return True
    return bool(reply["is_error"])


def looks_failed(reply: Record) -> bool:
    """Enough to look for an obstacle, but not to call it a failure."""
    return tells_of_failure(reply) or reply["text"].lower().startswith(("error", "failed"))


def emptied_in_sight(listing: Record, matchers: Matchers) -> list[str]:
    """The tools with an emptied schema that the matchers may look into.

    A drifted dependency can empty one, and it then cannot show that a property is absent.
    """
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

"""What a tool's reply holds, and whether it tells of a failure."""

import json
from contextlib import suppress

from ledger.model.concealing import OwnRecord
from ledger.model.values import Json, Record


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

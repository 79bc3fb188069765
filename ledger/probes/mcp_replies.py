"""What a tool's reply holds, and whether it tells of the sandbox rather than of the server."""

import json
import re
from contextlib import suppress

from ledger.model.concealing import OwnRecord
from ledger.model.values import Json, Record

_CANNOT_WRITE = re.compile(
    r"(?i)Read-only file system|Permission denied|\bEROFS\b|a readonly database"
)
_NO_NETWORK = re.compile(
    "Network is unreachable|Temporary failure in name resolution|Could not resolve host"
    "|Name or service not known|Connection refused|All connection attempts failed|fetch failed"
    r"|\b(ENETUNREACH|EAI_AGAIN|ENOTFOUND|ECONNREFUSED)\b"
)
_NO_MODULE = re.compile(
    "No module named|cannot import name|Cannot find (module|package)|ERR_MODULE_NOT_FOUND"
)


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
    match reply.get("structured", reply.get("json")):
        case {"success": False} | {"ok": False}:
            return True
        case {"error": error} if error:
            return True
    return bool(reply["is_error"])


def refused_write(text: str) -> bool:
    return bool(_CANNOT_WRITE.search(text))


def obstacle_in(text: str) -> str | None:
    """What kept a failed call from showing anything about the server."""
    if _NO_NETWORK.search(text):
        return "could not reach the network, which probes lack without `needs: {network: true}`"
    if _NO_MODULE.search(text):
        return "could not load a module"
    return None

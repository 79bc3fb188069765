"""The text of the workspace's scripts."""

from contextlib import suppress
from pathlib import Path

from ledger.claims.parsed import tool_stamp
from ledger.model.values import digest, sha256
from ledger.system.files import MOST_BYTES, cache_root, read_record, write_record
from ledger.system.text import NotText, decode, decode_script, script_encoding


def read_script(path: Path) -> str | None:
    """None if it cannot be read."""
    with suppress(OSError, NotText):
        return decode_script(_bytes_of(path))
    return None


def read_scripts(root: Path, paths: set[str]) -> dict[str, str | None]:
    """As `read_script`, but remembering their encodings: the detector is slow to import."""
    texts: dict[str, str | None] = dict.fromkeys(paths)
    if not paths:
        return texts
    cache_file = cache_root() / "parsed" / f"{digest(str(root))}.encodings.json"
    known = read_record(cache_file, dict[str, str]) or {}
    encodings = {}
    for path in paths:
        with suppress(OSError, NotText):
            data = _bytes_of(root / path)
            key = f"{tool_stamp()}-{sha256(data)}"
            encodings[key] = known.get(key) or script_encoding(data)
            texts[path] = decode(data, encodings[key])
    if encodings != known:
        with suppress(OSError):
            write_record(cache_file, encodings)
    return texts


def _bytes_of(path: Path) -> bytes:
    if path.stat().st_size > MOST_BYTES:
        raise NotText("is too large")
    return path.read_bytes()

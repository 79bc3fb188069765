"""The one place where a file's bytes become text."""

import io

_UNICODE = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32"]
# What Excel and older Windows editors write. Nearly any bytes fit it, so it is always a guess.
WINDOWS = "cp1252"


class NotText(ValueError):
    """Reads on from the file's name, as in f"{name} {error}"."""

    def __init__(self, cause: str = "is not UTF-8 text, or has a stray byte") -> None:
        super().__init__(f"{cause}; save it as UTF-8")


def encoding_of(data: bytes, *, unicode_only: bool = False, prose: bool = True) -> str:
    """Raises NotText."""
    from charset_normalizer import from_bytes

    allowed = _UNICODE if unicode_only else [*_UNICODE, WINDOWS]
    matches = from_bytes(
        data,
        cp_isolation=allowed,
        # Figures and signs look like noise to the library, so a table is allowed much more of it.
        threshold=0.2 if prose else 3,
        # A text that mentions `charset=...` is not thereby in that encoding.
        preemptive_behaviour=False,
    )
    if not matches:
        raise NotText
    # They come best first, but bytes are hardly ever valid UTF-8 by chance.
    return min(matches, key=lambda match: "utf_8" not in match.could_be_from_charset).encoding


def decode(data: bytes, encoding: str | None = None) -> str:
    """Text without its byte order mark, and with Unix line endings. Raises NotText."""
    try:
        text = data.decode(encoding or encoding_of(data))
    except (UnicodeError, LookupError):
        raise NotText(f"is not {encoding} text") from None
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def decode_script(data: bytes) -> str:
    """Raises NotText."""
    return decode(data, script_encoding(data))


def script_encoding(data: bytes) -> str:
    """A script with a `coding:` line is read as Python reads it. Raises NotText."""
    return declared_encoding(data) or encoding_of(data, unicode_only=True)


def encode_script(text: str) -> bytes:
    """The bytes that Python reads as this text."""
    return text.encode(declared_encoding(text.encode()) or "utf-8", "backslashreplace")


def declared_encoding(source: bytes) -> str | None:
    """What a `coding:` line names, unless that is UTF-8."""
    import tokenize

    try:
        encoding, _ = tokenize.detect_encoding(io.BytesIO(source).readline)
    except SyntaxError:
        return None
    return None if encoding.startswith("utf-8") else encoding

"""References to GitHub issues and pull requests."""

import re

_REF = re.compile(
    r"(?:https?://[^/\s]+/)?([A-Za-z0-9][\w.-]*)/(?!\.+\W)([\w.-]+)"
    r"(?:\s*#|/(?:issues|pull|pulls)/)0*([1-9]\d{0,9})(?:[/?#]\S*)?",
    re.ASCII,
)


def parse_ref(text: str) -> str:
    """`owner/name#N`, from that or from the address of an issue or a pull request."""
    match = _REF.fullmatch(text.strip())
    if not match:
        raise ValueError("write owner/name#123, with no space: YAML reads ` #` as a comment.")
    return f"{match[1]}/{match[2]}#{match[3]}"


def split_ref(ref: str) -> tuple[str, int]:
    repository, number = ref.split("#")
    return repository, int(number)

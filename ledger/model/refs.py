"""References to GitHub issues and pull requests."""

import re

_REF = re.compile(
    r"(?P<site>https?://[^/\s]+/)?(?P<repository>[A-Za-z0-9][\w.-]*/(?!\.+\W)[\w.-]+)"
    r"(?:\s*#|/(?:issues|pull|pulls)/)0*(?P<number>[1-9]\d{0,9})(?:[/?#]\S*)?",
    re.ASCII,
)


def parse_ref(text: str) -> str:
    """`owner/name#N`, tidied. An issue's address stays whole, since its host matters."""
    return text.strip() if is_address(text) else short_ref(text)


def is_address(text: str) -> bool:
    """Whether it is the address of an issue or a pull request, on whatever host."""
    match = _REF.fullmatch(text.strip())
    return bool(match and match["site"])


def short_ref(text: str) -> str:
    """`owner/name#N`, without the host that an address has."""
    match = _REF.fullmatch(text.strip())
    if not match:
        raise ValueError("write owner/name#123, with no space: YAML reads ` #` as a comment.")
    return f"{match['repository']}#{match['number']}"


def split_ref(ref: str) -> tuple[str, int]:
    repository, number = ref.split("#")
    return repository, int(number)

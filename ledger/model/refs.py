"""References to GitHub issues and pull requests."""

import re
from typing import Literal

_REF = re.compile(
    r"(?P<site>https?://[^/\s]+/)?(?P<repository>[A-Za-z0-9][\w.-]*/(?!\.+\W)[\w.-]+)"
    r"(?:\s*#|/(?:issues|pull|pulls)/)0*(?P<number>[1-9]\d{0,9})(?:[/?#]\S*)?",
    re.ASCII,
)


class IssueRef(str):
    """`owner/name#N`, as the user spelled it. One on another host has that host in front."""

    __slots__ = ()

    @classmethod
    def among_names(cls, name: str) -> "IssueRef | None":
        """Commands and the history name claims and issues alike. No claim's id has a `#`."""
        return cls(name) if "#" in name else None

    @property
    def key(self) -> str:
        """Its name in the history. GitHub ignores letter case."""
        return self.lower()

    @property
    def repository(self) -> str:
        return self.rpartition("#")[0]

    @property
    def number(self) -> int:
        return int(self.rpartition("#")[2])

    def api_path(self, collection: Literal["issues", "pulls"]) -> str:
        return f"/repos/{self.repository}/{collection}/{self.number}"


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

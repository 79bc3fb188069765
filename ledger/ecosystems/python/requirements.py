"""The parts of a requirement such as `Name[extra]==1.2`, read without importing `packaging`."""

import re

EXACT_PIN = re.compile(r"([\w.-]+)(\[[^]]*\])?\s*===?\s*[\w.!+-]+")


def canonical_name(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def name_in(requirement: str) -> str:
    found = re.match(r"[\w.-]+", requirement)
    return found[0] if found else ""


def extras_in(requirement: str) -> str:
    """With their brackets."""
    found = re.search(r"\[[^]]*\]", requirement)
    return found[0] if found else ""


def project_pin(name: str, path: str) -> str:
    """With no version, so that nobody takes it for the index's package of that name."""
    return f"{name} @ {path}"


def project_in(pin: str) -> str | None:
    """The folder in the workspace, if it is the pin of a project."""
    path = pin.partition(" @ ")[2]
    return path if path.startswith(".") else None

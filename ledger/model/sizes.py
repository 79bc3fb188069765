"""Amounts of memory, as people write them."""

import re

DEFAULT_MEMORY = "2GB"
_SIZE = re.compile(r"(\d{1,9}(?:\.\d+)?) ?([MGT])(?:i?B)?", re.IGNORECASE | re.ASCII)
_UNITS = {"M": 1 << 20, "G": 1 << 30, "T": 1 << 40}


def parse_size(text: str) -> int:
    """In bytes."""
    written = _SIZE.fullmatch(text)
    if not written or not float(written[1]):
        raise ValueError("write an amount with its unit, such as 4GB or 500MB.")
    return max(1, int(float(written[1]) * _UNITS[written[2].upper()]))


def spell_size(size: int) -> str:
    if size >= _UNITS["G"]:
        return f"{size / _UNITS['G']:g} GB"
    return f"{size / _UNITS['M']:g} MB"

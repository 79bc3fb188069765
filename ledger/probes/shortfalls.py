"""Signs that a vendor's code gave up for want of something that its users would have."""

import re

from ledger.probes.context import ProbeContext

_SIGNS = {
    "another package or program": (
        r"\b(pip3?|npm|pnpm|yarn|uv|conda|brew|apt|apt-get) (install|add)\b|[Pp]lease install\b"
        r"|\b(not|be) installed\b|No module named|Cannot find (module|package)"
    ),
    "a program": r"exit status 127\b|command not found|sh: .*: not found|\bspawn\w* .* ENOENT",
    "a system library": r"cannot open shared object|Library not loaded",
    "a key or an environment variable": (
        r"(?i:environment variable|\benv var|\bapi key)|\b[A-Z][A-Z_]*_(KEY|TOKEN|SECRET|URL)\b"
    ),
    "a locale": r"unsupported locale",
    "a terminal": r"EOF when reading|Inappropriate ioctl|No such device or address",
    "a display": r"no display name|\$DISPLAY",
    "a browser": r"\b(window|document|navigator|localStorage) is not defined",
}


def named_in(complaint: str) -> str:
    """A sentence, or "". It is a guess, so it may turn a FAIL into an ERROR, and nothing else."""
    for what, sign in _SIGNS.items():
        if re.search(sign, complaint[:2000]):
            return f"It seems to need {what} that the probe does not have."
    return ""


def of_setup(context: ProbeContext) -> str:
    """A sentence on what the package declares that it needs and was not given, or ""."""
    if not context.claim.setup.package:
        return ""
    return context.environment().shortfall_for(context.release().name)

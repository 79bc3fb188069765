"""Keys of a claim's setup that do not go with its package's ecosystem."""

from collections.abc import Iterator

from ledger.ecosystems import ecosystem_of
from ledger.model.claim import Claim
from ledger.model.setup import is_npm


def setup_mistakes(claim: Claim) -> Iterator[tuple[str, str]]:
    """Each with the key to point at."""
    setup = claim.setup
    if not is_npm(setup.package):
        for text in filter(is_npm, setup.extra):
            yield "with", f"{text} is an npm package, so `package` must be one: npm:NAME."
        return
    for key in ("python", "environment"):
        if key in claim.definition:
            yield key, f"`{key}` is for Python packages. Remove it, or write `{key}: null`."
    for text in setup.extra:
        try:
            ecosystem_of(setup.package).read_requirement(text)
        except ValueError:
            yield "with", f"{text} is no npm package. Write NAME@RANGE, such as zod@^3."

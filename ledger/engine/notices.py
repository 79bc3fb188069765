"""What is worth knowing of a use and is no break: a deprecation, or a default that changed."""

from collections.abc import Iterator

from ledger.model.observation import Arguments, Description, Signature
from ledger.uses.records import Use


def deprecation(use: Use, description: Description) -> str | None:
    """The vendor's words."""
    if use.keyword:
        return description.deprecated_keywords.get(use.keyword)
    return description.deprecated if not use.arguments and use.override is None else None


def changed_defaults(
    call: Arguments, signature: Signature, before: Description, now: Description
) -> Iterator[tuple[str, str, str]]:
    """Each parameter that the call leaves out and whose default differs, with both defaults."""
    if call.partial:
        return
    count = call.positional + (signature.is_bound or call.on_instance)
    given = {*signature.positional[:count], *call.keywords}
    for name, default in now.defaults.items():
        if name not in given and before.defaults.get(name, default) != default:
            yield name, before.defaults[name], default

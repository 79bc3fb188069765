"""Whether a call's arguments fit a function."""

from ledger.model.observation import Signature
from ledger.scanning.use import Arguments


def misfit(arguments: Arguments, signature: Signature, *, on_instance: bool) -> str | None:
    """Why the call must raise TypeError. A keyword that is not declared has a use of its own."""
    if not on_instance or signature.is_bound:
        return _misfit(arguments, signature, signature.is_bound)
    # From its class, a static method looks like any other, but for the name of its first parameter.
    as_method = _misfit(arguments, signature, True)
    if signature.positional[:1] == ("self",):
        return as_method
    return as_method and _misfit(arguments, signature, False)


def _misfit(arguments: Arguments, signature: Signature, is_bound: bool) -> str | None:
    given = arguments.positional + is_bound
    if given > len(signature.positional) and not signature.takes_any_positional:
        most = max(len(signature.positional) - is_bound, 0)
        plural = "" if most == 1 else "s"
        return f"takes at most {most} positional argument{plural}, not {arguments.positional}"
    by_position = signature.positional[: signature.positional_only]
    by_name = {*signature.positional[signature.positional_only :], *signature.keyword_only}
    filled = signature.positional[:given]
    for keyword in arguments.keywords:
        if keyword in by_position and not signature.takes_any_keyword:
            return f"takes {keyword} only by position"
        if keyword in by_name and keyword in filled:
            return f"gets {keyword} both by position and by name"
    has_stray = not signature.takes_any_keyword and not by_name.issuperset(arguments.keywords)
    if arguments.is_open or has_stray:
        return None
    supplied = {*filled, *by_name.intersection(arguments.keywords)}
    missing = [name for name in signature.required if name not in supplied]
    return f"needs {', '.join(missing)}, which this call does not give" if missing else None

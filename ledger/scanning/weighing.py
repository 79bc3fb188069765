"""Turns uses into ordinary claims, and their results into what each means for the code."""

import re
from collections.abc import Container, Iterable, Mapping

from ledger.model.claim import Claim
from ledger.model.observation import Lookup, Result
from ledger.model.outcome import Judgement, Outcome
from ledger.model.reports.scan import Checked
from ledger.scanning.arguments import misfit
from ledger.scanning.use import Guard, Use

_NOTHING = Lookup()
# What a probe advises the author of a claim, which nobody can do in a scan.
_ADVICE = re.compile(
    r"; (use )?a `\w+` probe[^;.]*|; name it in `fails_on`[^.]*|; try `dependencies_as_of[^.]*"
    r"| If failing to import refutes the claim, add `[^`]*`\."
)


def claims_for(uses: Iterable[Use], base: Claim) -> list[Claim]:
    """A claim for each name and keyword that is used, and for each name that a use rests on."""
    wanted: list[tuple[str, str | None]] = []
    for use in uses:
        wanted.append((use.dotted, use.keyword))
        wanted += [(name, None) for name in (use.made_by, *use.behind) if name]
    claims = []
    for name, keyword in dict.fromkeys(wanted):
        probe = {"parameter": name, "name": keyword} if keyword else {"attribute": name}
        claims.append(base.changed({"id": _claim_id(name, keyword), "probe": [probe]}))
    return claims


def is_guarded(use: Use) -> bool:
    """Whether this use cannot FAIL, whatever a release lacks."""
    return use.accepted is not None or use.guard == Guard.ALL


def weigh(
    use: Use, results: Mapping[str, Result], elsewhere: Container[str] = frozenset()
) -> Checked | None:
    """What the probe's answer means for this use. None where there is nothing to say.

    `elsewhere` holds the dotted names that another release has.
    """
    if use.made_by and not _is_class(results[use.made_by].lookup):
        return None
    result = results[_claim_id(use.dotted, use.keyword)]
    if use.keyword and (result.lookup is None or result.lookup.member):
        return None  # The function was not found, which its own use reports.
    lookup = result.lookup or _NOTHING
    judgement = Judgement(result.outcome, without_advice(result.reason))
    if use.through_instance and lookup.member == use.dotted:
        judgement = Judgement(Outcome.PASS, f"the class gives its instances {use.dotted}")
    call = accepted = None
    if use.arguments:
        on_instance = use.through_instance or _is_member_of(use.dotted, use.made_by)
        why = lookup.signature and misfit(use.arguments, lookup.signature, on_instance=on_instance)
        if not why:
            return None
        judgement = Judgement(Outcome.FAIL, f"{use.dotted} {why}")
        call = use.arguments.spelled()
    doubt = None
    if judgement.outcome is Outcome.FAIL:
        doubt = _readiness(use, lookup, results) or _doubt(use, lookup, elsewhere)
        if not doubt and use.accepted is not None:
            accepted = use.accepted
            doubt = f"a comment accepts it: {accepted}" if accepted else "a comment accepts it"
    elif judgement.outcome is Outcome.ERROR:
        doubt = _readiness(use, lookup, results)
    if doubt:
        judgement = Judgement(Outcome.INCONCLUSIVE, f"{judgement.reason}; but {doubt}")
    target = lookup.missing or use.dotted
    return Checked(target, use.keyword, use.file, use.line, judgement, call=call, accepted=accepted)


def without_advice(reason: str) -> str:
    return _ADVICE.sub("", reason)


def _claim_id(name: str, keyword: str | None = None) -> str:
    return f"{name}({keyword}=)" if keyword else name


def _is_class(lookup: Lookup | None) -> bool:
    return lookup is not None and not lookup.missing and lookup.type == "class"


def _is_member_of(dotted: str, holder: str | None) -> bool:
    return dotted.rpartition(".")[0] == holder


def _readiness(use: Use, lookup: Lookup, results: Mapping[str, Result]) -> str | None:
    """How the user's code gets around the trouble."""
    if use.guard & _trouble(use, lookup):
        return "the code is ready for that, or does not run this"
    for name in use.behind:
        if results[name].outcome in (Outcome.FAIL, Outcome.ERROR):
            return f"the code tries {name} first, and does without it"
    return None


def _trouble(use: Use, lookup: Lookup) -> Guard:
    """The error that this use would raise."""
    if use.keyword or use.arguments:
        return Guard.WRONG_CALL
    if use.access == "attribute":
        return Guard.MISSING_ATTRIBUTE
    if use.access == "from" and lookup.missing == use.dotted:
        return Guard.MISSING_IMPORT
    return Guard.MISSING_MODULE


def _doubt(use: Use, lookup: Lookup, elsewhere: Container[str]) -> str | None:
    """Why the user's code may work all the same."""
    if lookup.disguised:
        return "a decorator or a custom signature may accept it"
    if not lookup.missing:
        return None
    if use.through_instance and lookup.missing != use.dotted:
        return "the object may be of another class in this release"
    is_certain = lookup.type in ("module", "class")
    if use.through_instance or use.made_by:
        is_certain = is_certain and use.dotted in elsewhere
    return None if is_certain else "an object may gain attributes at run time"

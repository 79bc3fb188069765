"""Turns uses into ordinary claims, and their results into what each means for the code."""

from collections.abc import Iterable, Mapping

from ledger.model.claim import Claim
from ledger.model.lookup import Lookup
from ledger.model.observation import Result
from ledger.model.outcome import Judgement, Outcome
from ledger.model.reports.scan import Checked
from ledger.scanning.bindings import Meaning
from ledger.scanning.usage import Use


def claims_for(uses: Iterable[Use], base: Claim) -> list[Claim]:
    """A claim for each name and keyword that is used, and for each name that made an object."""
    wanted: list[tuple[str, str | None]] = []
    for use in uses:
        wanted.append((use.meaning.dotted, use.keyword))
        if use.meaning.made_by:
            wanted.append((use.meaning.made_by, None))
    claims = []
    for name, keyword in dict.fromkeys(wanted):
        probe = {"parameter": name, "name": keyword} if keyword else {"attribute": name}
        claims.append(base.changed({"id": _claim_id(name, keyword), "probe": [probe]}))
    return claims


def _claim_id(name: str, keyword: str | None = None) -> str:
    return f"{name}({keyword}=)" if keyword else name


def weigh(file: str, use: Use, results: Mapping[str, Result]) -> Checked | None:
    """What the probe's answer means for this use. None where the use is not about the vendor."""
    meaning = use.meaning
    if meaning.made_by and not _is_class(results[_claim_id(meaning.made_by)].lookup):
        return None
    result = results[_claim_id(meaning.dotted, use.keyword)]
    if use.keyword and result.lookup is None:
        return None  # The function was not found, which its own use reports.
    lookup = result.lookup or Lookup()
    judgement = Judgement(result.outcome, result.reason)
    is_bad = result.outcome is Outcome.FAIL or (result.outcome is Outcome.ERROR and meaning.guarded)
    if is_bad and (doubt := _doubt(meaning, lookup)):
        judgement = Judgement(Outcome.INCONCLUSIVE, f"{result.reason}; but {doubt}")
    return Checked(lookup.missing or meaning.dotted, use.keyword, file, use.line, judgement)


def _is_class(lookup: Lookup | None) -> bool:
    return lookup is not None and not lookup.missing and lookup.type == "class"


def _doubt(meaning: Meaning, lookup: Lookup) -> str | None:
    """Why the user's code may work all the same."""
    if meaning.guarded:
        return "the code is ready for that, or does not run this"
    if lookup.missing and (meaning.made_by or lookup.type not in ("module", "class")):
        return "an object may gain attributes at run time"
    if lookup.disguised:
        return "a decorator or a custom signature may accept it"
    return None

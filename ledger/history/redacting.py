"""Which words of a redacted output may be the secret, and other outputs without them.

Nobody says which word it was, so each one counts unless it is known to be harmless.
"""

import re
from collections.abc import Collection, Iterator

from msgspec import convert

from ledger.history.reading import History
from ledger.model.concealing import OwnRecord
from ledger.model.entry import Redaction
from ledger.model.values import Json, is_number
from ledger.system.scrubbing.scrubber import STAND_IN, Scrubber
from ledger.system.scrubbing.secret_forms import HashedWords, words_in

# The words of this tool's own sentences and of stack traces, which nobody takes for a password.
_ORDINARY = frozenset(
    """
    Error FAIL False File None PASS Traceback True after attribute available because been before
    broke cache call cannot check checked claim code command contain contains control could does
    each else equal error exists exit exited expected failed false file found from gave gives have
    import index install installed into lacks last line match matches module more most name needs
    null only output package packages printed probe raise raised recent return returned returns
    script than that then there this true value were what when where which while with without
    """.split()  # noqa: SIM905
)
# Such a key names a field, such as `exit_code`; any other is data.
_FIELD_NAME = re.compile("[a-z_]+")
_SEEN = ("observed", "details")


def suspect_words(output: Json, public: str) -> set[str]:
    """Of an entry's evidence, or the reason of a skip. A reason repeats the `public` claim."""
    if isinstance(output, str):
        reasons, seen = [output], []
    else:
        findings = output.get("probes", [])
        reasons = [each.get("reason") for each in (output, *findings)]
        seen = [finding.get(key) for finding in findings for key in _SEEN]
    return (_words(seen) | (_words(reasons) - words_in(public))) - _ORDINARY


def _words(value: Json) -> set[str]:
    return {word for text in _texts(value) for word in words_in(STAND_IN.sub(" ", text))}


def _texts(value: Json) -> Iterator[str]:
    if isinstance(value, dict):
        yield from (key for key in value if not _FIELD_NAME.fullmatch(key))
        value = list(value.values())
    if isinstance(value, list):
        for item in value:
            yield from _texts(item)
    elif isinstance(value, str) or is_number(value):
        yield str(value)


def without_words(output: Json, scrub: Scrubber) -> Json:
    """Evidence keeps its outcomes and what it read."""
    if not isinstance(output, dict):
        return scrub(output)
    kept = dict(output)
    for key in output.keys() & {"reason", *_SEEN}:
        kept[key] = scrub.observed(_with_own_fields(output[key]))
    if "probes" in output:
        kept["probes"] = [without_words(finding, scrub) for finding in output["probes"]]
    return kept


def _with_own_fields(value: Json) -> Json:
    """A stored record no longer says whether its keys are ours, so their look decides."""
    if isinstance(value, list):
        return [_with_own_fields(item) for item in value]
    if not isinstance(value, dict):
        return value
    kind = OwnRecord if all(map(_FIELD_NAME.fullmatch, value)) else dict
    return kind({key: _with_own_fields(item) for key, item in value.items()})


def redacted_words(history: History) -> dict[str, list[HashedWords]]:
    """By the id that the claim had at the time."""
    by_claim: dict[str, list[HashedWords]] = {}
    for redaction in history.corrections.redactions:
        if redaction.claim:
            by_claim.setdefault(redaction.claim, []).extend(words_of(redaction, history))
    return by_claim


def words_of(redaction: Redaction, history: History) -> list[HashedWords]:
    """Empty for a redaction that kept none."""
    stored = "words" in redaction.blobs and history.shared_blob(redaction.blobs["words"])
    return [convert(stored, HashedWords)] if stored else []


def words_of_claim(
    names: Collection[str], by_claim: dict[str, list[HashedWords]]
) -> tuple[HashedWords, ...]:
    return tuple(words for name in names for words in by_claim.get(name, ()))

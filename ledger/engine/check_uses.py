"""From uses to judged results. Each use becomes an ordinary claim, and a probe decides it.

The code around a use can then only withhold a FAIL, as when it catches the error.
"""

import re
from collections.abc import Container, Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path

from msgspec.structs import replace

from ledger.engine.batches import check_batch
from ledger.engine.run_context import RunContext
from ledger.engine.setup_context import SetupContext
from ledger.model.causes import Misfit
from ledger.model.claim import Claim
from ledger.model.observation import Lookup, Result
from ledger.model.outcome import Judgement, Outcome
from ledger.model.reports.scan import Checked, Subject
from ledger.model.values import Record
from ledger.system.scrubbing.scrubber import Scrubber
from ledger.uses.cache import cached
from ledger.uses.records import Guard, Use

_SET_ON_SELF = re.compile(rb"\bself\.(\w+)\s*(?::[^=\n]+)?(?:,[\w\s.,]*)?=(?!=)")


def check_uses(keys: Record, uses: Sequence[Use], run: RunContext, scrub: Scrubber) -> "Trial":
    """Probes the uses in the setup that `keys` declare, as a claim would: `package` and so on.

    Raises CannotCheck if that cannot be installed.
    """
    context = SetupContext.of(keys, run)
    context.environment()
    run.announce(f"checking {context.title}")
    subjects = dict.fromkeys(subject for use in uses for subject in _subjects_behind(use))
    claims = {each: claim_about(each, f"use-{n}", keys) for n, each in enumerate(subjects)}
    results = check_batch(list(claims.values()), run, scrub)
    return Trial(keys, context, uses, {each: results[claims[each].id] for each in subjects})


def claim_about(subject: Subject, claim_id: str, keys: Record, where: str = "") -> Claim:
    """The claim that is checked for a use, and saved for it. `where` ends its sentence."""
    probe: Record
    if call := subject.arguments:
        says = f"{subject.target} takes ({call})"
        options = {
            "positional": call.positional,
            "keywords": list(call.keywords),
            "partial": call.partial,
            "on_instance": call.on_instance,
        }
        probe = {"arguments": subject.target} | {k: v for k, v in options.items() if v}
    elif subject.keyword:
        says = f"{subject.target} takes {subject.keyword}"
        probe = {"parameter": subject.target, "name": subject.keyword}
    else:
        says = f"There is {subject.target}"
        # Some release ships the module, so its name is not misspelt.
        probe = {"attribute": subject.target, "own_module": True}
    return Claim({**keys, "id": claim_id, "says": f"{says}{where}.", "probe": [probe]})


def _subject_of(use: Use) -> Subject:
    if not use.arguments:
        return Subject(use.dotted, use.keyword)
    on_instance = use.through_instance or use.dotted.rpartition(".")[0] == use.made_by
    return Subject(use.dotted, arguments=replace(use.arguments, on_instance=on_instance))


def _subjects_behind(use: Use) -> Iterator[Subject]:
    """The use's own, and the names that it rests on."""
    yield _subject_of(use)
    for name in (use.dotted, use.made_by, *use.behind):
        if name:
            yield Subject(name)


class Trial:
    """What the probes found of some uses in one environment."""

    def __init__(
        self,
        keys: Record,
        context: SetupContext,
        uses: Sequence[Use],
        results: dict[Subject, Result],
    ) -> None:
        self.keys, self.context, self.uses, self.results = keys, context, uses, results

    @property
    def version(self) -> str:
        return self.context.release().version

    @cached_property
    def present(self) -> set[str]:
        """The names that are there, if only on instances."""
        return {
            subject.target
            for subject, result in self.results.items()
            if subject == Subject(subject.target)
            if result.outcome is Outcome.PASS or _lookup(result).member == subject.target
        }

    @cached_property
    def errors(self) -> list[str]:
        """Why names that the code needs could not be looked up."""
        needed = [use for use in self.uses if use.accepted is None and use.guard != Guard.ALL]
        results = (self._of_name(use.dotted) for use in needed)
        return [result.judgement.reason for result in results if not result.outcome.is_verdict]

    @property
    def imports(self) -> bool:
        return not self.errors or bool(self.present)

    @cached_property
    def missing_members(self) -> set[str]:
        """What instances are asked for, their class lacks, and no method seems to give them."""
        asked = {use.dotted for use in self.uses if use.through_instance or use.made_by}
        names = {name for name in asked if _lookup(self._of_name(name)).missing == name}
        if not names:
            return names
        key = ("set on self", self.context.environment().search_path, self.context.title)
        assigned = set(cached(key, list[str], lambda: _set_on_self(self.context.modules())))
        return {
            name
            for name in names
            if assigned.isdisjoint((name.rpartition(".")[2], ".".join(name.split(".")[-2:])))
        }

    def checked(self, others: Iterable["Trial"] = ()) -> dict[Use, Checked]:
        """What the results mean for each use, leaving out those with nothing to say.

        A member that an instance may have gained counts as missing only if another release has it.
        """
        elsewhere = {name for other in others for name in self.missing_members & other.present}
        return {use: self._weigh(use, elsewhere) for use in self.uses if self._is_telling(use)}

    def _of_name(self, name: str) -> Result:
        return self.results[Subject(name)]

    def _is_telling(self, use: Use) -> bool:
        if use.made_by:
            maker = _lookup(self._of_name(use.made_by))
            if maker.missing or maker.type != "class":
                return False
        result = self.results[_subject_of(use)]
        # A function that is not found, and a keyword that it refuses, have uses of their own.
        if use.arguments:
            return isinstance(result.cause, Misfit) and not result.cause.unknown_keywords
        if use.keyword:
            return result.lookup is not None and not result.lookup.member
        return True

    def _weigh(self, use: Use, elsewhere: Container[str]) -> Checked:
        subject, release = _subject_of(use), self.context.release()
        result = self.results[subject]
        judgement, lookup = result.judgement, _lookup(result)
        is_instance_only = use.through_instance and lookup.member == use.dotted
        doubt = accepted = None
        if is_instance_only:
            judgement = Judgement(Outcome.PASS, f"the class gives its instances {use.dotted}")
        elif result.outcome is Outcome.ERROR:
            doubt = self._way_around(use, lookup)
        elif result.outcome is Outcome.FAIL:
            doubt = self._way_around(use, lookup) or _doubt(use, lookup, elsewhere)
            if not doubt and use.accepted is not None:
                accepted = use.accepted
                doubt = f"a comment accepts it: {accepted}" if accepted else "a comment accepts it"
        if doubt:
            judgement = Judgement(Outcome.INCONCLUSIVE, f"{judgement.reason}; but {doubt}")
        if lookup.missing:
            subject = replace(subject, target=lookup.missing)
        return Checked(
            subject,
            use.file,
            use.line,
            judgement,
            release.name,
            release.version,
            accepted=accepted,
            is_instance_only=is_instance_only,
        )

    def _way_around(self, use: Use, lookup: Lookup) -> str | None:
        """How the user's code gets around the error."""
        if use.guard & _error_of(use, lookup):
            return "the code is ready for that, or does not run this"
        for name in use.behind:
            if self._of_name(name).outcome in (Outcome.FAIL, Outcome.ERROR):
                return f"the code tries {name} first, and does without it"
        return None


def _lookup(result: Result) -> Lookup:
    return result.lookup or Lookup()


def _error_of(use: Use, lookup: Lookup) -> Guard:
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


def _set_on_self(modules: Sequence[Path]) -> list[str]:
    """`Class.name` for a class without bases, as no other class's instance can be one of those."""
    files = [file for path in modules for file in (path, *path.rglob("*.py"))]
    texts = (file.read_bytes() for file in files if file.suffix == ".py" and file.is_file())
    names: set[str] = set()
    for block in (block for text in texts for block in re.split(rb"\n(?=class )", text)):
        baseless = re.match(rb"class (\w+):", block)
        prefix = baseless[1] + b"." if baseless else b""
        names.update((prefix + name).decode() for name in _SET_ON_SELF.findall(block))
    return sorted(names)

"""Weighs what the probes found of each use against the code around it, and other releases.

That can only withhold a verdict, as when the code catches the error.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Literal

from msgspec.structs import replace
from packaging.version import Version

from ledger.engine.setup_context import SetupContext
from ledger.model.causes import Abstract, Misfit
from ledger.model.observation import Description, Lookup, Result
from ledger.model.outcome import Judgement, Outcome
from ledger.model.replies import Absent, AttributeFound, Reply
from ledger.model.reports.scan import Checked, Notice, Subject
from ledger.model.requests import AttributeQuestion
from ledger.model.typed import plain
from ledger.model.values import Record
from ledger.system.scrubbing.scrubber import Scrubber
from ledger.uses.conditions import ALWAYS, Constant, Installed, as_constant
from ledger.uses.records import Guard, Use

# Through these, a class can give its subclasses another constructor than its own.
_HOOKS = ("__class__", "__init_subclass__")
_MODULES_OF_PLAIN_HOOKS = (None, "builtins", "abc", "typing", "typing_extensions")
# Through these, calling a class can give an object of another class.
_MAKERS = ("__new__.__module__", "__class__.__call__.__qualname__")
_PLAIN_MAKERS = re.compile(r"enum|namedtuple_.*|(type|EnumType|EnumMeta)\.__call__")
_OTHER_CLASS = "the object may be of another class in this release"
_METHODS = ("function", "method_descriptor")
_PROPERTIES = ("property", "cached_property", "getset_descriptor")


def subject_of(use: Use) -> Subject:
    on_instance = use.through_instance or use.holder == use.made_by
    if use.arguments:
        return Subject(use.dotted, arguments=replace(use.arguments, on_instance=on_instance))
    if use.is_name:
        return Subject(use.dotted, on_instance=on_instance)
    return Subject(use.dotted, use.keyword, override=use.override, defines=use.defines)


def module_of(use: Use) -> Subject | None:
    """The submodule that an import needs. Its name may be found even so, as an attribute."""
    name = {"import": use.dotted, "from": use.holder}.get(use.access, "")
    return Subject(name, is_module=True) if "." in name and not use.in_string else None


def question_about(name: str) -> AttributeQuestion:
    return AttributeQuestion(name, details=("notices",))


def modules_of_hooks(use: Use) -> list[str]:
    return [f"{use.dotted}.{hook}.__module__" for hook in _HOOKS if use.inherited]


def names_of_makers(use: Use) -> list[str]:
    cls = use.holder if use.through_instance else use.made_by
    return [f"{cls}.{maker}" for maker in _MAKERS if cls]


class Trial:
    """What the probes found of some uses in one environment."""

    def __init__(
        self,
        keys: Record,
        context: SetupContext,
        uses: Sequence[Use],
        results: dict[Subject, Result],
        replies: dict[AttributeQuestion, Reply],
        scrub: Scrubber,
    ) -> None:
        self.keys, self.context, self.uses, self.results = keys, context, uses, results
        self._replies, self._scrub = replies, scrub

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
        needed = [
            use
            for use in self._running
            if not (use.in_string or use.through_instance) and use.override is None
        ]
        results = (self._of_name(use.dotted) for use in needed)
        return [result.judgement.reason for result in results if not result.outcome.is_verdict]

    @property
    def imports(self) -> bool:
        return not self.errors or bool(self.present)

    @cached_property
    def missing_members(self) -> set[str]:
        """Names that are not here, but count as missing only if another release has them."""
        return {
            use.dotted
            for use in self.uses
            if use.is_name and not use.is_implied
            if (lookup := _lookup(self.results[subject_of(use)])).missing
            if use.in_string or (lookup.missing == use.dotted and _is_of_an_object(use, lookup))
        }

    def checked(
        self, others: Iterable["Trial"] = (), *, trusts_classes: bool = False
    ) -> dict[Use, Checked]:
        """What the results mean for each use, leaving out those with nothing to say.

        Some uses are broken only if they are sound in one of the `others`. With `trusts_classes`,
        an object's missing member needs no such witness: the caller knows how sure its class is.
        """
        others = list(others)
        mistaken = {use.holder for use in self.uses if self._shows_other_class(use, others)}
        rows = {}
        for use in self.uses:
            is_sound_elsewhere = any(other._is_sound(use) for other in others)
            if trusts_classes and subject_of(use).on_instance and not self._may_make_others(use):
                is_sound_elsewhere = True
            if self._is_telling(use, is_sound_elsewhere):
                is_mistaken = use.through_instance and use.holder in mistaken
                rows[use] = self._weigh(use, is_sound_elsewhere, is_mistaken)
            if judgement := self._call_of_property(use, others):
                rows[use] = self._row(use, subject_of(use), judgement)
        # A class that is gone is reported once, and not again for each member of its objects.
        gone = {row.subject for row in rows.values() if row.judgement.outcome is Outcome.FAIL}
        return {
            use: row
            for use, row in rows.items()
            if not (
                use.through_instance and row.subject in gone and row.subject.target != use.dotted
            )
        }

    def notices(self, others: Iterable["Trial"] = ()) -> list[Notice]:
        """What this release deprecates, and the defaults that it changed since an earlier one."""
        earlier = [other for other in others if Version(other.version) < Version(self.version)]
        earlier.sort(key=lambda other: Version(other.version))
        package = self.context.release().name
        notices: dict[tuple[str, str, str, int], Notice] = {}
        for use in self._running:
            remarks: list[tuple[Literal["deprecated", "default"], Subject, str]] = []
            if words := self._deprecation(use):
                remarks.append(("deprecated", Subject(use.dotted, use.keyword), words))
            for other in earlier:
                for name, before, now in self._changed_defaults(use, other):
                    change = f"the default of {name} is {now}, and was {before} in {other.version}"
                    remarks.append(("default", Subject(use.dotted, name), change))
            for kind, subject, reason in remarks:
                key = kind, str(subject), use.file, use.line
                notices.setdefault(key, Notice(*key, package, self.version, self._scrub(reason)))
        return list(notices.values())

    @cached_property
    def _installed(self) -> Installed:
        environment, modules = self.context.environment(), self.context.modules()
        installed = Installed.of(
            environment.pins, str(environment), self.version, modules, self.present
        )
        foreign = {
            question.target: isinstance(reply, AttributeFound)
            for question, reply in self._replies.items()
            if isinstance(reply, AttributeFound | Absent)
        }
        constants = {
            question.target: value
            for question in self._replies
            if question.wants_value and (value := self._constant(question)) is not None
        }
        return replace(installed, foreign=foreign, constants=constants)

    def _constant(self, question: AttributeQuestion) -> Constant | None:
        """Only a module's counts: what an object holds, such as a setting, may change."""
        reply = self._replies[question]
        holder = self._replies[AttributeQuestion(question.target.rpartition(".")[0])]
        match holder, reply:
            case AttributeFound(type="module"), AttributeFound("int" | "str" | "tuple", value):
                return as_constant(plain(value.decoded())) if value else None
        return None

    def _found(self, name: str) -> AttributeFound | None:
        reply = self._replies.get(question_about(name))
        return reply if isinstance(reply, AttributeFound) else None

    @cached_property
    def _running(self) -> list[Use]:
        """The uses that the code comes to with this release, and that no comment accepts."""
        return [
            use
            for use in self.uses
            if use.accepted is None and use.guard != Guard.ALL
            if self._installed.holds(use.condition)
        ]

    def _description(self, name: str) -> Description:
        found = self._found(name)
        return found.description if found and found.description else Description()

    def _deprecation(self, use: Use) -> str | None:
        """The vendor's words."""
        description = self._description(use.dotted)
        if use.keyword:
            return description.deprecated_keywords.get(use.keyword)
        return description.deprecated if not use.arguments and use.override is None else None

    def _changed_defaults(self, use: Use, earlier: "Trial") -> Iterator[tuple[str, str, str]]:
        """Each parameter that the call leaves out and whose default differs, with both defaults."""
        call, found = subject_of(use).arguments, self._found(use.dotted)
        if not call or call.partial or not found or not found.signature:
            return
        if not earlier._installed.holds(use.condition):
            return
        count = call.positional + (found.signature.is_bound or call.on_instance)
        given = {*found.signature.positional[:count], *call.keywords}
        before = earlier._description(use.dotted).defaults
        for name, default in self._description(use.dotted).defaults.items():
            if name not in given and before.get(name, default) != default:
                yield name, before[name], default

    def _of_name(self, name: str) -> Result:
        return self.results[Subject(name)]

    def _unimportable(self, use: Use) -> Subject | None:
        """The use's module, where that says more than its name does."""
        if not (module := module_of(use)):
            return None
        of_name, of_module = self._of_name(use.dotted).outcome, self.results[module].outcome
        is_worse = of_name is Outcome.PASS and of_module is not Outcome.PASS
        return module if is_worse or of_name is of_module is Outcome.FAIL else None

    def _is_sound(self, use: Use) -> bool:
        if use.is_name:
            return not self.present.isdisjoint((use.dotted, *use.counterparts))
        result = self.results.get(subject_of(use))
        return result is not None and result.outcome is Outcome.PASS

    def _shows_other_class(self, use: Use, others: list["Trial"]) -> bool:
        """Code written for this release reads a member that the class never had for that code.

        So here the object is not of the class that it is annotated with.
        """
        if not (use.through_instance and use.is_name) or use.condition == ALWAYS:
            return False
        is_absent = _lookup(self.results[subject_of(use)]).missing == use.dotted
        if not is_absent or not self._installed.holds(use.condition):
            return False
        alike = (other for other in (self, *others) if other._installed.holds(use.condition))
        return not any(other._is_sound(use) for other in alike)

    def _call_of_property(self, use: Use, others: list["Trial"]) -> Judgement | None:
        """A method that became a property is still there, and may no longer be called."""
        if not use.is_name or self._type_of(use.dotted) not in _PROPERTIES:
            return None
        # A scan gives each distinct use once, so the place cannot tell which call is this one's.
        if not any(other.arguments and other.dotted == use.dotted for other in self._running):
            return None
        for other in others:
            if other._type_of(use.dotted) in _METHODS:
                reason = f"{use.dotted} is called, and is a method in {other.version} but not here"
                return Judgement(Outcome.INCONCLUSIVE, reason)
        return None

    def _type_of(self, name: str) -> str | None:
        found = self._found(name)
        return found.type if found else None

    def _is_telling(self, use: Use, is_sound_elsewhere: bool) -> bool:
        if use.made_by:
            maker = _lookup(self._of_name(use.made_by))
            if maker.missing or maker.type != "class":
                return False
        result = self.results[subject_of(use)]
        # A function that is not found, and a keyword that it refuses, have uses of their own.
        if use.arguments:
            return isinstance(result.cause, Misfit) and not result.cause.unknown_keywords
        if use.keyword:
            return result.lookup is not None and not result.lookup.member
        if use.defines is not None:
            return isinstance(result.cause, Abstract)
        # A method that the base lacks is the subclass's own, and a text may be no name at all.
        if use.override is not None:
            return self._of_name(use.dotted).outcome is Outcome.PASS
        may_be_own = use.in_string or use.is_implied
        return not may_be_own or result.outcome is Outcome.PASS or is_sound_elsewhere

    def _weigh(self, use: Use, is_sound_elsewhere: bool, is_mistaken: bool) -> Checked:
        subject = self._unimportable(use) or subject_of(use)
        result = self.results[subject]
        judgement, lookup = result.judgement, _lookup(result)
        doubt = accepted = way_around = None
        if result.outcome is Outcome.ERROR and use.in_string:
            doubt = "it is only named in a string"
        elif result.outcome is Outcome.ERROR:
            doubt = way_around = self._way_around(use, lookup)
            if use.through_instance and not doubt:
                doubt = "only the object's inferred class leads to that import"
        elif result.outcome is Outcome.FAIL:
            way_around = self._way_around(use, lookup)
            doubt = way_around or self._doubt(use, lookup, is_sound_elsewhere, is_mistaken)
            if not doubt and use.accepted is not None:
                accepted = use.accepted
                doubt = f"a comment accepts it: {accepted}" if accepted else "a comment accepts it"
        elif lookup.positional_only:
            doubt = "it is positional-only"
        if doubt:
            judgement = Judgement(Outcome.INCONCLUSIVE, f"{judgement.reason}; but {doubt}")
        if lookup.missing and lookup.missing != use.dotted:
            subject = Subject(lookup.missing)
        return replace(
            self._row(use, subject, judgement),
            accepted=accepted,
            replacement=_replacement(use, lookup) if judgement.outcome is Outcome.FAIL else None,
            guarded=bool(way_around) and self._installed.holds(use.condition) is not None,
        )

    def _row(self, use: Use, subject: Subject, judgement: Judgement) -> Checked:
        release = self.context.release()
        return Checked(subject, use.file, use.line, judgement, release.name, release.version)

    def _way_around(self, use: Use, lookup: Lookup) -> str | None:
        """How the user's code gets around the error."""
        if use.guard & _error_of(use, lookup):
            return "the code is ready for that, or does not run this"
        for name in use.behind:
            is_refused = any(self._unimportable(each) for each in self.uses if each.dotted == name)
            if is_refused or self._of_name(name).outcome in (Outcome.FAIL, Outcome.ERROR):
                return f"the code tries {name} first, and does without it"
        return self._installed.why_not_reached(use.condition)

    def _doubt(
        self, use: Use, lookup: Lookup, is_sound_elsewhere: bool, is_mistaken: bool
    ) -> str | None:
        """Why the user's code may work all the same."""
        if lookup.disguised:
            return "a decorator or a custom signature may accept it"
        if lookup.handed_on and use.among_bases:
            return "another base of the class may take it"
        if is_mistaken or not self.present.isdisjoint(use.counterparts):
            return _OTHER_CLASS
        if use.override is not None and not is_sound_elsewhere:
            return "it fits no other release that was tried, so it may be meant to differ"
        if self._own_hooks(modules_of_hooks(use)) and not is_sound_elsewhere:
            return "the class may give its subclasses another constructor"
        if self._may_make_others(use) and not is_sound_elsewhere:
            return "calling the class may give an object of another class"
        if not lookup.missing:
            return None
        if use.through_instance and lookup.missing != use.dotted:
            return _OTHER_CLASS
        is_certain = lookup.type in ("module", "class", "proxy")
        if _is_of_an_object(use, lookup):
            is_certain = is_certain and is_sound_elsewhere and lookup.missing == use.dotted
        return None if is_certain else "an object may gain attributes at run time"

    def _may_make_others(self, use: Use) -> bool:
        return not all(map(_PLAIN_MAKERS.fullmatch, self._own_hooks(names_of_makers(use))))

    def _own_hooks(self, names: list[str]) -> list[str]:
        """The values of these names, but for modules whose hooks change nothing."""
        replies = [self._found(name) for name in names]
        modules = [reply.value.decoded() for reply in replies if reply and reply.value]
        return [str(module) for module in modules if module not in _MODULES_OF_PLAIN_HOOKS]


def _lookup(result: Result) -> Lookup:
    return result.lookup or Lookup()


def _error_of(use: Use, lookup: Lookup) -> Guard:
    """The error that this use would raise."""
    if not use.is_name:
        return Guard.WRONG_CALL
    if use.access == "attribute":
        return Guard.MISSING_ATTRIBUTE
    if use.access == "from" and lookup.missing == use.dotted:
        return Guard.MISSING_IMPORT
    return Guard.MISSING_MODULE


def _is_of_an_object(use: Use, lookup: Lookup) -> bool:
    return use.through_instance or bool(use.made_by) or lookup.type == "proxy"


def _replacement(use: Use, lookup: Lookup) -> str | None:
    if not lookup.similar:
        return None
    if lookup.missing:
        return f"{lookup.missing.rpartition('.')[0]}.{lookup.similar[0]}"
    return f"{lookup.similar[0]}=" if use.keyword else None

"""A source of statements: the names, keywords and calls in the README's and the docs' code."""

import re
from collections.abc import Sequence
from functools import cache, cached_property

from msgspec import Struct

from ledger.drafting.interface import Drafted, Subject, claim_id, first_words
from ledger.drafting.mentions import Mention, mentions_in
from ledger.drafting.pages import Page, pages_of
from ledger.ecosystems.module_names import module_names
from ledger.engine.check_uses import Trial, check_uses, claim_about
from ledger.engine.run_context import RunContext
from ledger.engine.weigh_uses import subject_of
from ledger.model.observation import Result
from ledger.model.outcome import Judgement, Outcome
from ledger.model.reports import scan
from ledger.model.reports.draft import Origin, Statement, StatementKind
from ledger.system.files import files_under
from ledger.system.scrubbing.scrubber import Scrubber

_PLACEHOLDER = re.compile(r"(?i:my|your|some|foo|bar|baz)(?![a-z])|(?i:xxx|xyz)")
_STAND_IN = re.compile(r"\b(?:from|import) (\w+)_(?:package|library|module|name)\b")
_DEFINED = re.compile(r"\b(?:def|class) +(\w+)")
_MEMBER = re.compile(r"""(?:\b(?:self|cls)\.|["'](?=\w+["']))(\w+)""")
_IMPORTED = re.compile(r"(?m)^[ >]*import ([\w.]+) *(?:#|$)")
_INSTALLED = re.compile(r"\b(?:install|add) +(.*)")
_INSTALLER = re.compile(r"\b(pip3?|uv|conda|poetry|pdm) ")
# As a method, a variable, a field, or a text that `setattr` may be given.
_SPELLED = re.compile(rb"\bdef +(\w+)|\b(\w+)(?: *[:=]|[\"'])")


class _Weighed(Struct, frozen=True):
    about: scan.Subject
    mention: Mention
    judgement: Judgement


def draft_page_uses(subject: Subject, run: RunContext, scrub: Scrubber) -> Drafted:
    found, search_path = pages_of(subject), subject.context.environment().search_path
    modules = sorted(set(module_names(subject.context.modules(), search_path)))
    read = mentions_in(found.pages, modules, search_path)
    passed_over = [*found.passed_over, *read.passed_over]
    missed = not read.is_whole or (bool(found.unread) and not found.lacks_sdist)
    drafted = Drafted(
        passed_over=passed_over, pages=len(found.pages), blocks=read.blocks, missed_pages=missed
    )
    drafted.unread.update(dict.fromkeys(found.unread))
    for number, page in enumerate(found.pages):
        if number in read.partly_read or not read.is_whole:
            drafted.unread[page.location] = page.text
    if not read.mentions:
        return drafted
    uses = list(dict.fromkeys(mention.use for mention in read.mentions))
    trial = check_uses(subject.base.definition, uses, run, scrub)
    lines = [page.text.split("\n") for page in found.pages]
    for each in _Weigher(trial, found.pages).distinct(read.mentions):
        number, judgement = each.mention.page, each.judgement
        statement = _statement(each, found.pages[number], lines[number], subject)
        drafted.statements.append(statement)
        # What accuses the vendor is checked once more, as the very claim that can be saved.
        if judgement.outcome in (Outcome.PASS, Outcome.INCONCLUSIVE):
            drafted.settled.append(Result(statement.claim, judgement.outcome, judgement.reason))
    return drafted


def _statement(each: _Weighed, page: Page, lines: list[str], subject: Subject) -> Statement:
    about, line = each.about, each.mention.line
    quote = first_words(lines[line - 1])[:200]
    where = "the README" if page.origin is Origin.README else page.path
    source = {"by": "vendor", "readme": page.location, "quote": quote}
    keys = {**subject.base.definition, "source": source}
    words = [about.target, about.keyword or about.arguments, about.is_module and "module", "shown"]
    name = claim_id("-".join(str(word) for word in words if word))
    claim = claim_about(about, name, keys, f", as {where} shows")
    kind = StatementKind.KEYWORD if about.keyword or about.arguments else StatementKind.NAME
    return Statement(kind, about.target, about.keyword, quote, claim, page.origin, page.path, line)


class _OwnWords(Struct, frozen=True):
    """What a page brings itself, and so does not ask of the package."""

    # Its definitions, and the words of what it installs: an extra, or a sibling package.
    names: set[str]
    # Its own subclass may have any member, and a name in quotes may be made into one.
    members: set[str]
    # After `import driver_package`, "driver" stands for the reader's choice.
    stand_ins: set[str]
    # Modules that it imports and never reads from, so for what importing them does.
    plugins: set[str]


def _own_words(text: str) -> _OwnWords:
    commands = "\n".join(filter(_INSTALLER.search, text.split("\n")))
    installed = " ".join(_INSTALLED.findall(commands))
    words = re.findall(r"[a-z0-9]+", installed) + re.findall(r"\w+", installed)
    names = {*_DEFINED.findall(text), *words}
    plugins = {module for module in set(_IMPORTED.findall(text)) if f"{module}." not in text}
    return _OwnWords(names, set(_MEMBER.findall(text)), set(_STAND_IN.findall(text)), plugins)


class _Weigher:
    """A name that is really absent is not always the fault of the page that has it."""

    def __init__(self, trial: Trial, pages: Sequence[Page]) -> None:
        self._trial, self._pages = trial, pages
        self._own_words = cache(_own_words)

    def distinct(self, mentions: list[Mention]) -> list[_Weighed]:
        """Each subject once: where it first fails, or else where it first stands."""
        rows = self._trial.checked(trusts_classes=True)
        chosen: dict[tuple[str, bool], _Weighed] = {}
        for mention in mentions:
            if row := rows.get(mention.use):
                each = _Weighed(row.subject, mention, self._judgement(mention, row))
                known = chosen.get(key := (str(each.about), each.about.is_module))
                fails = each.judgement.outcome is Outcome.FAIL
                if not known or (fails and known.judgement.outcome is not Outcome.FAIL):
                    chosen[key] = each
        return list(chosen.values())

    def _judgement(self, mention: Mention, row: scan.Checked) -> Judgement:
        outcome, reason = row.judgement.outcome, row.judgement.reason
        if outcome is Outcome.FAIL and (doubt := self._doubt(mention, row.subject)):
            return Judgement(Outcome.INCONCLUSIVE, f"{reason}; but {doubt}")
        # Whose fault it is that a module does not import is a statement of its own.
        findings = self._trial.results[subject_of(mention.use)].findings
        if outcome is Outcome.ERROR and any(finding.exception for finding in findings):
            return Judgement(Outcome.INCONCLUSIVE, reason)
        return row.judgement

    def _doubt(self, mention: Mention, about: scan.Subject) -> str | None:
        name, use = about.target.rpartition(".")[2], mention.use
        is_inferred = (use.through_instance or use.made_by) and not mention.is_made_here
        if is_inferred and mention.is_loose:
            return "the variable is from another part of the page"
        if about.keyword or about.arguments:
            if is_inferred and self._may_be_overridden(about):
                return "the object may be of a subclass, whose method takes that"
            return "it may be a placeholder" if _PLACEHOLDER.match(about.keyword or "") else None
        own = self._own_words(self._pages[mention.page].text)
        if _PLACEHOLDER.match(name) or name[0] == "_" or own.stand_ins & {*name.split("_")}:
            return "it may be a placeholder"
        if name in own.names:
            return "the page itself defines or installs something of that name"
        package = about.target.partition(".")[0]
        if use.access == "attribute" and any(package in each for each in own.plugins - {package}):
            return "the page imports a plugin, which may add that"
        if about.on_instance and name in own.members:
            return "the page may have given the object that member"
        if is_inferred and name.encode() in self._spelled_in_package:
            return "the object may be of a subclass, or of another class that has it"
        return None

    def _may_be_overridden(self, about: scan.Subject) -> bool:
        """By the source, since the subclass may be in a plugin that nothing has imported."""
        *_, holder, method = about.target.encode().split(b".")
        if not re.search(rb"class \w+\([^)]*\b%b\b" % holder, self._source):
            return False
        signatures = re.findall(rb"(?s)def %b\((.*?)\) *(?::|->)" % method, self._source)
        taken = rb"\b%b\b|\*\*" % (about.keyword or "").encode()
        return len(signatures) > 1 and any(re.search(taken, each) for each in signatures)

    @cached_property
    def _spelled_in_package(self) -> set[bytes]:
        return {name for found in _SPELLED.findall(self._source) for name in found}

    @cached_property
    def _source(self) -> bytes:
        files = files_under(map(str, self._trial.context.modules()), lambda _: False)
        return b"\n".join(file.read_bytes() for file in files if file.suffix in (".py", ".pyi"))

"""A source of statements: the extras in the install commands of the README and the docs."""

import re
from collections.abc import Iterator
from itertools import takewhile

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from ledger.drafting.interface import Drafted, Subject, vendors_claim
from ledger.drafting.pages import Page, pages_of
from ledger.drafting.programs import WRONG
from ledger.model.reports.draft import Origin, Statement, StatementKind

# To the end of the command: that of its line or its inline code, a comment, or the next command.
_COMMAND = re.compile(
    r"\b(?:pip[\d.x]* install|uv tool install|pipenv install|(?:uv|poetry|pdm|rye) add) +"
    r"(?:(?! #|&&|\|\|)[^`;])*"
)
_WORD = re.compile(r"""(?:"[^"]*"|'[^']*'|\[[^][]*\]|[^\s"'])+""")
_WITH_EXTRAS = re.compile(r"([\w.-]+|\./)(\[[^][]+\](?:[<>=!~][\w<>=!~.,* ]*[\w*])?)[.,:)]*")
_PLACEHOLDER = re.compile(
    r"(?:.*-)?(?:extra|feature|option|group|name|provider|backend|integration|plugin|package"
    r"|dependency|dependencie|dep|driver|foo|bar|baz|xxx|xyz|etc|[abcxyz])s?-?(?:\d|[a-c]|name)?"
    r"|(?:my|your|some|other)-.*|.*-here"
)
# After one of these, the project or the release may be another.
_FROM_ELSEWHERE = re.compile(r"@ |://|--pre\b")
_LONGEST_LINE = 1000
# How far above a command to look for a `cd`, and for words that take the command back.
_LINES_OF_STEPS, _LINES_OF_LEAD = 60, 4


def draft_extras(subject: Subject) -> Drafted:
    """One statement for each extra, where it first stands."""
    release, drafted, seen = subject.context.release(), Drafted(), set()
    for page in pages_of(subject).pages:
        for line, command, extra in extras_in(page, release.name, release.version):
            if canonicalize_name(extra) not in seen:
                seen.add(canonicalize_name(extra))
                if is_placeholder(extra) and not _is_provided(extra, subject):
                    drafted.passed_over.append("extras that look like placeholders")
                else:
                    drafted.statements.append(_statement(extra, command, page, line, subject))
    return drafted


def extras_in(page: Page, name: str, version: str) -> Iterator[tuple[int, str, str]]:
    """The line, the command's words on it and the extra, for each that it asks of this release."""
    lines = page.text.split("\n")
    for number, line in enumerate(lines):
        if "[" not in line or len(line) > _LONGEST_LINE:
            continue
        above = lines[max(number - _LINES_OF_STEPS, 0) : number + 1]
        begun = _continued(above[:-1])
        for command in _COMMAND.finditer(begun + line):
            is_taken_back = any(map(WRONG.search, above[-_LINES_OF_LEAD:]))
            if is_taken_back or _FROM_ELSEWHERE.search(command[0]):
                continue
            here = command.string[max(command.start(), len(begun)) : command.end()].strip()
            for word in _WORD.findall(here):
                # Quotes and backslashes only keep the brackets from the shell.
                found = _WITH_EXTRAS.fullmatch(re.sub(r"""["'\\]""", "", word))
                if not found:
                    continue
                is_here = found[1] in (".", "./") and _is_at_the_top(page, "\n".join(above), name)
                if is_here or canonicalize_name(found[1]) == canonicalize_name(name):
                    for extra in _extras_for(version, found[2]):
                        yield number + 1, here, extra


def _continued(above: list[str]) -> str:
    """The last of these lines that end in a backslash, joined as a shell would."""
    lines = list(takewhile(lambda line: line.endswith("\\"), reversed(above)))
    return "".join(line[:-1] for line in reversed(lines))[-_LONGEST_LINE:]


def _is_at_the_top(page: Page, above: str, name: str) -> bool:
    """Whether `.` is this project. In the docs, it is often the reader's own."""
    folders = re.findall(r"\bcd +([^\s`;&]+)", above)
    if folders:
        return canonicalize_name(folders[-1].rstrip("/")) == canonicalize_name(name)
    return page.origin is Origin.README and "git clone" not in above


def _extras_for(version: str, extras_and_pin: str) -> list[str]:
    try:
        requirement = Requirement(f"any{extras_and_pin}")
    except InvalidRequirement:
        return []
    is_meant = requirement.specifier.contains(version, prereleases=True)
    return sorted(requirement.extras) if is_meant else []


def is_placeholder(extra: str) -> bool:
    return extra.isupper() or bool(_PLACEHOLDER.fullmatch(canonicalize_name(extra)))


def _is_provided(extra: str, subject: Subject) -> bool:
    provided = re.findall(r"(?mi)^Provides-Extra: *(\S+)", subject.context.metadata())
    return canonicalize_name(extra) in map(canonicalize_name, provided)


def _statement(extra: str, command: str, page: Page, line: int, subject: Subject) -> Statement:
    name = subject.context.release().name
    words = f"{canonicalize_name(name)}-extra-{canonicalize_name(extra)}"
    says, probe = (
        f"{name} has the extra {extra}.",
        {"metadata": "Provides-Extra", "contains": extra},
    )
    claim = vendors_claim(subject.base, words, says, probe, readme=page.location, quote=command)
    return Statement(StatementKind.EXTRA, name, extra, command, claim, page.origin, page.path, line)

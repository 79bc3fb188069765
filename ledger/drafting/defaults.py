"""The default that an entry states, if it is one plain literal with no condition or unit."""

import ast
import math
import re
import warnings

from msgspec import Struct

from ledger.drafting.entries import Entry
from ledger.model.values import Json, fold

_BEFORE_VALUE = r"(?= (?:[^a-z]|(?:None|True|False)\b))"
_CLAUSE_START = r"(?:(?<=[^\w\s])|(?<=[^\w\s] ))"
# After any other word, as in "the server's default is", it may be something else's default.
_ANNOUNCEMENT = re.compile(
    rf"(?:{_CLAUSE_START}|\b(?:the|(?P<subject>it|this|and)|optional) |(?-i:(?=D)))"
    rf"\bdefaults?(?: value)?(?: to\b:?| is\b:?| ?[:=]|{_BEFORE_VALUE}) ?"
    rf"|{_CLAUSE_START}by default[,:]?{_BEFORE_VALUE} ",
    re.IGNORECASE,
)
_MENTION = re.compile(r"\bby default\b|\bdefaults?(?: value)?(?: to\b| is\b| ?[:=])", re.IGNORECASE)
_ATOM = (
    r"""(?:None|True|False|true|false|"[^"]*"|'[^']*'"""
    r"|[-+]?(?:\d+(?:_\d+)*(?:\.\d+)?|\.\d+)(?:[eE][-+]?\d+)?)"
)
_LITERAL = re.compile(
    rf"(?::[\w:]+:)?(?P<markup>`{{0,2}}|\*{{1,2}})"
    rf"(?P<literal>{_ATOM}|[(\[](?:{_ATOM}(?:, ?{_ATOM})*,?)?[)\]])(?P=markup)"
)
# What stands before the literal in "False by default".
_LEAD_IN = re.compile(
    r"(?:(?<=[.:;,] )|(?<=\())(?:(?P<subject>[Ii]t|[Tt]his) is )?(?:[Ss]et to )?"
    rf"(?={_LITERAL.pattern} by default\b)"
)
_UNSET = r"if (?:not (?:given|specified|provided|set|supplied|passed)|omitted|unspecified|unset)"
# What may follow the literal: the end of the statement, or a remark on what it means.
_ENDING = re.compile(
    rf"$|[.;](?= |$|\))|[)\]]|,(?= (?:which|meaning|i\.e\.|optional))|(?= {_UNSET})"
    r"|(?= \([a-zA-Z]+ )|(?= (?!MB|KB|GB|Hz)[A-Z][a-z]+ )"
)
_CONDITION = re.compile(
    rf"\b(?!{_UNSET})(?:if|when|unless|otherwise|else|except|but|depending|previously)\b",
    re.IGNORECASE,
)
_SENTENCE_END = re.compile(r"(?<!\be\.g)(?<!\bi\.e)[.!?](?= |$)|(?= Default)")
# A list item, a key of a mapping, an example or a note on versions has defaults of its own.
_NESTED = re.compile(r" *(?:[-*+] |\.\. |>>>|(?![Dd]efault)[`'\"]*\w+[`'\"]*(?: \(.*\))? ?: )")
_CONTAINER = re.compile(
    r"(?!.*(?: or |\|))(?:list|dict|mapping|sequence|iterable)\b", re.IGNORECASE
)
_ASIDE_ON_A_NAME = re.compile(
    r"""(?P<mark>[`'"])(?!None|True|False)(?P<name>[^\W\d]\w*)(?P=mark)+ \((?P<type>[^()]*)$"""
)
_QUOTED_SUBJECT = re.compile(r"""[`'"](\w+)[`'"]+ $""")
# As in "An address, optionally with a port (defaults to 443)".
_ASIDE_ON_A_PART = re.compile(r"\b(?:with|including|plus|optionally)(?: \w+){1,3} \($")


class StatedDefault(Struct, frozen=True):
    value: Json
    spelling: str
    # The entry from its start to the end of the statement.
    words: str


def mentions_default(entry: Entry) -> bool:
    return bool(_announcements(entry) or _MENTION.search(_own_words(entry), _after_name(entry)))


def stated_default(entry: Entry) -> StatedDefault | None:
    if entry.is_shared:
        return None
    stated = [_literal_after(announcement, entry) for announcement in _announcements(entry)]
    if not stated or not stated[0]:
        return None
    if all(other and other.value == stated[0].value for other in stated):
        return stated[0]
    return None


def _announcements(entry: Entry) -> list[re.Match[str]]:
    """Each ends where a default's value would begin."""
    words, start = _own_words(entry), _after_name(entry)
    return [*_ANNOUNCEMENT.finditer(words, start), *_LEAD_IN.finditer(words, start)]


def _own_words(entry: Entry) -> str:
    lines = entry.lines[:1]
    for line in entry.lines[1:]:
        if _NESTED.match(line) or lines[-1].endswith("::"):
            break
        lines.append(line)
    return fold(" ".join(lines))


def _after_name(entry: Entry) -> int:
    """A parameter may itself be called `default`."""
    words = re.finditer(r"\w+", fold(entry.lines[0]))
    return next((word.end() for word in words if word[0] == entry.name), 0)


def _literal_after(announcement: re.Match[str], entry: Entry) -> StatedDefault | None:
    words = announcement.string
    literal = _LITERAL.match(words, announcement.end())
    opening = words[: announcement.start()]
    if not literal or _may_be_anothers(announcement, literal["literal"], entry):
        return None
    end = literal.end()
    if announcement.re is _LEAD_IN:
        end += len(" by default")
    # In NumPy style the first line holds only the type and the default.
    if end != len(fold(entry.lines[0])) or entry.lines[0].startswith((" ", ":")):
        if not (ending := _ENDING.match(words, end)):
            return None
        before = _SENTENCE_END.split(words[: announcement.end()])[-1]
        after = "" if ending[0] in (")", "]") else _SENTENCE_END.split(words[end:])[0]
        is_aside = opening.endswith(("(", "["))
        if _CONDITION.search(after) or (not is_aside and _CONDITION.search(before)):
            return None
        end = ending.end()
    try:
        return StatedDefault(_value(literal["literal"]), literal["literal"], words[:end])
    except (ValueError, SyntaxError):
        return None


def _may_be_anothers(announcement: re.Match[str], spelling: str, entry: Entry) -> bool:
    """Whether the default may be that of a key, of an item, or of a thing that is mentioned."""
    opening = announcement.string[: announcement.start()]
    if opening.count("{") > opening.count("}") or _ASIDE_ON_A_PART.search(opening):
        return True
    description = opening[len(fold(entry.head)) :]
    # In a piece of code, such as `field(int, default=0)`.
    if len(re.findall("`+", description)) % 2 and not description.endswith("`"):
        return True
    # As in "An omitted `paused` defaults to false".
    if (quoted := _QUOTED_SUBJECT.search(description)) and announcement[0].startswith("defaults"):
        return quoted[1] != entry.name
    is_single_value = spelling != "None" and not spelling.startswith(("(", "["))
    if description and is_single_value and _CONTAINER.match(entry.annotation):
        return True
    if aside := _ASIDE_ON_A_NAME.search(description):
        # As in "either 'a' or 'b' (default 'a')", where no key is meant.
        is_choice = aside["mark"] != "`" and not aside["type"] and spelling[0] in "'\""
        return aside["name"] != entry.name and not is_choice
    if not announcement["subject"]:
        return False
    # "It defaults" and "and defaults" speak of whatever their sentence began with.
    sentence = _SENTENCE_END.split(description)[-1].lstrip(" (`*")
    own_subject = rf"$|(?:it|this|optional|{_UNSET}|{entry.name})\b"
    return not re.match(own_subject, sentence, re.IGNORECASE)


def _value(spelling: str) -> Json:
    if spelling in ("true", "false"):
        return spelling == "true"
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # Of escapes such as "\d".
        value = ast.literal_eval(spelling)
    items = value if isinstance(value, list | tuple) else [value]
    for item in items:
        if isinstance(item, float) and not math.isfinite(item):
            raise ValueError("a claim cannot hold this number")
        if isinstance(item, str):
            item.encode()  # Nor a lone surrogate.
    return list(value) if isinstance(value, tuple) else value

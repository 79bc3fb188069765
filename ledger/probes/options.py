"""The shapes that several kinds share, matchers among them."""

import posixpath
import re
import sys
from collections.abc import Iterator
from typing import TypeVar

from msgspec import Struct, convert

from ledger.ecosystems import ECOSYSTEMS
from ledger.model.claim import Claim, Probe
from ledger.model.issues import parse_ref
from ledger.model.matchers import Matchers
from ledger.model.shapes import Choice, Either, Fields, Flag, ListOf, Literal, MapOf, Number, Text

_Options = TypeVar("_Options", bound=Struct)


def _regular_expression(pattern: str) -> str:
    try:
        re.compile(pattern)
    except (re.error, RecursionError, OverflowError) as error:
        raise ValueError(f"it is no regular expression ({error}). Escape special signs.") from None
    return pattern


def _path(path: str) -> str:
    from ledger.readers.paths import check_path

    return check_path(path)


def _figure(text: str) -> str:
    from ledger.judge.values.figures import parse_figure

    parse_figure(text)
    return text


def _metric(text: str) -> str:
    from ledger.judge.rows.metrics import check_metric

    return check_metric(text)


def _is_dotted(name: str) -> bool:
    return all(part.isidentifier() for part in name.split("."))


def _member(name: str) -> str:
    """Which notation is right depends on the claim's package, which is not known yet."""
    name = name.removesuffix("()")
    if any(each.language.target_remedy(name) is None for each in ECOSYSTEMS):
        return name
    if "#" in name:
        raise ValueError("for an npm package, write SPECIFIER#EXPORT.PATH, such as uuid#v7.")
    return _dotted(name)


def _dotted(name: str) -> str:
    name = name.removesuffix("()").replace(":", ".")
    if not _is_dotted(name):
        raise ValueError("write a name as Python imports it, such as package.module.Class.")
    return name


def relative_path(path: str) -> str:
    tidy = posixpath.normpath(path.replace("\\", "/"))
    if tidy.startswith(("/", "~/")) or tidy.split("/")[0] in (".", "..") or "\0" in tidy:
        raise ValueError("write a relative path that does not leave its folder.")
    return tidy


def script_function(text: str) -> str:
    """FILE::FUNCTION in its usual spelling."""
    path, _, name = text.removesuffix("()").partition("::")
    if not name.strip().isidentifier():
        raise ValueError("write the file and its function, as in probes/vendor.py::my_check.")
    return f"{relative_path(path.strip())}::{name.strip()}"


def _location(text: str) -> str:
    scheme, colon, path = text.partition(":")
    if colon and scheme not in ("sdist", "git"):
        raise ValueError("write `package`, `sdist:PATH`, `git:PATH` or a path in the workspace.")
    return f"{scheme}:{relative_path(path.strip())}" if colon else relative_path(text)


DOTTED_NAME = Text("a dotted name, such as package.module.Class", parse=_dotted)
MEMBER = Text("a dotted name, such as package.module.Class, or uuid#v7 for npm", parse=_member)
LOAD: Fields = {"load": Choice(("import", "require"))}
LOCATION = Text("package, sdist:PATH, git:PATH or a path in the workspace", parse=_location)
ISSUE_REF = Text("owner/name#123", parse=parse_ref)
JMESPATH = Text("a JMESPath expression", parse=_path)
_EXCEPTIONS = ListOf(Text("the name of an exception class", parse=_dotted), may_be_empty=False)

VALUE_MATCHERS: Fields = {
    "path": JMESPATH,
    "state": Text(),
    "equals": Literal(),
    "within": Number("a number, zero or more", lambda number: number >= 0),
    "contains": Literal(),
    "lacks": Literal(),
    "matches": Text("a regular expression", parse=_regular_expression),
    "at_least": Number(),
    "at_most": Number(),
    "has_field": ListOf(Text(), may_be_empty=False),
    "lacks_field": ListOf(Text(), may_be_empty=False),
    "figure": Text("a figure, such as 96.6%", parse=_figure),
    "type": ListOf(Text("the name of a class, such as str", parse=_dotted), may_be_empty=False),
}
TEXT_MATCHERS: Fields = {
    name: VALUE_MATCHERS[name] for name in ("equals", "contains", "lacks", "matches", "figure")
}
EXISTS: Fields = {"exists": Flag()}
FAILS_ON: Fields = {"fails_on": _EXCEPTIONS}
CALL_OPTIONS: Fields = {
    "args": ListOf(Literal()),
    "kwargs": MapOf(Literal(), ordered=True),
    **VALUE_MATCHERS,
    "raises": _EXCEPTIONS,
    "warns": _EXCEPTIONS,
    "message": Literal(),
    **FAILS_ON,
}
ROW_OPTIONS: Fields = {
    "path": JMESPATH,
    "metric": Text("mean, sum, count, median, pNN, recall@K or mrr", parse=_metric),
    "where": Either(JMESPATH, MapOf(Literal())),
    "rows": JMESPATH,
    "decimal": Choice(("comma", "point")),
}


def own(probe: Probe, record: type[_Options]) -> _Options:
    """The keys that are the kind's own, which validation has checked. Matchers are left out."""
    return convert(probe.options, record)


def attributes_wanted(matchers: Matchers) -> list[str]:
    """The attributes that a worker must read for the matchers, as often as each is named."""
    names = [*matchers.has_field, *matchers.lacks_field]
    if matchers.path:
        from ledger.readers.paths import field_mentions

        names += field_mentions(matchers.path)
    return names


def needs_environment(probe: Probe, claim: Claim) -> Iterator[str]:
    """The mistake of a claim that installs nothing for a target outside the standard library."""
    named = claim.package or claim.setup.extra or claim.setup.existing
    if not named and probe.target.split(".")[0] not in sys.stdlib_module_names:
        yield f"`{probe.kind}` needs something to look in. Add `package` or `environment`."


def needs_package(probe: Probe, claim: Claim) -> Iterator[str]:
    if not claim.package:
        yield f"`{probe.kind}` is read from a release. Add `package`."


def is_in_release(location: str) -> bool:
    return location == "package" or location.startswith("sdist:")


def needs_location(location: str, claim: Claim) -> Iterator[str]:
    if is_in_release(location) and not claim.package:
        yield f"`{location}` is read from a release. Add `package`."
    if location.startswith("git:") and not claim.repo:
        yield f"`{location}` is read from a repository. Add `repo`."


def needs_file(location: str, claim: Claim) -> Iterator[str]:
    if location == "package":
        yield "a description has no rows. Name a file, such as sdist:results.jsonl."
    yield from needs_location(location, claim)

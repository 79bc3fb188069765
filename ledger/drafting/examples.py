"""A source of statements: that the examples in docstrings and the README give what they show."""

import re
from collections.abc import Iterator

from ledger.drafting.interface import Drafted, Subject, first_words, vendors_claim
from ledger.drafting.pages import readme_in_metadata
from ledger.model.claim import Claim
from ledger.model.probe_options import Narrowing
from ledger.model.reports.draft import DocumentedName, Statement, StatementKind
from ledger.model.values import Record, digest
from ledger.readers.documents.document import CodeBlock, Document, NotFound
from ledger.readers.documents.python_blocks import as_steps, is_python, parsed
from ledger.readers.documents.rendering import markup_of

# Some examples start a server, and nobody is there to stop it.
_SECONDS = 20
_QUOTE_WORDS = 30
_PROMPT = re.compile(r"(?m)^\s*>>> ")


def draft_examples(subject: Subject) -> Drafted:
    base = subject.base.changed({"timeout": subject.base.stated_timeout or _SECONDS})
    with_examples = [name for name in subject.documented if _PROMPT.search(name.docstring)]
    drafted = Drafted([_of_docstring(name, base) for name in with_examples])
    text, declared = readme_in_metadata(subject)
    try:
        document = Document(text, markup_of(text, declared))
    except RecursionError:
        drafted.passed_over.append("READMEs that are nested too deeply to be read")
        return drafted
    for block in filter(is_python, document.code_blocks):
        if not (_PROMPT.search(block.text) or parsed(block.text)):
            drafted.passed_over.append("README blocks of pseudo-code, or for a newer Python")
        elif place := _place_of(block, document):
            drafted.statements.append(_of_block(block, place, base))
        else:
            drafted.passed_over.append("README blocks with no line of their own to find them by")
    return drafted


def _of_docstring(name: DocumentedName, base: Claim) -> Statement:
    target, quote = name.target, _quote(name.docstring)
    says = f"The examples in the docstring of {target} give what they show."
    probe = {"doctest": target}
    claim = vendors_claim(base, f"{target}-examples", says, probe, docstring=target, quote=quote)
    line = name.line_of(next(filter(_PROMPT.match, name.docstring.split("\n")), ""))
    return Statement(StatementKind.EXAMPLE, target, None, quote, claim, file=name.file, line=line)


def _of_block(block: CodeBlock, place: Record, base: Claim) -> Statement:
    quote = _quote(block.text) if _PROMPT.search(block.text) else place["near"]
    does = "gives what it shows" if as_steps(block.text) == block.text else "runs"
    name = f"{base.package_name}-readme-{digest(place)[:8]}"
    says = f"The README's example with `{place['near']}` {does}."
    probe = {"example": "package", **place}
    claim = vendors_claim(base, name, says, probe, readme="package", quote=quote)
    return Statement(StatementKind.EXAMPLE, "README", None, quote, claim)


def _quote(text: str) -> str:
    """The first step that shows output, with that output; or else the first step."""
    shows = re.search(r">>> .*\n(?:[ \t]*\.\.\. .*\n)*[ \t]*(?!>>>|\.\.\.|```)\S.*", text)
    words = shows[0] if shows else text[text.index(">>> ") :].partition("\n")[0]
    return first_words(words, _QUOTE_WORDS)


def _place_of(block: CodeBlock, document: Document) -> Record | None:
    """The `near`, and if need be the `under`, that pick this block and no other."""
    for narrowing in _narrowings(block):
        try:
            picked = document.code_in(narrowing)
        except NotFound:
            continue
        if list(filter(is_python, picked)) == [block]:
            under = {"under": narrowing.under} if narrowing.under else {}
            return {**under, "near": narrowing.near}
    return None


def _narrowings(block: CodeBlock) -> Iterator[Narrowing]:
    """By code before output, so that a corrected output leaves the claim in place."""
    steps = re.findall(r"(?m)^\s*(?:>>>|\.\.\.) (.*\w.*)", as_steps(block.text))
    lines = [first_words(step, _QUOTE_WORDS) for step in steps]
    lines.sort(key=lambda line: line.startswith(("import ", "from ", "#")))
    yield from (Narrowing(near=line) for line in lines)
    if block.heading:
        yield from (Narrowing(under=block.heading, near=line) for line in lines)

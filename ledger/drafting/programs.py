"""Each Python block of a page as a program of its own, after what it needs of earlier blocks."""

import ast
import re
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from textwrap import dedent

from msgspec import Struct

from ledger.drafting.pages import Page
from ledger.readers.documents.code_blocks import Block
from ledger.readers.documents.python_blocks import names_in, parsed
from ledger.uses.scopes import last_name

_PYTHON = re.compile(r"i?py(thon|con)?3?(-\w+)?|doctest")
_MAY_BE_PYTHON = ("", "text", "console", "default")
_PROMPT = re.compile(r" *(>>>|In \[\d+\]:)( |$)")
_CONTINUED = re.compile(r" *\.{3,}:?( |$)")
_IMPORTED = re.compile(r"(?m)^(?:from|import) (\w+)")
_MAGIC = re.compile(r"(?m)^[%!]\w.*")
_OTHER_TIME = re.compile(
    r"(?i)\b(migrat|upgrad|deprecat|change ?log|release notes|what.s new|(breaking|api) change"
    r"|legacy|roadmap|planned|propos|upcoming|coming soon|future (work|plan|feature|enhancement))"
)
_VERSION = re.compile(r"(?i)\bv\d|\b\d+\.x\b|\b\d+\.\d+\.\d+|\bversion \d")
WRONG = re.compile(
    r"(?i)\b(wrong|bad|incorrect|instead of (this|doing|writing)|deprecated|removed|no longer"
    r"|previously|formerly"
    r"|old(er)?|legacy|used to be|(prior to|before|until) v?(ersion )?\d|(will|would) fail|fails"
    r"|(don.t|do not|never) (do|use|write|call)|(n.t|not) (work|exist|supported|allowed)"
    r"|not yet|coming soon|hypothetical|pseudo.?code)\b"
    r"|\b(before|instead of)\W*( \(.*)?( python\b.*)?$|[❌✗🚫]"
)
_RIGHT = re.compile(r"(?i)\W*(new|after|now|good|correct|right)\b|.*[✅✓]")
_SHOWN_ERROR = re.compile(r"\b(Type|Attribute|Import|ModuleNotFound)Error\b")
# A chain of steps, each of which needs the last, would make the work quadratic.
_MOST_STEPS = 30


class Program(Struct, frozen=True):
    text: str
    # The block starts after this many lines of earlier steps, at the page's line `line`.
    borrowed: int
    line: int
    # The lines of `text` on which a call may not be written out in full.
    abbreviated: set[int]
    # Whether it uses a variable from afar, so that the page may mean another object by now.
    is_loose: bool


class _Step(Struct, eq=False):
    """A statement that binds names."""

    line: int
    text: str
    needs: list["_Step"]
    # What it calls first. None for an import or a definition, which makes no object.
    maker: str | None


def programs_of(page: Page, modules: Sequence[str], passed_over: list[str]) -> Iterator[Program]:
    names = _Names(modules)
    for block, following in zip(page.blocks, [*page.blocks[1:], None], strict=False):
        is_session = any(map(_PROMPT.match, block.text.split("\n")))
        is_python = is_session or bool(_PYTHON.fullmatch(block.language))
        if not is_python and block.language not in _MAY_BE_PYTHON:
            continue
        code = dedent(_MAGIC.sub("", _typed_in(block.text) if is_session else block.text))
        tree = parsed(code)
        if not tree or _is_counterexample(block, following):
            names.forget(code)
            if is_python or "import " in code:
                why = "show a mistake or another version" if tree else "do not parse"
                passed_over.append(f"Python blocks that {why}")
        elif is_session or not _is_output(tree):
            yield names.program(block, code.split("\n"), tree)


def _typed_in(session: str) -> str:
    """Without its prompts, and with empty lines for its output."""
    lines, is_input = [], False
    for line in session.split("\n"):
        prompt = _PROMPT.match(line) or (_CONTINUED.match(line) if is_input else None)
        lines.append(line[prompt.end() :] if prompt else "")
        is_input = bool(prompt)
    return "\n".join(lines)


def _is_counterexample(block: Block, following: Block | None) -> bool:
    titles, shown = block.headings, [block.lead, block.text]
    if following and not _PYTHON.fullmatch(following.language) and following.headings == titles:
        shown.append(following.text)
    return bool(
        any(map(_OTHER_TIME.search, titles))
        or any(map(_VERSION.search, titles[1:]))
        or any(map(WRONG.search, [block.lead, *titles[1:]]))
        or any(map(_SHOWN_ERROR.search, shown))
    )


def _is_output(tree: ast.Module) -> bool:
    """Such as `User(id=1)`, which is how an object prints, and not how it is made."""
    match tree.body:
        case [ast.Expr(ast.Call(ast.Name(name)))]:
            return name[0].isupper()
        case [ast.Expr(ast.List() | ast.Dict() | ast.Tuple())]:
            return True
    return False


def _lines_marked_wrong(lines: list[str]) -> Iterator[int]:
    """A comment speaks of its own line, or else of all below it until another says otherwise."""
    is_wrong = False
    for number, line in enumerate(lines, 1):
        code, _, comment = line.partition("#")
        says_wrong = bool(WRONG.search(comment))
        if comment and not code.strip():
            is_wrong = says_wrong or (is_wrong and not _RIGHT.match(comment))
            if says_wrong and not any(lines[number : number + 1]):
                yield number - 1  # Nothing follows, so it is about the line above.
        if is_wrong or says_wrong:
            yield number


def _abbreviated(tree: ast.Module, lines: list[str]) -> Iterator[int]:
    for node in ast.walk(tree):
        match node:
            case ast.Expr(ast.Call(args=args)) if all(isinstance(a, ast.Name) for a in args):
                yield node.lineno  # It may only list a signature.
            case ast.Call():
                written = lines[node.lineno - 1 : node.end_lineno]
                if any("..." in line or line.lstrip().startswith("#") for line in written):
                    yield node.lineno


class _Names:
    """What each name is bound to, at one point of a page."""

    def __init__(self, modules: Sequence[str]) -> None:
        self._packages = {module.partition(".")[0] for module in modules}
        self._steps: dict[str, _Step] = {}
        self._makers: dict[str, set[str]] = defaultdict(set)
        # Those that the section so far, or the block before, has bound or carried on with.
        self._in_section: set[str] = set()
        self._in_block: set[str] = set()
        self._headings: tuple[str, ...] = ()

    def forget(self, code: str) -> None:
        """Whatever code that is not read may have bound."""
        for line in code.split("\n"):
            bound = re.split(r"\b(?:import|as|class|def|for)\b", line, maxsplit=1)[1:]
            bound += line.split("=")[:1] if "=" in line else []
            for name in re.findall(r"\w+", " ".join(bound)):
                self._steps.pop(name, None)

    def program(self, block: Block, lines: list[str], tree: ast.Module) -> Program:
        if block.headings != self._headings:
            self._headings, self._in_section = block.headings, set()
        before, self._in_block = self._in_block, set()
        # A block that imports only other libraries tends to show how it is done with those.
        imported = set(_IMPORTED.findall("\n".join(lines))) - sys.stdlib_module_names
        if imported and imported.isdisjoint(self._packages):
            before, self._in_section = set(), set()
        wrong, needs, is_loose = set(_lines_marked_wrong(lines)), [], False
        abbreviated, written = list(_abbreviated(tree, lines)), list(lines)
        for statement in tree.body:
            decorators = getattr(statement, "decorator_list", [])
            first, last = [*decorators, statement][0].lineno, statement.end_lineno or 0
            text = "\n".join(written[first - 1 : last])
            if not wrong.isdisjoint(range(first, last + 1)):
                self.forget(text)
                lines[first - 1 : last] = [""] * (last - first + 1)
                continue
            binds, reads = names_in(statement)
            if hasattr(statement, "body"):
                reads -= binds
            own = []
            for name in reads & self._steps.keys():
                step = self._steps[name]
                if step.maker is None or name in self._in_section or name in before:
                    self._keep(name)
                elif len(self._makers[name]) == 1:
                    is_loose = True
                else:
                    continue
                own.append(step)
            needs += [step for step in own if step.line < block.line]
            self._bind(statement, binds, _Step(block.line + first - 1, text, own, None))
        earlier = [line for text in _with_their_needs(needs) for line in text.split("\n")]
        shifted = {len(earlier) + line for line in abbreviated}
        return Program("\n".join([*earlier, *lines]), len(earlier), block.line, shifted, is_loose)

    def _keep(self, name: str) -> None:
        self._in_section.add(name)
        self._in_block.add(name)

    def _bind(self, statement: ast.stmt, names: frozenset[str], step: _Step) -> None:
        if isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            # Later blocks often go on inside the function, so its variables hide earlier ones.
            for name in names:
                self._steps.pop(name, None)
            names = frozenset([statement.name])
        elif not isinstance(statement, ast.Import | ast.ImportFrom):
            calls = (node for node in ast.walk(statement) if isinstance(node, ast.Call))
            step.maker = last_name(next(calls, statement))
        for name in names:
            self._steps[name] = step
            self._makers[name].add(step.maker or "")
            self._keep(name)


def _with_their_needs(steps: list[_Step]) -> list[str]:
    """In the page's order. None at all if there are too many, as a part could mislead."""
    found = list(dict.fromkeys(steps))
    for step in found:
        if len(found) > _MOST_STEPS:
            return []
        found += [need for need in dict.fromkeys(step.needs) if need not in found]
    return [step.text for step in sorted(found, key=lambda step: step.line)]

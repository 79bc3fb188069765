"""A use that is typed by itself, as `scan` prints it or as Python would have it."""

import ast
import re

from msgspec import Struct
from msgspec.structs import replace

from ledger.model.observation import Arguments
from ledger.uses.records import Use

_FORMS = "write a name or a call, such as a.b.C, 'a.f(key=)' or 'a.f(3 positional)'."
_LONGEST = 1000
_OF_A_SUBCLASS = re.compile(r"([\w.]+)\((?:overridden with (.+)|abstract methods)\)")
_IMPORT = re.compile(r"from +([\w.]+) +import +(\w+)|import +([\w.]+)")
_COUNT = re.compile(r"(?<=\()\s*([0-9]{1,3}) positional\b")
_NO_VALUE = re.compile(r"=(?=\s*[,)])")


class Question(Struct, frozen=True):
    text: str
    # All must hold. Each comes after the name that it rests on, and the last is the one in view.
    uses: tuple[Use, ...]

    @property
    def target(self) -> str:
        return self.uses[-1].dotted


def about_name(name: str) -> Question:
    return Question(name, (Use("", 0, name),))


def read_question(text: str) -> Question:
    """Of a Python package. Nothing in it is evaluated. ValueError says what to write instead."""
    if len(text) > _LONGEST:
        raise ValueError(f"it is longer than {_LONGEST} characters; {_FORMS}")
    try:
        if parts := _OF_A_SUBCLASS.fullmatch(text):
            return Question(text, _of_subclass(parts[1], parts[2]))
        if parts := _IMPORT.fullmatch(text):
            [name] = _uses(_expression(".".join(filter(None, parts.groups()))))
            return Question(text, (replace(name, access="from" if parts[1] else "import"),))
        code = _COUNT.sub(lambda count: ", ".join("_" * int(count[1])) or "*()", text)
        return Question(text, _uses(_expression(_NO_VALUE.sub("=_", code))))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise ValueError(_FORMS) from None


def _expression(code: str) -> ast.expr:
    # Python would drop the rest of npm's `uuid#v7` as a comment, and answer for `uuid`.
    if "#" in code.rpartition(")")[2]:
        raise ValueError
    return ast.parse(code, mode="eval").body


def _of_subclass(dotted: str, parameters: str | None) -> tuple[Use, ...]:
    [name] = _uses(_expression(dotted))
    if parameters is None:
        return name, replace(name, defines=())
    if parameters == "no parameters":
        return name, replace(name, override="")
    _expression(f"lambda {parameters}: 0")
    return name, replace(name, override=parameters)


def _uses(node: ast.expr) -> tuple[Use, ...]:
    match node:
        case ast.Name(module):
            return about_name(module).uses
        case ast.Attribute(ast.Call() as call, member):
            # `C().member` is of any instance, so the constructor's arguments may be left out.
            *before, made = _of_call(call, is_whole=False)
            if not made.made_by:
                return *before, made, Use("", 0, f"{made.dotted}.{member}", made_by=made.dotted)
        case ast.Attribute(holder, member):
            *before, name = _uses(holder)
            return *before, replace(name, dotted=f"{name.dotted}.{member}")
        case ast.Call(ast.Name() | ast.Attribute(), given, keywords):
            # Keywords alone ask whether those are taken, and not what else the call would need.
            return _of_call(node, is_whole=bool(given) or not keywords)
    raise ValueError


def _of_call(call: ast.Call, *, is_whole: bool) -> tuple[Use, ...]:
    *before, name = _uses(call.func)
    if not name.is_name:
        raise ValueError
    keywords = tuple(dict.fromkeys(each.arg for each in call.keywords if each.arg))
    given = [ast.unparse(each) for each in call.args]
    given = [each for each in given if each != "*()"]
    known = [each for each in given if each != "..." and not each.startswith("*")]
    is_open = known != given or any(each.arg is None for each in call.keywords)
    arguments = Arguments(len(known), keywords, partial=is_open or not is_whole)
    by_keyword = (replace(name, keyword=keyword) for keyword in keywords)
    return *before, name, *by_keyword, replace(name, arguments=arguments)

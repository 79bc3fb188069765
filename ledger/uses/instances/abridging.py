"""Cuts a vendor's file down to what tells the types of things, since jedi parses slowly."""

import ast
import re
import warnings
from collections.abc import Iterator

_Function = ast.FunctionDef | ast.AsyncFunctionDef

# A body that yields, or assigns to a global or an attribute, says more than its annotation does.
_TELLS_MORE = re.compile(r"\b(yield|global)\b|\.\w+\s*(:[^=\n]+|,[\w\s.,]*)?=(?!=)")
_TYPE_VARIABLES = re.compile(r"(?m)^\w+(?= = [\w.]*TypeVar\()|(?<=Generic\[)[^\]]+")


def abridged(text: str) -> str:
    """A function that declares the class of its result loses its body."""
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(text)
    except (SyntaxError, ValueError, RecursionError):
        return text
    lines = re.split(r"\r\n|\r|\n", text)
    # Where jedi cannot settle one of these, it goes by the body.
    vague = {"Any", *re.findall(r"\w+", " ".join(_TYPE_VARIABLES.findall(text)))}
    # From the end, so that the lines yet to be cut stay where they are.
    for function in reversed(list(_functions(tree))):
        if not function.returns or vague & set(re.findall(r"\w+", ast.unparse(function.returns))):
            continue
        first = function.body[0]
        body = slice(first.lineno - 1, function.end_lineno)
        indent = lines[body.start][: first.col_offset]
        starts_its_line = indent.isspace() and not getattr(first, "decorator_list", None)
        if starts_its_line and not any(map(_TELLS_MORE.search, lines[body])):
            lines[body] = [f"{indent}..."]
    return "\n".join(lines)


def _functions(holder: ast.Module | ast.ClassDef) -> Iterator[_Function]:
    for node in holder.body:
        if isinstance(node, _Function):
            yield node
        elif isinstance(node, ast.ClassDef):
            yield from _functions(node)

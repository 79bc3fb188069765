"""Draws 50 questions about one package, and has Python answer them by really doing each thing.

It runs in the package's own environment with the network off, and uses nothing of `ledger`.

    python ask_oracle.py SEED OUTPUT CALL...
"""

import ast
import contextlib
import inspect
import json
import keyword
import pkgutil
import random
import re
import sys
from pathlib import Path

# Of each kind, so many real questions and so many invented ones. Names make up any shortfall.
QUOTAS = {"count": 4, "keyword": 8, "name": 25}
REFUSES_KEYWORD = re.compile(
    r"(unexpected|invalid|unknown|takes no) (keyword|argument)|positional|keyword arguments"
    r"|additional arguments should be named|not accepted|takes no arguments",
    re.IGNORECASE,
)
REFUSES_COUNT = re.compile(r"(takes|missing|expected|requires) .*(argument|positional)|positional")

# How a language model misremembers: a synonym, another affix or style, another library's name.
SYNONYMS = (
    "get fetch read load, set update put, add append insert, remove delete drop, create make new, "
    "dump save write, parse decode loads, path file filename, url uri, max limit, "
    "timeout deadline, name label, size length, error exception, type kind, default fallback, "
    "is has, to as, close shutdown, config settings"
)
COMMON = {
    "name": "to_dict from_dict to_json validate reset configure Config Client Settings Builder "
    "Manager create load save options metadata is_valid clone utils version",
    "keyword": "timeout verbose strict encoding debug retries max_retries config options default "
    "name inplace format mode cache validate ignore_errors dtype callback",
}


def invented(real, others, kind, rng):
    """A plausible name that is not among the real ones."""
    while True:
        name = rng.choice(sorted(real) or COMMON[kind].split())
        words = name.split("_")
        swaps = [
            "_".join(new if word == old else word for word in words)
            for group in map(str.split, SYNONYMS.split(","))
            for old in group
            for new in group
            if old in words and new != old
        ]
        if name[0].isupper():
            affixed = [f"Async{name}", f"Base{name}", f"{name}Config", f"{name}Error"]
        else:
            verb = "get" if kind == "name" else "use"
            affixed = [f"{verb}_{name}", f"default_{name}", "_".join(words[1:])]
        restyled = [
            name[:-1] if name.endswith("s") else f"{name}s",
            words[0] + "".join(map(str.title, words[1:])),
        ]
        ways = [swaps, affixed, restyled, sorted(others), COMMON[kind].split()]
        made = rng.choice(rng.choice([way for way in ways if way]))
        if made not in real and is_public(made):
            return made


def is_public(name):
    return name.isidentifier() and not name.startswith("_") and not keyword.iskeyword(name)


def evaluate(node):
    names = {}
    for part in ast.walk(node):
        if isinstance(part, ast.Attribute) and re.fullmatch(r"[\w.]+", ast.unparse(part)):
            pkgutil.resolve_name(ast.unparse(part))
            top = ast.unparse(part).partition(".")[0]
            names[top] = sys.modules[top]
    return eval(ast.unparse(node), names)


class Call:
    """A call that works, which each question changes in one way."""

    def __init__(self, node):
        self.node = node
        holder = node.func.value
        self.receiver = Call(holder) if isinstance(holder, ast.Call) else None
        self.holder = self.receiver.name if self.receiver else ast.unparse(holder)
        self.name = f"{self.holder}.{node.func.attr}"
        self.callee = evaluate(node.func)
        self.parameters = {}
        with contextlib.suppress(TypeError, ValueError):
            self.parameters = inspect.signature(self.callee).parameters

    def keywords(self):
        named = (p for p in self.parameters.values() if not str(p).startswith("*"))
        found = {p.name for p in named} | {each.arg for each in self.node.keywords}
        return {name for name in found if is_public(name)}

    def default(self, name):
        parameter = self.parameters.get(name)
        return parameter.default if parameter and parameter.default is not parameter.empty else None

    def takes_keyword(self, name):
        given = {each.arg: evaluate(each.value) for each in self.node.keywords}
        args = [evaluate(arg) for arg in self.node.args]
        return self._tried(args, {name: self.default(name), **given}, REFUSES_KEYWORD)

    def takes_count(self, count):
        args = [evaluate(arg) for arg in self.node.args]
        args += [self.default(name) for name in list(self.parameters)[len(args) :]]
        return self._tried((args + [None] * count)[:count], {}, REFUSES_COUNT)

    def _tried(self, args, keywords, refusal):
        """An error about a value shows that the argument itself was taken."""
        try:
            evaluate(self.node.func)(*args, **keywords)
        except Exception as error:
            is_refused = isinstance(error, TypeError) and refusal.search(str(error))
            return not is_refused, f"{type(error).__name__}: {error}"[:200]
        return True, ""


def has(holder, name):
    try:
        getattr(holder, name)
    except AttributeError as error:
        if inspect.ismodule(holder) and hasattr(holder, "__path__"):
            with contextlib.suppress(ModuleNotFoundError):
                __import__(f"{holder.__name__}.{name}")
                return True, ""
        return hasattr(type(holder), name), str(error)[:200]
    except Exception as error:
        # A property that cannot give a value yet is there all the same.
        return hasattr(type(holder), name), repr(error)[:200]
    return True, ""


def draw(sources, rng):
    calls = [Call(ast.parse(source, mode="eval").body) for source in sources]
    calls += [call.receiver for call in calls if call.receiver]
    calls = {call.name: call for call in calls}
    holders = {c.holder: pkgutil.resolve_name(c.holder) for c in calls.values() if not c.receiver}
    holders |= {c.name: evaluate(c.node) for c in calls.values() if inspect.isclass(c.callee)}
    pools = {
        "name": {path: set(filter(is_public, dir(holder))) for path, holder in holders.items()},
        "keyword": {path: call.keywords() for path, call in calls.items()},
    }

    def question(kind, is_real):
        """The use, whether it holds, and the error. None if the draw gave nothing of this sort."""
        if kind == "count":
            call = rng.choice(list(calls.values()))
            count = rng.randint(0, len(call.node.args) + 3)
            holds, error = call.takes_count(count)
            return (f"{call.name}({count} positional)", holds, error) if holds == is_real else None
        path, real = rng.choice(list(pools[kind].items()))
        if is_real and not real:
            return None
        others = set().union(*pools[kind].values())
        name = rng.choice(sorted(real)) if is_real else invented(real, others, kind, rng)
        if kind == "name":
            return f"{path}.{name}", *has(holders[path], name)
        return f"{path}({name}=)", *calls[path].takes_keyword(name)

    questions = {}
    for is_real in (True, False):
        start = len(questions)
        for kind, quota in QUOTAS.items():
            goal = min(len(questions) + quota, start + QUOTAS["name"])
            for _ in range(1000):
                if len(questions) < goal and (drawn := question(kind, is_real)):
                    use, holds, error = drawn
                    row = {"use": use, "kind": kind, "is_real": is_real, "holds": holds}
                    questions.setdefault(use, {**row, "error": error})
    return list(questions.values())


if __name__ == "__main__":
    seed, output, *sources = sys.argv[1:]
    Path(output).write_text(json.dumps(draw(sources, random.Random(seed)), indent=1))

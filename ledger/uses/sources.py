"""Parsed source texts, which can say how they use a name at any place."""

import ast
import io
import re
import tokenize
import warnings
from collections.abc import Sequence
from functools import cached_property
from importlib.util import decode_source
from pathlib import Path
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from ledger.model.observation import Arguments
from ledger.uses.bindings import Meaning, Resolver
from ledger.uses.conditions import Condition, ValueTest, all_of, rewritten
from ledger.uses.flags import Flags
from ledger.uses.guards import Guards
from ledger.uses.keywords import Key, keys_of
from ledger.uses.patches import Patch, patches_in
from ledger.uses.records import Guard, Use
from ledger.uses.scopes import Module, OwnModules

UNREADABLE = (SyntaxError, ValueError, OSError, RecursionError, MemoryError)
_TEST_FILE = re.compile(r"(^|/)(tests?/.*|test_[^/]*|[^/]*_test\.py|conftest\.py)$")
_ACCEPTS = re.compile(r"#\s*ledger:\s*ignore\b[\s:,-]*([^#]*)")


class Parsed(Struct, frozen=True):
    path: Path
    text: str
    tree: ast.Module


def parse(source: str | bytes, path: Path) -> Parsed:
    """Bytes are decoded as Python would. Raises one of UNREADABLE."""
    with warnings.catch_warnings(action="ignore"):
        tree = ast.parse(source)
    if isinstance(source, bytes):
        source = decode_source(source)
    return Parsed(path, source, tree)


def unread_note(path: Path, error: Exception) -> str:
    """Why a file could not be parsed, as `file:line: reason`."""
    if isinstance(error, SyntaxError):
        return f"{path}:{error.lineno or 1}: {error.msg}"
    return f"{path}:1: {error}"


class Sources:
    """The files of one project, which may import names and flags from each other."""

    def __init__(self, parsed: Sequence[Parsed], unread: list[str]) -> None:
        modules = [Module(file.path, file.tree) for file in parsed]
        self.names = Resolver(OwnModules(modules))
        flags = Flags(self.names)
        self.guards = {module: Guards(module, self.names, flags) for module in modules}
        self.files = [Source(*pair, self) for pair in zip(parsed, modules, strict=True)]
        self.unread = unread

    @cached_property
    def added(self) -> set[str]:
        """The names that the project adds to other packages. A test's fakes do not count."""
        return {
            meaning.dotted
            for source in self.files
            if not _TEST_FILE.search(source.module.path.as_posix())
            for node in source.module.scopes
            if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store)
            if (meaning := source.meaning(node)) and not meaning.made_by
        }

    @cached_property
    def reached_from_outside(self) -> set[str]:
        """Every name that is imported or read as an attribute, and so may be another file's."""
        return {
            node.name if isinstance(node, ast.alias) else node.attr
            for source in self.files
            for node in source.module.scopes
            if isinstance(node, ast.alias | ast.Attribute)
        }


class Source:
    def __init__(self, parsed: Parsed, module: Module, project: Sources) -> None:
        self.file, self.text, self.tree = str(parsed.path), parsed.text, parsed.tree
        self.module, self.names = module, project.names
        self._project, self._guards = project, project.guards

    def meaning(self, node: ast.AST) -> Meaning | None:
        return self.names.meaning(node, self.module)

    def guard_at(self, node: ast.AST) -> Guard:
        return self._guards[self.module].at(node).guard

    def uses_at(self, node: ast.Attribute, dotted: str, *, through_instance: bool) -> list[Use]:
        """The use of `dotted` that this attribute is, and those of a call to it."""
        use = replace(self.use(node, Meaning(dotted)), through_instance=through_instance)
        if through_instance and node.attr in self._provided_attributes:
            use = replace(use, guard=Guard.ALL)
        return [use, *self.call_uses(node, use)]

    def use(
        self,
        node: ast.expr | ast.alias | ast.stmt,
        meaning: Meaning,
        access: Literal["import", "from", "attribute"] = "attribute",
    ) -> Use:
        """The use that this node is, with what guards it."""
        protection = self._guards[self.module].at(node)
        guard, behind = protection.guard, list(protection.behind)
        for origin in meaning.origins:
            is_within = f"{meaning.dotted}.".startswith(f"{origin.dotted}.")
            if is_within and self._guards[origin.module].at(origin.site).is_guarded:
                behind.append(origin.dotted)
        if access == "attribute" and _is_under(meaning.dotted, self._provided):
            guard = Guard.ALL
        package = meaning.dotted.partition(".")[0]
        return Use(
            self.file,
            node.lineno,
            meaning.dotted,
            access=access,
            guard=guard,
            condition=self._condition_at(node, self.module, meaning.dotted),
            behind=tuple(
                name for name in dict.fromkeys(behind) if name.partition(".")[0] == package
            ),
            accepted=self._accepted(node),
            made_by=meaning.made_by,
        )

    def also_guarded(self, use: Use, site: ast.AST, module: Module) -> Use:
        """The use, given that it happens only if the code has come to this other place too."""
        guards = self._guards[module]
        condition = all_of(use.condition, self._condition_at(site, module, use.dotted))
        return replace(use, guard=use.guard | guards.at(site).guard, condition=condition)

    def call_uses(self, node: ast.expr, use: Use) -> list[Use]:
        """Those of the arguments, if `node` is called, decorates, or is given to `partial`."""
        call = self.module.parents[node]
        if node in getattr(call, "decorator_list", ()) and not _is_under(use.dotted, self.replaced):
            return [replace(use, arguments=Arguments(1))]
        if not isinstance(call, ast.Call):
            return []
        return self.argument_uses(call, use) if self.callee(call) is node else []

    def callee(self, call: ast.Call) -> ast.expr:
        """What gets the call's arguments."""
        function = self.meaning(call.func)
        is_partial = function and (function.dotted, function.made_by) == ("functools.partial", None)
        return call.args[0] if is_partial and call.args else call.func

    def argument_uses(self, call: ast.Call, use: Use) -> list[Use]:
        """A use for each keyword, and one for the arguments as a whole."""
        if _is_under(use.dotted, self.replaced):
            use = replace(use, guard=Guard.ALL)
        uses, certain = [], []
        is_partial = self.callee(call) is not call.func
        given = call.args[1:] if is_partial else call.args
        for keyword in call.keywords:
            for key in keys_of(keyword, self.module, self._project.reached_from_outside):
                if key.name:
                    uses.append(self._keyword_use(use, key, keyword))
                if key.name and key.is_certain:
                    certain.append(key.name)
                else:
                    is_partial = True
        plain = [argument for argument in given if not isinstance(argument, ast.Starred)]
        is_partial = is_partial or len(plain) < len(given)
        arguments = Arguments(len(plain), tuple(dict.fromkeys(certain)), is_partial)
        return [*uses, replace(use, arguments=arguments)]

    def _condition_at(self, node: ast.AST, module: Module, dotted: str) -> Condition:
        """What the project sets or patches is no constant."""

        def trusted(test: Condition) -> Condition:
            if isinstance(test, ValueTest) and test.dotted in self._provided | self.replaced:
                return test.otherwise
            return test

        return rewritten(self._guards[module].condition_at(node, dotted), trusted)

    def _keyword_use(self, use: Use, key: Key, keyword: ast.keyword) -> Use:
        accepted = self._accepted(keyword)
        if not keyword.arg:
            use = self.also_guarded(use, key.site, self.module)
            accepted = self._accepted(key.site) if accepted is None else accepted
        return replace(use, keyword=key.name, line=keyword.lineno, accepted=accepted)

    @cached_property
    def patches(self) -> list[Patch]:
        calls = (node for node in self.module.scopes if isinstance(node, ast.Call))
        return [patch for call in calls for patch in patches_in(call, self.module, self.names)]

    @cached_property
    def replaced(self) -> set[str]:
        """The names that are a mock somewhere in this file."""
        return {patch.target.dotted for patch in self.patches}

    @cached_property
    def _assigned(self) -> list[tuple[ast.expr, str]]:
        """A file that sets an attribute, anywhere, is ready for it to be absent."""
        found = []
        for node in self.module.scopes:
            match node:
                case ast.Attribute(holder, name, ast.Store()) | ast.Call(
                    ast.Name("setattr"), [holder, ast.Constant(str(name)), _]
                ):
                    found.append((holder, name))
        return found

    @cached_property
    def _provided_attributes(self) -> set[str]:
        return {name for _, name in self._assigned}

    @cached_property
    def _provided(self) -> set[str]:
        holders = ((self.meaning(holder), name) for holder, name in self._assigned)
        provided = {holder.member(name).dotted for holder, name in holders if holder}
        created = {patch.target.dotted for patch in self.patches if patch.creates}
        return provided | created | self._project.added

    def _accepted(self, node: ast.expr | ast.alias | ast.keyword | ast.stmt) -> str | None:
        """The comment may be on the use's own line, or where its call or import begins or ends."""
        if not self._comments:
            return None
        lines = [node.lineno] if isinstance(node, ast.stmt) else [node.lineno, node.end_lineno]
        parent = self.module.parents[node]
        if isinstance(parent, ast.Call | ast.Import | ast.ImportFrom):
            lines += [parent.lineno, parent.end_lineno]
        return next((self._comments[line] for line in lines if line in self._comments), None)

    @cached_property
    def _comments(self) -> dict[int | None, str]:
        """The reason in each accepting comment, by line."""
        if not _ACCEPTS.search(self.text):
            return {}
        tokens = tokenize.generate_tokens(io.StringIO(self.text, newline=None).readline)
        return {
            token.start[0]: match[1].strip()
            for token in tokens
            if token.type == tokenize.COMMENT and (match := _ACCEPTS.search(token.string))
        }


def _is_under(dotted: str, names: set[str]) -> bool:
    while names and dotted:
        if dotted in names:
            return True
        dotted = dotted.rpartition(".")[0]
    return False

"""Turns each attribute of an object into a use of the vendor's class that must have it."""

import ast
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from ledger.uses.instances.classes import Class, Classes
from ledger.uses.instances.mirror import Mirror
from ledger.uses.instances.outline import Block, Outline, OwnClass
from ledger.uses.instances.suspects import Lead, Suspects
from ledger.uses.instances.ty_server import TyFailed, running_ty
from ledger.uses.records import FoundUses, Unfollowed, Use
from ledger.uses.sources import Source, Sources

_UNKNOWN_CLASS = "its class is not known"


class Followed(Struct):
    found: FoundUses
    # By file, such names as `flask.request.method`, for which `found` has `flask.Request.method`.
    proxied: dict[str, set[str]] = {}

    def added_to(self, code: FoundUses) -> FoundUses:
        """A probe can tell nothing through a proxy, so of those names only the proxy is kept."""
        uses = []
        for use in code.uses:
            names = self.proxied.get(use.file, ())
            name = next((name for name in names if f"{use.dotted}.".startswith(f"{name}.")), None)
            if not name:
                uses.append(use)
            elif not (use.keyword or use.arguments):
                uses.append(replace(use, dotted=name.rpartition(".")[0], made_by=None))
        return replace(code, uses=uses).merged(self.found)


class _Place(NamedTuple):
    """An attribute whose receiver may be a vendor's."""

    node: ast.Attribute
    block: Block
    lead: Lead


class _Answer(NamedTuple):
    """The vendor's class that one environment expects a name of, if any."""

    owner: str | None
    is_guess: bool = False


class _Unknown(Exception):
    """The receiver may be a vendor's, and nothing settles its class."""


def follow(
    sources: Sources, modules: Sequence[str], environments: Sequence[Sequence[str]]
) -> Followed:
    """Raises TyFailed."""
    outline = Outline(sources.files)
    suspects = Suspects(outline, modules)
    places = [
        _Place(node, block, lead)
        for node, block in outline.attributes
        if _is_worth_asking(node, block, outline) and (lead := suspects.lead_to(node.value, block))
    ]
    if not (places and environments):
        return Followed(FoundUses())
    try:
        with tempfile.TemporaryDirectory(prefix="ledger-") as name, ExitStack() as servers:
            folder = Path(name).resolve()
            asked = ((place.node, place.block.source) for place in places)
            mirror = Mirror(folder / "code", sources.files, asked)
            ends = []
            for number, search_path in enumerate(dict.fromkeys(map(tuple, environments))):
                folders = [*mirror.roots(modules), *search_path]
                ty = servers.enter_context(running_ty(folder / str(number), folders))
                ends.append(Classes(ty, search_path, mirror, outline, suspects))
            return _Follower(outline, suspects, mirror, ends).follow(places)
    except OSError as error:
        raise TyFailed(f"ty could not be run: {error}") from error


class _Follower:
    def __init__(
        self, outline: Outline, suspects: Suspects, mirror: Mirror, ends: Sequence[Classes]
    ) -> None:
        self._outline, self._suspects, self._mirror, self._ends = outline, suspects, mirror, ends
        self._proxies: dict[str, bool] = {}
        self._spelled: dict[str, str] = {}

    def follow(self, places: Sequence[_Place]) -> Followed:
        uses: list[Use] = []
        unfollowed: dict[tuple[Source, int], Unfollowed] = {}
        proxied: dict[str, set[str]] = {}
        for node, block, lead in places:
            source = block.source
            imported = self._imported_name(node, source)
            if imported and not self._is_through_proxy(node, source):
                continue  # Its import tells what it is.
            is_planted = node.attr in self._outline.planted
            if is_planted and not imported:
                continue
            made = _made_class(node, block)
            try:
                owner = self._owner(node, block, is_doubtful=bool(imported))
            except _Unknown:
                # The project itself sets this name, on what the proxy stands for.
                if imported and is_planted and self._is_proxy(node.value, source):
                    proxied.setdefault(source.file, set()).add(imported)
                is_checked = imported or (made and made[0].isupper())
                if not is_checked and not self._suspects.is_far_fetched(lead, node.attr):
                    place = Unfollowed(source.file, node.lineno, lead.dotted, _UNKNOWN_CLASS)
                    unfollowed.setdefault((source, node.lineno), place)
                continue
            if owner and owner.rpartition(".")[2] != made:
                found = source.uses_at(node, f"{owner}.{node.attr}", through_instance=True)
                counterparts = self._counterparts(node, block, owner)
                found = [replace(use, counterparts=counterparts) for use in found]
                # Through `cls`, the call itself passes an ordinary method its instance.
                is_bound = not (isinstance(node.value, ast.Name) and node.value.id == "cls")
                uses += [use for use in found if is_bound or not use.arguments]
                if imported and self._is_proxy(node.value, source):
                    proxied.setdefault(source.file, set()).add(imported)
        uses.sort(key=lambda use: (use.file, use.line))
        return Followed(FoundUses(uses, list(unfollowed.values())), proxied)

    def _imported_name(self, node: ast.expr, source: Source) -> str | None:
        meaning = source.meaning(node)
        if meaning and not meaning.made_by and self._suspects.is_vendors(meaning.dotted):
            return meaning.dotted
        return None

    def _is_through_proxy(self, node: ast.expr, source: Source) -> bool:
        while isinstance(node, ast.Attribute):
            node = node.value
            if self._is_proxy(node, source):
                return True
        return False

    def _is_proxy(self, node: ast.expr, source: Source) -> bool:
        dotted = self._imported_name(node, source)
        if not dotted or "." not in dotted or not isinstance(node, ast.Name | ast.Attribute):
            return False
        if dotted not in self._proxies:
            self._proxies[dotted] = any(end.is_proxy(node, source) for end in self._ends)
        return self._proxies[dotted]

    def _owner(self, node: ast.Attribute, block: Block, *, is_doubtful: bool) -> str | None:
        """The vendor's class that must have this name. None if it is not for a vendor to have."""
        if not self._mirror.has(node, block.source):
            raise _Unknown
        answers: dict[Classes, _Answer] = {}
        for end in self._ends:
            with suppress(_Unknown):
                answers[end] = self._answer(end, node, block)
                if not any(answer.owner for answer in answers.values()):
                    return None
        if not answers:
            raise _Unknown
        newest, (owner, is_guess) = next(iter(answers.items()))
        assert owner
        # A guess counts only if some release bears it out. Or else the name may be another's.
        is_guess = is_guess or is_doubtful or newest is not self._ends[0]
        is_guess = is_guess or newest.has(owner, "__getattr__")
        if is_guess and not any(end.has(owner, node.attr) for end in self._ends):
            raise _Unknown
        names = list(dict.fromkeys(answer.owner for answer in answers.values()))
        if len(names) == 1:
            return self._in_every_release(owner, newest)
        if len({name and name.rpartition(".")[2] for name in names}) == 1:
            # The class has moved.
            return next((n for n in names if n and all(e.offers(n) for e in self._ends)), owner)
        # The class differs by release. What an older release's own class has, it does not lack.
        lacks = any(end.offers(owner) and not end.has(owner, node.attr) for end in answers)
        if lacks and newest.has(owner, node.attr):
            raise _Unknown
        return owner

    def _in_every_release(self, owner: str, end: Classes) -> str:
        """The same class, by a name that the other releases know too, if it has one."""
        if owner not in self._spelled:
            others = [other for other in self._ends if other is not end]
            names = chain([owner], end.spellings(owner))
            shared = (name for name in names if all(other.offers(name) for other in others))
            self._spelled[owner] = next(shared, owner)
        return self._spelled[owner]

    def _counterparts(self, node: ast.Attribute, block: Block, owner: str) -> tuple[str, ...]:
        """The same member of each other class that the object may have with an older release."""
        if _is_super(node.value) or block.class_of_self(node.value):
            return ()
        names = {
            f"{each}.{node.attr}"
            for end in self._ends[1:]
            for each in end.of_instance(node.value, block).classes
            if isinstance(each, str) and self._suspects.is_vendors(each)
            if each.rpartition(".")[2] != owner.rpartition(".")[2]
        }
        return tuple(sorted(names))

    def _answer(self, end: Classes, node: ast.Attribute, block: Block) -> _Answer:
        if _is_super(node.value) and block.within:
            return _Answer(self._supplier(end, end.bases(block.within), node.attr))
        if own := block.class_of_self(node.value):
            return _Answer(self._owner_for(end, own, node.attr))
        classes, may_be_other, is_blank = end.of_instance(node.value, block)
        owners = {self._owner_for(end, each, node.attr) for each in classes}
        if len(owners) > 1 or is_blank:
            raise _Unknown
        owner = next(iter(owners), None)
        if may_be_other and not owner and not end.is_defined_elsewhere(node, block.source):
            raise _Unknown
        # ty sees only some of the ways in which code makes sure of a subclass.
        tested = block.narrowed and block.narrowed.get(ast.unparse(node.value))
        is_narrowed = bool(owner and tested and owner.rpartition(".")[2] not in tested)
        return _Answer(owner, may_be_other or is_narrowed or block.is_redeclared(node.value))

    def _owner_for(self, end: Classes, found: Class, name: str) -> str | None:
        heirs = self._outline.descendants(found) if isinstance(found, OwnClass) else []
        if any(name in heir.names for heir in heirs):
            return None
        return self._supplier(end, [found], name)

    def _supplier(self, end: Classes, classes: list[Class | None], name: str) -> str | None:
        """Which of these, or of the classes that they inherit from, the name is expected of."""
        lineage = list(dict.fromkeys(classes))
        for each in lineage:
            if isinstance(each, OwnClass):
                if not each.names.isdisjoint((name, "__getattr__", "__getattribute__")):
                    return None
                lineage += [base for base in end.bases(each) if base not in lineage]
        if None in lineage:
            raise _Unknown
        outside = [each for each in lineage if isinstance(each, str)]
        if not any(map(self._suspects.is_vendors, outside)):
            return None
        if len(outside) > 1:
            outside = [each for each in outside if end.has(each, name)]
        if len(outside) != 1:
            raise _Unknown
        return outside[0] if self._suspects.is_vendors(outside[0]) else None


def _is_worth_asking(node: ast.Attribute, block: Block, outline: Outline) -> bool:
    # `__new__` is not bound, and `__name` is another name in each class.
    is_inherited = _is_super(node.value) and node.attr.endswith("__") and node.attr != "__new__"
    if node.attr.startswith("__") and not is_inherited:
        return False
    if node.attr in outline.planted:
        return bool(outline.imported_name(node, block.source))
    return not block.is_own_container(node.value)


def _made_class(node: ast.Attribute, block: Block) -> str | None:
    """`Client` for `vendor.Client().name`, which syntax alone follows if that is a class."""
    receiver = block.source.meaning(node.value)
    if receiver and receiver.made_by == receiver.dotted:
        return receiver.dotted.rpartition(".")[2]
    return None


def _is_super(node: ast.expr) -> bool:
    return (
        isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id == "super"
    )

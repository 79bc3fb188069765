"""The process that follows instances: `Vendors` on stdin, and what each file uses on stdout."""

import ast
import gc
import os
import signal
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

import msgspec

from ledger.system.files import cache_root
from ledger.uses.files import read_sources
from ledger.uses.instances.classes import Class, Classes
from ledger.uses.instances.jedi_setup import (
    confine_jedi,
    load_common_stubs,
    on_a_roomy_stack,
    parse_sparingly,
)
from ledger.uses.instances.outline import Block, Outline, OwnClass
from ledger.uses.instances.suspects import Lead, Suspects
from ledger.uses.instances.vendors import Vendors
from ledger.uses.records import FoundUses, Unfollowed, Use
from ledger.uses.sources import Source

# Of processor time, so that a busy machine finds what an idle one does.
_SECONDS_FOR_ONE = 5.0
_SECONDS_FOR_ALL = 15.0
_MORE_SECONDS_A_FILE = 0.1
_UNKNOWN_CLASS = "its class is not known"


class _Place(NamedTuple):
    """An attribute whose receiver may be a vendor's."""

    is_far_fetched: bool
    lead: Lead
    node: ast.Attribute
    block: Block


class _Unknown(Exception):
    """The receiver may be a vendor's, and nothing settles its class."""


class _OutOfTime(BaseException):
    """Not an Exception, which jedi might swallow."""


class Follower:
    def __init__(self, files: Sequence[str], outline: Outline, vendors: Vendors) -> None:
        self._outline = outline
        self._suspects = Suspects(outline, vendors.modules)
        self._classes = Classes(files, vendors, outline, self._suspects)
        self._answers: dict[object, set[Class] | None] = {}
        seconds = _SECONDS_FOR_ALL + _MORE_SECONDS_A_FILE * len(files)
        self._deadline = time.process_time() + seconds

    def follow(self) -> FoundUses:
        uses: list[Use] = []
        unfollowed: dict[tuple[Source, int], Unfollowed] = {}
        for is_far_fetched, lead, node, block in self._places():
            source = block.source
            made = _made_class(node, block)
            try:
                owner = self._in_time(node, block)
            # jedi fails in many ways on unusual code, and that costs only this use.
            except Exception:
                if not is_far_fetched and not (made and made[0].isupper()):
                    place = Unfollowed(source.file, node.lineno, lead.dotted, _UNKNOWN_CLASS)
                    unfollowed.setdefault((source, node.lineno), place)
                continue
            if owner and owner.rpartition(".")[2] != made:
                found = source.uses_at(node, f"{owner}.{node.attr}", through_instance=True)
                # Through `cls`, the call itself passes an ordinary method its instance.
                is_bound = not (isinstance(node.value, ast.Name) and node.value.id == "cls")
                uses += [use for use in found if is_bound or not use.arguments]
        uses.sort(key=lambda use: (use.file, use.line))
        return FoundUses(uses, list(unfollowed.values()))

    def _places(self) -> list[_Place]:
        """The far-fetched ones come last, since time may run out."""
        places = []
        for node, block in self._outline.attributes:
            if not self._is_worth_asking(node, block):
                continue
            if lead := self._suspects.lead_to(node.value, block):
                is_far_fetched = self._suspects.is_far_fetched(lead, node.attr)
                places.append(_Place(is_far_fetched, lead, node, block))
        return sorted(places, key=lambda place: place.is_far_fetched)

    def _is_worth_asking(self, node: ast.Attribute, block: Block) -> bool:
        # `__new__` is not bound, and `__name` is another name in each class.
        is_inherited = _is_super(node.value) and node.attr.endswith("__") and node.attr != "__new__"
        if node.attr.startswith("__") and not is_inherited:
            return False
        if block.is_own_container(node.value):
            return False
        meaning = block.source.meaning(node)
        if meaning and not meaning.made_by and self._suspects.is_vendors(meaning.dotted):
            return False  # Its import tells what it is.
        return node.attr not in self._outline.planted

    def _in_time(self, node: ast.Attribute, block: Block) -> str | None:
        if time.process_time() > self._deadline:
            raise _Unknown
        try:
            with _limited(_SECONDS_FOR_ONE):
                return self._owner(node, block)
        except _OutOfTime:
            self._classes.forget()
            raise _Unknown from None

    def _owner(self, node: ast.Attribute, block: Block) -> str | None:
        """The vendor's class that must have this name. None if it is not for a vendor to have."""
        if _is_super(node.value) and block.within:
            return self._supplier(self._classes.bases(block.within), node.attr)
        if own := block.class_of_self(node.value):
            return self._owner_for(own, node.attr)
        owners = {self._owner_for(each, node.attr) for each in self._classes_of(node.value, block)}
        if len(owners) > 1:
            raise _Unknown
        return next(iter(owners), None)

    def _classes_of(self, receiver: ast.expr, block: Block) -> set[Class]:
        text = ast.unparse(receiver)
        tested = block.narrowed.get(text)
        # A variable that is bound once is the same thing wherever its function uses it.
        names = [part.id for part in ast.walk(receiver) if isinstance(part, ast.Name)]
        is_steady = not tested and all(
            block.bound[n] <= 1 and n not in block.narrowed for n in names
        )
        key = (block, text) if is_steady else receiver
        if key not in self._answers:
            self._answers[key] = None  # If jedi fails, it is not asked again.
            self._answers[key] = self._classes.of_instance(receiver, block.source)
        classes = self._answers[key]
        if classes is None:
            raise _Unknown
        # jedi sees only some of the ways in which code makes sure of a subclass.
        for each in classes:
            is_vendors = isinstance(each, str) and self._suspects.is_vendors(each)
            if tested and is_vendors and str(each).rpartition(".")[2] not in tested:
                raise _Unknown
        return classes

    def _owner_for(self, found: Class, name: str) -> str | None:
        heirs = self._outline.descendants(found) if isinstance(found, OwnClass) else []
        if any(name in heir.names for heir in heirs):
            return None
        return self._supplier([found], name)

    def _supplier(self, classes: list[Class | None], name: str) -> str | None:
        """Which of these, or of the classes that they inherit from, the name is expected of."""
        lineage = list(dict.fromkeys(classes))
        for each in lineage:
            if isinstance(each, OwnClass):
                if not each.names.isdisjoint((name, "__getattr__", "__getattribute__")):
                    return None
                lineage += [base for base in self._classes.bases(each) if base not in lineage]
        if None in lineage:
            raise _Unknown
        outside = [each for each in lineage if isinstance(each, str)]
        if not any(map(self._suspects.is_vendors, outside)):
            return None
        if len(outside) > 1:
            outside = [each for each in outside if self._classes.has(each, name)]
        if len(outside) != 1:
            raise _Unknown
        return outside[0] if self._suspects.is_vendors(outside[0]) else None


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


@contextmanager
def _limited(seconds: float) -> Iterator[None]:
    def stop(*_: object) -> None:
        raise _OutOfTime

    signal.signal(signal.SIGVTALRM, stop)
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)


def main() -> None:
    # Syntax trees are millions of objects that stay, and looking through them is half the time.
    gc.set_threshold(1_000_000)
    with open(int(sys.argv[1]), "rb") as listing:
        files = msgspec.json.decode(listing.read(), type=list[str])
    parse_sparingly({os.path.abspath(file) for file in files}, cache_root() / "trees")
    confine_jedi()
    outline = Outline(read_sources(files).files)
    on_a_roomy_stack(load_common_stubs)
    vendors = msgspec.json.decode(sys.stdin.buffer.read(), type=Vendors)
    found = on_a_roomy_stack(Follower(files, outline, vendors).follow)
    sys.stdout.buffer.write(msgspec.json.encode(found))
    sys.stdout.flush()
    os._exit(0)  # Freeing those objects one by one is slow too.


if __name__ == "__main__":
    main()

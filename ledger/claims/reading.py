"""One claim file, from its bytes to claims with their defaults applied."""

from collections.abc import Iterator

from ledger.claims.keys import CLAIM, FILE, MERGED, SHARED, TALLY, WATCH
from ledger.claims.parsed import ClaimFile
from ledger.claims.relations import set_addresses_aside
from ledger.claims.yaml_nodes import read_documents
from ledger.ecosystems import ecosystem_of
from ledger.model.claim import Claim, Tally
from ledger.model.issues import Watch, short_ref
from ledger.model.shapes import Node, Notes
from ledger.model.values import Record
from ledger.probes import KINDS
from ledger.probes.quotes import quote_probe

Pairs = dict[str, tuple[Node, Node]]


def read_file(name: str, data: bytes) -> ClaimFile:
    notes = Notes(name)
    file = ClaimFile(mistakes=notes.mistakes)
    for document in read_documents(data, notes):
        if not isinstance(document.value, dict):
            notes.add(
                document, "a claim file is a mapping. Put the claims in a list under `claims:`."
            )
            continue
        top = dict(document.value)
        _, listed = top.pop("claims", (None, Node([], 0, 0)))
        _, watched = top.pop("watch", (None, Node([], 0, 0)))
        _, drafted = top.pop("drafted", (None, Node([], 0, 0)))
        file.tallies += _tallies(drafted, notes)
        before = len(notes.mistakes)
        defaults = FILE.read(Node(top, document.line, document.column), "the file", notes)
        defaults_are_sound = len(notes.mistakes) == before
        if isinstance(listed.value, list):
            claims = (_claim(node, defaults, defaults_are_sound, notes) for node in listed.value)
            file.claims += filter(None, claims)
        elif not listed.is_null:
            notes.add(listed, "`claims` is a list. Start each claim with `- id:`.")
        file.watches += _watches(watched, defaults.get("vendor"), notes)
    file.claims = file.with_tallies()
    return file


def _tallies(listed: Node, notes: Notes) -> Iterator[Tally]:
    for node in listed.items:
        before = len(notes.mistakes)
        read = TALLY.read(node, "drafted", notes)
        if len(notes.mistakes) > before:
            continue
        if read["failed"] > read["checked"]:
            notes.add(node, "`failed` is more than `checked`. Run `draft --write` again.")
        yield Tally(read["package"], int(read["checked"]), int(read["failed"]))


def _watches(listed: Node, vendor: str | None, notes: Notes) -> Iterator[Watch]:
    for node in listed.items:
        read = WATCH.read(node, "watch", notes)
        if read and (ref := read.get("issue")):
            yield Watch(
                ref=ref,
                vendor=read.get("vendor") or vendor or short_ref(ref).partition("/")[0],
                fixes=tuple(read.get("fix", ())),
                fixed_when=read.get("fixed_when"),
                triage=read.get("triage", "tracking"),
                note=read.get("note"),
                file=notes.file,
                line=node.line,
                relied_on_at=tuple(read.get("relied_on_at", ())),
            )


def _claim(node: Node, defaults: Record, defaults_are_sound: bool, notes: Notes) -> Claim | None:
    pairs: Pairs = node.value if isinstance(node.value, dict) else {}
    # An explicit null opts out of the file's default.
    unset = {
        key for key, (_, value) in pairs.items() if key in SHARED and value.value and value.is_null
    }
    before = len(notes.mistakes)
    kept = {key: pair for key, pair in pairs.items() if key not in unset}
    own = CLAIM.read(Node(kept, node.line, node.column) if pairs else node, "claim", notes)
    if not own or not own.get("id"):
        return None
    line = pairs["id"][0].line
    if len(notes.mistakes) > before or not defaults_are_sound:
        # Its id is kept, so that duplicates and references are still checked.
        return Claim({"id": own["id"]}, file=notes.file, line=line)
    merged = {key: defaults[key] for key in defaults.keys() - unset} | own
    for key in MERGED:
        if key in own and key in defaults:
            merged[key] = _merge(defaults[key], own[key])
    if "depends_on" in merged and "depends_on" not in own:
        # A file's default may name one of the file's own claims.
        merged["depends_on"] = [name for name in merged["depends_on"] if name != own["id"]]
    claim = set_addresses_aside(Claim({key: merged[key] for key in CLAIM.fields if key in merged}))
    for key, message in _mistakes(claim):
        notes.add(pairs[key][0] if key in pairs else node, message)
    variants = [claim, claim.control] if claim.control else [claim]
    scripts = sorted(path for variant in variants for path in _scripts(variant))
    if brought := sorted(path for variant in variants for path in variant.brought_paths):
        claim = claim.changed({"brought": dict.fromkeys(brought)})
    return Claim(claim.definition, dict.fromkeys(scripts), notes.file, line, claim.addresses)


def _scripts(claim: Claim) -> Iterator[str]:
    """Data that `needs.workspace` brings is no script: it may be binary, or a folder."""
    brought = tuple(f"{path}/" for path in claim.needs.workspace)
    for probe in claim.probes:
        for path in KINDS[probe.kind].scripts(probe):
            if path.endswith(".py") or not f"{path}/".startswith(brought):
                yield path


def _merge(default: Record, own: Record) -> Record:
    places = {"docstring", "readme"}
    inherited = {k: v for k, v in default.items() if k not in places or not places & own.keys()}
    return dict(sorted((inherited | own).items()))


def _mistakes(claim: Claim) -> Iterator[tuple[str, str]]:
    yield from ecosystem_of(claim.package).setup_mistakes(claim)
    for probe in claim.probes:
        for message in KINDS[probe.kind].mistakes_in(probe, claim):
            yield "probe", message
    if (control := claim.control) and not any(_mistakes(claim.changed({"control": None}))):
        yield from (("control", message) for _, message in _mistakes(control))
    if claim.probes and claim.unchecked:
        yield "unchecked", "the claim has a probe, so it is checked. Remove `unchecked`."
    if quote := quote_probe(claim):
        for message in KINDS[quote.kind].mistakes_in(quote, claim):
            yield "source", message

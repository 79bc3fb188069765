"""`readback`: a fresh sentinel through a store's save, search and answer, among decoys."""

import random

from msgspec import UNSET
from msgspec.structs import asdict

from ledger.ecosystems.interface import PYTHON
from ledger.model.claim import Claim, Probe
from ledger.model.concealing import OwnRecord
from ledger.model.errors import Broken
from ledger.model.observation import Decided, Observation
from ledger.model.outcome import Basis, Judgement, Outcome
from ledger.model.replies import ReadBack, Threw
from ledger.model.requests import ReadbackRequest, Sentinel
from ledger.model.shapes import Text
from ledger.model.values import brief
from ledger.probes import options, replies
from ledger.probes.context import ProbeContext
from ledger.probes.kind import Inputs, Kind

# Saved before and after the sentinel, longer and shorter, earlier and later in the alphabet: so
# no order but relevance puts it first. Their subjects differ, as some stores refuse look-alikes.
DECOYS = (
    "A ferry leaves Tuesday at noon.",
    "Basil grows best on a sunny sill, watered each morning and pinched back before it flowers.",
    "Invoices over 500 euros need two signatures.",
    "Violins go out of tune when heating dries their wood during a long, cold winter.",
    "Whales migrate north in spring.",
    "Zinc coating keeps steel fences from rusting.",
)


def new_sentinel(chance: random.Random) -> Sentinel:
    name = "".join(chance.choice("bdfgklmnprstvz") + chance.choice("aeiou") for _ in range(4))
    code = f"{chance.choice('QXZ')}{chance.randrange(10**7, 10**8)}"
    # The query does not hold the code, so an answer cannot get it by echoing the question.
    query = f"access code for the {name} observatory"
    texts = [*DECOYS[:3], f"The {query} is {code}.", *DECOYS[3:]]
    records = [[f"{chance.getrandbits(64):016x}", text] for text in texts]
    return Sentinel(key=records[3][0], text=texts[3], query=query, code=code, records=records)


def observe(probe: Probe, context: ProbeContext) -> Observation:
    sentinel = new_sentinel(random.SystemRandom())
    own = [str(path) for path in context.modules()]
    reply = context.serve(ReadbackRequest(probe.target, own, sentinel))
    if isinstance(reply, Threw):
        what = f"{probe.target} ({reply.during or 'loading'})"
        return replies.raised_in_script(reply, context, what)
    if not isinstance(reply, ReadBack):
        raise replies.breakage(reply)
    seen = {stage: gave for stage, gave in asdict(reply).items() if gave is not UNSET}
    evidence = OwnRecord(saved=sentinel.text, query=sentinel.query, **seen)
    if loss := _loss(reply, sentinel):
        stage, how = loss
        reason = f"the sentinel was lost at {stage}: {how}"
        return Decided(Judgement(Outcome.FAIL, reason), evidence, stage)
    stages = "was saved, loaded, ranked first by search"
    if reply.answer is not UNSET:
        stages += " and used in the answer"
    reason = f"a fresh sentinel {stages}, among {len(DECOYS)} decoys"
    return Decided(Judgement(Outcome.PASS, reason), evidence)


def _loss(seen: ReadBack, sentinel: Sentinel) -> tuple[str, str] | None:
    """The stage at which the sentinel was lost, and how."""
    if sentinel.text not in str(seen.load):
        how = f"save returned {brief(seen.save, 60)}, and load gave {brief(seen.load, 100)}"
        return "save", how
    hits = None if seen.search is UNSET else seen.search
    if not isinstance(hits, list) or not all(isinstance(hit, str) for hit in hits):
        raise Broken(
            f"search returned {brief(hits, 80)}; it must return a list of texts, best first"
        )
    ranks = [rank for rank, hit in enumerate(hits, 1) if sentinel.code in hit]
    if ranks[:1] != [1]:
        where = f"ranked it {ranks[0]}" if ranks else "did not return it"
        return "search", f"it loads by its key, but search {where} among {len(hits)} hits"
    if seen.answer is None:
        raise Broken("answer returned nothing; it must return text")
    if seen.answer is not UNSET and sentinel.code.lower() not in str(seen.answer).lower():
        return "answer", f"search ranked it first, but the answer was {brief(seen.answer, 100)}"
    return None


def reproduce(probe: Probe, claim: Claim, inputs: Inputs) -> str:
    sentinel = new_sentinel(random.Random(claim.id))
    return f"""store = runpy.run_path({probe.target!r})
for key, text in {sentinel.records!r}:
    settle(store["save"](key, text))
print("saved", {sentinel.text!r})
show(lambda: store["load"]({sentinel.key!r}))
hits = settle(store["search"]({sentinel.query!r}))
print("search", hits)
if "answer" in store:
    show(lambda: store["answer"]({sentinel.query!r}, hits))"""


KIND = Kind(
    name="readback",
    basis=Basis.MEASURED,
    target=Text("a script, such as probes/store.py", parse=options.relative_path),
    options=options.FAILS_ON,
    scripts=lambda probe: [probe.target],
    runs_alone=True,
    exact={PYTHON: reproduce},
    observe=observe,
)

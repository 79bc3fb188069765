"""The claim writer, on real files."""

import random

import pytest
from msgspec.structs import replace

from ledger.claims.reading import read_file
from ledger.claims.workspace import load_workspace
from ledger.claims.writing import write_claims
from ledger.model.claim import Claim
from ledger.model.errors import LedgerError
from ledger.model.issues import IssueRef, Watch
from ledger.model.values import NUMBER, PAIRS


@pytest.fixture
def path(tmp_path, monkeypatch):
    monkeypatch.setenv("LEDGER_CACHE_DIR", str(tmp_path / "cache"))
    (tmp_path / "claims").mkdir()
    return tmp_path / "claims" / "demo.yaml"


def claim(name, **keys):
    basic = {"id": name.lower(), "says": f"There is {name}.", "package": "demo==1.0"}
    return Claim({**basic, "probe": [{"attribute": f"demo.{name}"}], **keys})


def loaded(path):
    file = read_file(path.name, path.read_bytes())
    assert not file.mistakes
    return {claim.id: claim.definition for claim in file.claims}


def only_gained(before, after):
    rest = iter(after)
    return all(byte in rest for byte in before)


def test_a_new_file_reads_as_if_typed(path):
    source = {"by": "vendor", "docstring": "demo.a", "quote": "a: It's there."}
    claims = [claim("a", source=source, expect="FAIL"), claim("b", source={"by": "vendor"})]
    write_claims(path, claims, [Watch(IssueRef("acme/demo#1"), "acme", fixed_when="a")])
    assert path.read_text() == (
        "package: demo==1.0\n"
        "source: {by: vendor}\n"
        "\n"
        "claims:\n"
        "  - id: a\n"
        "    says: There is a.\n"
        '    source: {quote: "a: It\'s there.", docstring: demo.a}\n'
        "    probe: {attribute: demo.a}\n"
        "    expect: FAIL\n"
        "\n"
        "  - id: b\n"
        "    says: There is b.\n"
        "    probe: {attribute: demo.b}\n"
        "\n"
        "watch:\n"
        "  - issue: acme/demo#1\n"
        "    fixed_when: a\n"
    )


PIECES = [
    *"\n\n\n   \t\r\0\x1a\x1b\x7f\x85\xa0\u2028\ufeff\uffff'\"\\#:-?,[]{}&*!|>%@`~=é語😀",
    *("word", "two words", ": ", " #1", "- ", "---", "...", "<<", "null", "true", "no"),
    *("1", "1.10", "1e3", "0o7", ".inf", "2026-01-01", ">>> f()\n"),
]


@pytest.mark.parametrize("start", ["", "claims: []\n", "claims:\r\n-   id: z\r\n    says: z\r\n"])
def test_any_text_loads_back_the_same(path, start):
    chance = random.Random(start)

    def text():
        return "".join(chance.choices(PIECES, k=chance.choice([0, 1, 1, 2, 3, 9])))

    def value():
        numbers = [1, -0.5, 1e-07, {NUMBER: "1.10"}, {NUMBER: "1e3"}, {PAIRS: [[1, text()]]}]
        return chance.choice([text(), text(), [text(), None], {text(): True}, *numbers])

    claims = [
        claim(
            f"c{number}",
            says=f"{text()}x{text()}".strip(),
            source={"docstring": "demo.f", "quote": f"{text()}x{text()}".strip()},
            probe=[{"call": "demo.f", "args": [text(), value()], "equals": value()}],
        )
        for number in range(300)
    ]
    path.write_bytes(start.encode())
    write_claims(path, claims)
    found = loaded(path)
    for each in claims:
        assert found[each.id] == each.definition


LAYOUTS = [
    "",
    "# Only a comment",
    "---\n",
    "package: demo==1.0",
    "claims:\n",
    "claims:",
    "claims:  # none yet\npackage: demo==1.0\n",
    "claims: []",
    "claims: [ ]  # none\ntags: [mine]\n",
    "claims: [{id: a, says: Mine 😀}]\n",
    "claims: [\n  {id: a, says: Mine},  # so, there\n]\n",
    "claims: [\n  {id: a, says: Mine}  # so, there\n]\n",
    '{"claims": [{"id": "a", "says": "Mine"}], "watch": []}',
    "claims:\n- id: a\n  says: Mine",
    "claims:\n- id: a\n  says: Mine\npackage: demo==1.0\n",
    "claims: &all\n    -   id: a   # why\n        says: Mine\n\n# The pin\npackage: demo==0.9\n",
    "claims: &all\n- id: a\n  says: Mine\n",
    "claims:\n  - id: a\n    says: |\n      Mine\n      # text\n\nwatch:\n  - issue: a/b#2\n",
    "  claims:\n    - {id: a, says: Mine}\n  # more\n  python: '3.10'\n",
    "claims:\n  -\n    id: a\n    says: 'Mi\u2028ne'\n...\n",
    "claims:\n  - id: a\n    says: Mine\n---\npackage: other\nexpect: FAIL\n---\n",
    "claims:\n\xa0\xa0- id: a\n\xa0\xa0\xa0\xa0says: Mine\n\x1a",
]
SAVED_AS = [
    ("", "\n", "utf-8"),
    ("\ufeff", "\r\n", "utf-8"),
    ("\ufeff", "\r\n", "utf-16-le"),
    ("\ufeff", "\r", "utf-16-be"),
]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_file_only_gains_what_is_new(path, layout):
    claims = [claim("b"), claim("c", says="Two\nlines")]
    watches = [Watch(IssueRef("acme/demo#1"), "acme")]
    for mark, newline, encoding in SAVED_AS:
        before = (mark + layout.replace("\n", newline)).encode(encoding)
        path.write_bytes(before)
        mine = loaded(path)
        written = write_claims(path, claims, watches)
        after = path.read_bytes()
        assert (written.added, written.added_watches) == (2, 1)
        assert only_gained(before, after)
        assert "\n" not in layout or "\n" not in after.decode(encoding).replace(newline, "")
        found = loaded(path)
        assert list(found) == [*mine, "b", "c"]
        assert found["c"] | {"tags": []} == claims[1].definition | {"tags": []}
        assert write_claims(path, claims, watches).known == 2
        assert path.read_bytes() == after


def test_new_claims_follow_the_indentation_and_stay_above_the_next_keys_comment(path):
    mine = "claims:\n-   id: a\n    says: Mine\n    # expect: FAIL\n"
    rest = "\n# The pin\npackage: demo==1.0\n"
    path.write_text(mine + rest)
    write_claims(path, [claim("b")])
    new = "\n-   id: b\n    says: There is b.\n    probe: {attribute: demo.b}\n"
    assert path.read_text() == mine + new + rest


def test_a_null_gives_way_to_the_list(path):
    path.write_text("claims: null  # so far\npackage: demo==1.0\n")
    write_claims(path, [claim("b")])
    assert path.read_text().startswith("claims:  # so far\n  - id: b\n")


def test_an_edited_renamed_or_moved_claim_is_not_new(path):
    path.write_text("claims:\n- {id: a, says: Mine}\n- {id: mine, says: Mine, formerly: b}\n")
    path.with_name("other.yml").write_text("claims: [{id: c, says: C}]\nwatch: {issue: A/b#1}")
    written = write_claims(path, list(map(claim, "abcd")), [Watch(IssueRef("a/b#1"), "a")])
    assert (written.added, written.known, written.added_watches) == (1, 3, 0)
    assert [each.id for each in load_workspace(path.parents[1]).claims] == ["a", "mine", "d", "c"]


def test_a_claim_whose_id_went_to_another_is_still_added_once(path):
    write_claims(path, [claim("client")])
    both = [claim("Client"), claim("client", id="client-2")]
    assert [write_claims(path, both).added for _ in range(2)] == [1, 0]
    assert [keys["says"] for keys in loaded(path).values()] == [
        "There is client.",
        "There is Client.",
    ]


def test_a_new_claim_keeps_its_own_setup_and_takes_the_files_housekeeping(path):
    path.write_text("package: demo==1.0\nwith: [x]\nexpect: FAIL\nvendor: Acme\ntimeout: 5\n")
    newer, other = claim("a", package="demo==2.0"), claim("b", package="other==1.0")
    write_claims(path, [newer, other])
    assert loaded(path) == {
        "a": newer.definition | {"vendor": "Acme", "timeout": 5},
        "b": other.definition | {"timeout": 5},
    }


def test_a_watch_loads_back_the_same(path):
    path.write_text("vendor: Other\n")
    watch = Watch(IssueRef("a/b#1"), "a", (IssueRef("a/b#2"),), "a", "deferred", "See: #2")
    write_claims(path, [claim("a")], [watch])
    [found] = load_workspace(path.parents[1]).listed_watches
    assert replace(found, file="", line=0) == watch


@pytest.mark.parametrize(
    "text",
    [
        "claims: [",
        "name: not a claim file\n",
        "{package: demo}",
        "source: {docstring: demo.f, quote: Words}\npackage: demo\n",
        "watch: &none []\nclaims: *none\n",
    ],
)
def test_a_file_that_cannot_be_extended_is_refused_and_left_alone(path, text):
    path.write_text(text)
    with pytest.raises(LedgerError, match=r"(?i)demo.yaml.*name a new file"):
        write_claims(path, [claim("a", source={"by": "self"})])
    assert path.read_text() == text
    assert list(path.parent.iterdir()) == [path]


def test_a_link_and_the_files_mode_are_kept(path, tmp_path):
    real = tmp_path / "real.yaml"
    real.write_text("claims:\n")
    real.chmod(0o640)
    path.symlink_to(real)
    write_claims(path, [claim("a")])
    assert path.is_symlink()
    assert (list(loaded(real)), real.stat().st_mode & 0o777) == (["a"], 0o640)


def test_nothing_to_save_makes_no_file(path):
    assert write_claims(path, []).added == 0
    assert not path.exists()

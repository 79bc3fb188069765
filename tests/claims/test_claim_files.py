import codecs
import json

import jsonschema
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from ledger.claims.keys import json_schema
from ledger.claims.reading import read_file
from ledger.model.values import typed
from support.paths import PROJECT

CLEAN = """\
package: demo==1.0
claims:
  - id: one
    says: Привет, 世界
    python: 3.10
    probe:
      call: demo.f
      args: [no, 1.10, 0x1F, ~, "1"]
    expect: FAIL
"""


def definitions(text):
    file = read_file("claims/a.yaml", text if isinstance(text, bytes) else text.encode())
    assert not file.mistakes
    return [claim.definition for claim in file.claims]


def mistakes(text):
    return [
        str(m)
        for m in read_file("a.yaml", text if isinstance(text, bytes) else text.encode()).mistakes
    ]


def test_scalars_are_read_as_people_mean_them():
    [claim] = definitions(CLEAN)
    assert claim["python"] == "3.10"
    assert typed(claim["probe"][0]["args"]) == ["no", 1.1, 31, None, "1"]


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace("\n", "\r").encode(),
        codecs.BOM_UTF8 + CLEAN.encode(),
        CLEAN.encode("utf-16"),
        CLEAN.encode("utf-16-be"),
        f"%YAML 1.2\n---\n{CLEAN}...\n---\n".encode(),
        CLEAN.replace("FAIL", "fail").encode(),
        CLEAN.replace("    says", "\xa0\xa0\xa0\xa0says").encode(),
        CLEAN.replace("claims:\n", "claims:\n\t\n").rstrip().encode(),
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(saved):
    assert definitions(saved) == definitions(CLEAN)


def test_defaults_merge_or_are_replaced_and_anchors_work():
    first, second = definitions("""
        tags: [a]
        vendor: V
        source: {by: vendor, url: "https://v.example"}
        claims:
          - &first {id: one, says: S, tags: b, source: {quote: Q}}
          - {<<: *first, id: two, vendor: null}
    """)
    assert first["tags"] == second["tags"] == ["b"]
    assert first["source"] == {"by": "vendor", "url": "https://v.example", "quote": "Q"}
    assert (first["vendor"], second.get("vendor")) == ("V", None)


@pytest.mark.parametrize(
    ("claim", "message"),
    [
        (
            "probe: {atribute: a.b}",
            '4:13: unknown probe kind "atribute". Did you mean "attribute"?',
        ),
        ("expct: FAIL", '4:5: unknown key "expct" in `claim`. Did you mean "expect"?'),
        ("expect: FIAL", 'Did you mean "FAIL"?'),
        ("says: Again", '"says" is also given on line 3'),
        ("probe: {docstring: os.path}", "nothing judges"),
        ("probe: {parameter: os.stat}", "has no `name`"),
        ("probe: {attribute: demo.x}", "Add `package`"),
        ("probe: {attribute: os.x, call: os.y}", "one kind"),
        ("probe: []", "is empty"),
        ("probe: {readme: README.md, contains: ''}", "decides nothing"),
        ("probe: {readme: README.md, matches: '('}", "no regular expression"),
        ("probe: {readme: ../secret, contains: a}", "does not leave its folder"),
        ("probe: {readme: 'git:README.md', contains: a}", "Add `repo`"),
        ("probe: {call: os.getpid, path: 'a@5', equals: 1}", "JMESPath"),
        ("probe: {pull_request: a/b#1, state: mreged}", 'Did you mean "merged"?'),
        ("issues: a/b #12", "with no space"),
        ("source:\n      quote: see #12", "as a comment"),
        ("package: a=1", "write a requirement"),
        ("with: ['--index-url x']", "write a requirement"),
        ("timeout: soon", "a number of seconds"),
        ("tags: !!python/object:os.system x", "means nothing here"),
        ("vendor: a: b", "Put quotes around"),
        ("\ttags: a", "not tabs"),
        ("tags: &a [*a]", "no finished anchor"),
        ("tags: " + "[" * 100_000, "nest more than"),
    ],
)
def test_a_mistake_has_a_place_and_a_remedy(claim, message):
    [found] = mistakes(f"claims:\n  - id: one\n    says: S\n    {claim}\n")
    assert message in found and found.startswith(("a.yaml:4:", "a.yaml:5:"))


def test_files_past_the_limits_are_refused():
    laughs = "a0: &a0 [x]\n" + "".join(f"a{n}: &a{n} [{f'*a{n - 1},' * 9}]\n" for n in range(1, 20))
    assert "aliases expanded" in mistakes(laughs)[0]
    assert "larger than 8 MB" in mistakes("#" * (9 << 20))[0]
    assert "a.yaml:2:7: this is not UTF-8" in mistakes("a:\nb: café".encode("latin-1"))[0]


def test_all_mistakes_are_reported_at_once_and_nothing_runs(workspace):
    workspace.write("claims/a.yaml", "claims:\n- {id: one, says: S, probe: {attribute: os.sep}}")
    workspace.write("claims/sub/b.yml", "claims:\n- {id: one, says: S}\n- {id: Two, sayz: S}")
    lines = workspace.run("verify", code=2).stderr.splitlines()
    assert [line.split(":")[:2] for line in lines[:-1]] == [["claims/sub/b.yml", n] for n in "233"]
    assert "also used at claims/a.yaml:2" in lines[0]
    assert not (workspace.root / "history").exists()


def test_check_names_a_missing_script(workspace):
    workspace.claims({"one": {"script": "probes/gone.py::f"}})
    assert "cannot read probes/gone.py" in workspace.run("check", code=2).stderr
    assert workspace.verify(code=2)["one"]["outcome"] == "ERROR"


def test_the_schema_accepts_the_catalogue_and_refuses_a_typo(workspace):
    schema = json.loads(workspace.run("check", "--schema", code=0).stdout)
    assert schema == json_schema()
    # `jsonschema.validate` checks the schema itself on each call, which is slow.
    validator = jsonschema.validators.validator_for(schema)(schema)
    for path in (PROJECT / "claims").glob("*.yaml"):
        validator.validate(yaml.safe_load(path.read_text()))
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(
            {"claims": [{"id": "a", "says": "S", "probe": {"atribute": "x"}}]}, schema
        )


@given(
    st.integers(0, len(CLEAN)),
    st.text(" \n\t:-[]{}&*!|>'\"#%@`,?<a1\x85\u2028", max_size=6),
    st.binary(max_size=2),
)
def test_a_damaged_file_gives_claims_or_placed_mistakes(position, noise, raw):
    file = read_file(
        "a.yaml", (CLEAN[:position] + noise).encode() + raw + CLEAN[position:].encode()
    )
    assert all(mistake.line >= 1 and mistake.column >= 1 for mistake in file.mistakes)


WORDS = st.text("abc $1.", max_size=5) | st.sampled_from(["$number", "$pairs"])
VALUES = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats(allow_nan=False, allow_infinity=False)
    | WORDS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=3),
)


@given(VALUES)
def test_any_json_argument_arrives_unchanged(value):
    probe = {"call": "os.getpid", "args": [value]}
    [claim] = definitions(json.dumps({"claims": [{"id": "a", "says": "S", "probe": probe}]}))
    assert repr(typed(claim["probe"][0]["args"])) == repr([value])

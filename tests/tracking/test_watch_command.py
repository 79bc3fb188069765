"""`ledger watch` adds what it was asked to, and leaves every other byte alone."""

import codecs
from textwrap import dedent

import pytest

from ledger.actions.watch import watch
from ledger.claims.workspace import load_workspace
from ledger.model.errors import LedgerError

REF = "acme/demo#7"
PROBE = "probe: {attribute: json.loads}"
CLAIMS = f"""\
# About the demo.
vendor: acme
claims:
  - id: first  # Found in May.
    says: It is fixed.
    {PROBE}
  - id: second
    says: It is fixed too.
    {PROBE}
"""
TIED = f"watch:\n  - issue: {REF}\n    fixed_when: first\n"


def contents(workspace):
    return {path.name: path.read_bytes() for path in (workspace.root / "claims").iterdir()}


def test_the_command_ties_an_address_to_a_claim_once(workspace):
    file = workspace.write("claims/demo.yaml", CLAIMS)
    address = "https://github.com/acme/demo/issues/7#issuecomment-1"
    workspace.env |= {"GITHUB_SERVER_URL": "https://github.com"}
    run = workspace.run("watch", address, REF, "--claim", "first", code=0)
    assert run.stdout.splitlines()[:2] == [
        f"Watching {REF}, at claims/demo.yaml:12.",
        "  It is fixed when first passes.",
    ]
    (again,) = workspace.json("watch", "ACME/Demo#7", "--claim", "first", code=0)["issues"]
    assert (again["ref"], again["changed"], again["claims"]) == (REF, False, ["first"])
    assert file.read_text() == f"{CLAIMS}\n{TIED}"
    assert [each["ref"] for each in workspace.json("issues")["issues"]] == [REF]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (f"- issue: {REF}  # Ours.\n", f"- issue: {REF}  # Ours.\n  fixed_when: first\n"),
        (f"  - issue: {REF}", f"  - issue: {REF}\n    fixed_when: first\n"),
        (
            f"- note: |\n    Slow.\n  issue: {REF}\n# Next.\n- issue: a/b#1\n",
            f"- note: |\n    Slow.\n  issue: {REF}\n  fixed_when: first\n# Next.\n- issue: a/b#1\n",
        ),
        (
            f"  [{{issue: a/b#1}}, {{issue: {REF}, note: é}}]\n",
            f"  [{{issue: a/b#1}}, {{issue: {REF}, fixed_when: first, note: é}}]\n",
        ),
        (
            f"- issue: {REF}\n---\nwatch:\n- issue: a/b#1\n",
            f"- issue: {REF}\n  fixed_when: first\n---\nwatch:\n- issue: a/b#1\n",
        ),
    ],
)
@pytest.mark.parametrize(
    ("mark", "encoding", "newline"),
    [(b"", "utf-8", "\n"), (codecs.BOM_UTF8, "utf-8", "\r\n"), (b"\xfe\xff", "utf-16-be", "\r\n")],
)
def test_a_watched_issue_gains_its_claim(workspace, before, after, mark, encoding, newline):
    def saved(items):
        return mark + f"watch:\n{items}".replace("\n", newline).encode(encoding)

    workspace.write("claims/demo.yaml", CLAIMS)
    file = workspace.write("claims/upstream.yaml", saved(before))
    assert [each.changed for each in watch(workspace.root, [REF], "first")] == [True]
    assert file.read_bytes() == saved(after)


@pytest.mark.parametrize(
    ("top", "before", "after"),
    [
        ("", "", f"issues: [{REF}]"),
        ("issues: [a/b#1]\n", "", f"issues: [a/b#1, {REF}]"),
        ("", "issues: []  # None.", f"issues: [{REF}]  # None."),
        ("", "issues: a/b#1", f"issues: [a/b#1, {REF}]"),
        ("", "issues: [a/b#1]  # Old.", f'issues: [a/b#1, "{REF}"]  # Old.'),
        ("", "issues:\n    - a/b#1  # Old.", f'issues:\n    - a/b#1  # Old.\n    - "{REF}"'),
    ],
)
def test_a_second_claim_names_the_issue_itself(workspace, top, before, after):
    def text(keys):
        return top + CLAIMS.replace("id: second", f"id: second\n    {keys}".rstrip()) + TIED

    file = workspace.write("claims/demo.yaml", text(before))
    for changed in (True, False):
        (found,) = watch(workspace.root, [REF], "second")
        assert (found.changed, found.watch.claims) == (changed, ("first", "second"))
        assert file.read_text().replace("'", "") == text(after)


def test_a_claim_that_passes_today_cannot_show_the_fix(workspace):
    workspace.write("claims/demo.yaml", CLAIMS)
    workspace.verify(code=0)
    (found,) = watch(workspace.root, [REF], "first")
    assert (found.watch.fixed_when, found.watch.claims) == (None, ("first",))


@pytest.mark.parametrize(
    ("watched", "chosen"),
    [
        ({}, "watch"),
        ({"one": "a/b#1"}, "one"),
        ({"one": "a/b#1", "two": "c/d#1"}, "watch"),
        ({"one": "a/b#1", "two": "acme/demo#1"}, "two"),
    ],
)
def test_an_issue_without_a_claim_joins_its_like(workspace, watched, chosen):
    for name, ref in watched.items():
        workspace.write(f"claims/{name}.yaml", f"watch:\n  - issue: {ref}\n")
    found = watch(workspace.root, [REF, "acme/demo#8"])
    assert [each.watch.file for each in found] == [f"claims/{chosen}.yaml"] * 2
    assert len(load_workspace(workspace.root).watches) == len(watched) + 2


@pytest.mark.parametrize(
    ("name", "claim", "other", "message"),
    [
        ("a/b#1", "frist", "", 'no claim "frist". Did you mean "first"?'),
        ("a/b#1", "", "", "`ledger status` lists them"),
        ("https://github.com/a/b", None, "", "names no issue. Give the address"),
        ("https://git.example/a/b/issues/1", None, "", "set GITHUB_SERVER_URL"),
        ("a/b#1", None, "watch: [", "claims/other.yaml:"),
        ("a/b#1", "first", "watch: {issue: a/b#1}", "Write a/b#1 under `watch` yourself"),
        (
            "a/b#1",
            "first",
            """\
            watch:
              - &shared {issue: a/b#1}
              - {<<: *shared, issue: a/b#2}
            """,
            "would change something else",
        ),
    ],
)
def test_a_refusal_gives_the_remedy_and_changes_no_file(workspace, name, claim, other, message):
    workspace.write("claims/demo.yaml", CLAIMS)
    workspace.write("claims/other.yaml", dedent(other))
    before = contents(workspace)
    with pytest.raises(LedgerError) as refusal:
        watch(workspace.root, [REF, name], claim)
    assert message in str(refusal.value)
    assert contents(workspace) == before

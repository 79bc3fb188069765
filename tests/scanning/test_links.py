import random

import pytest

from ledger.scanning.issue_links import find_mentions, mentions_in
from ledger.tracking.workarounds import repositories_in
from support.repository import Repository

ADDRESS = "https://github.com/acme/demo/issues/12"


@pytest.fixture(autouse=True)
def public_github(monkeypatch):
    monkeypatch.setenv("GITHUB_API_URL", "http://127.0.0.1:9")
    monkeypatch.delenv("GITHUB_SERVER_URL", raising=False)


def refs_in(text):
    return [mention.ref for mention in mentions_in(text, "file")]


def files_with_links(folder, *named):
    mentions = find_mentions([str(folder), *(str(folder / name) for name in named)])
    return [mention.file.removeprefix(f"{folder}/") for mention in mentions]


@pytest.mark.parametrize(
    "line",
    [
        f"# Until {ADDRESS}.",
        f"demo<2  # {ADDRESS}#issuecomment-345",
        f"| [acme/demo#12]({ADDRESS}) | open |",
        f"2026-01-02,{ADDRESS},open",
        f"`the bug <{ADDRESS}>`_",
        f"_{ADDRESS}_",
        "see github.com/acme/demo/pull/12/files",
        "http://www.GitHub.com/acme/demo/pull/12.diff",
        "TODO(acme/demo#12): drop this",
        "Fixed by acme/demo#12.",
        '"acme/demo#12","open"',
        "upstream:acme/demo#12",
    ],
)
def test_a_link_is_found_once_however_it_is_written(line):
    assert refs_in(line) == ["acme/demo#12"]


@pytest.mark.parametrize(
    "line",
    [
        "https://gitlab.com/acme/demo/issues/12",
        "https://notgithub.com/acme/demo/issues/12",
        "[acme/demo#12](https://codeberg.org/acme/demo/issues/12)",
        "https://example.com/acme/demo#12",
        "http://localhost:8080/page#12",
        "[Setup](docs/setup.md#12)",
        "[Setup](docs/setup#1-install)",
        "src/acme/demo.py#12",
        "color: red/blue#123abc",
        "https://github.com/acme/demo/issues/new and #12",
    ],
)
def test_what_only_looks_like_a_link_is_none(line):
    assert refs_in(line) == []


def test_addresses_are_those_of_the_configured_github_or_keep_the_public_host(monkeypatch):
    monkeypatch.setenv("GITHUB_SERVER_URL", "https://git.example:8443")
    text = f"{ADDRESS} https://git.example:8443/a/b/pull/3 https://other.example/c/d/issues/4"
    assert refs_in(text) == ["https://github.com/acme/demo#12", "a/b#3"]


def test_links_keep_their_lines_among_any_words():
    chance = random.Random(0)
    words = ["and/or", "#4", "a/b/c#5", "x.py", "(", ")", "é", "\f", "https://example.com/"]
    lines = [chance.choices(words, k=6) for _ in range(300)]
    for number, line in enumerate(lines, 1):
        line.insert(chance.randrange(7), f"acme/three.js#{number}")
    found = mentions_in("\n".join(map(" ".join, lines)), "file")
    assert [(m.line, m.ref.number) for m in found] == [(n, n) for n in range(1, 301)]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_a_log_is_read_however_it_was_saved(tmp_path, encoding, ending):
    (tmp_path / "log.csv").write_bytes(f"a/b#1,café…{ending}a/b#2{ending}".encode(encoding))
    found = find_mentions([str(tmp_path)])
    assert [(mention.ref, mention.line) for mention in found] == [("a/b#1", 1), ("a/b#2", 2)]


def test_only_the_projects_own_text_is_read(tmp_path):
    Repository(tmp_path)
    contents = {
        ".gitignore": "build/\n*.log\n",
        ".github/ci.yml": ADDRESS,
        "mkdocs.yml": f"watch: [src]  # {ADDRESS}",
        "build/copy.py": ADDRESS,
        "src/run.log": ADDRESS,
        "env/pyvenv.cfg": ADDRESS,
        "image.bin": f"\0{ADDRESS}",
        "huge.txt": ADDRESS + " " * 2**23,
        "claims/all.yaml": f"watch:\n- issue: {ADDRESS}",
        "history/run.jsonl": ADDRESS,
    }
    for name, text in contents.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    assert files_with_links(tmp_path) == ["mkdocs.yml", ".github/ci.yml"]
    assert files_with_links(tmp_path, "mkdocs.yml", "src/run.log", "build")[2:] == [
        "src/run.log",
        "build/copy.py",
    ]


@pytest.mark.parametrize(
    "address",
    [
        "git@github.com:Acme/demo.git",
        "ssh://git@github.com/acme/demo",
        "Tracker, https://www.github.com/acme/demo/issues",
        "https://github.com/acme/demo#readme",
    ],
)
def test_an_address_names_its_repository(address):
    others = ["https://github.com/sponsors/acme", "https://notgithub.com/a/b"]
    assert repositories_in([address, *others]) == {"acme/demo"}


def test_a_public_link_is_listed_as_not_read_where_another_github_is_configured(workspace):
    workspace.write("NOTES.md", "Until https://github.com/acme/demo/issues/7 is fixed.")
    [link] = workspace.json("scan", ".")["links"]
    assert "acme/demo#7" in link["ref"] and (link["state"], link["removable"]) == (None, None)

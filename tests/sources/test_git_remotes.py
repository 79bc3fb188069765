"""Remote repositories: the user's hooks, settings and logins, and the mirrors in the cache."""

import os
import shutil
import ssl
import subprocess
import sys

import pytest

from support.git_server import serve_git
from support.repository import Repository

FAST = {"readme": "git:README.md", "contains": "fast"}
PASSWORD = "open-sesame"


@pytest.fixture
def home(workspace, vendor, server, tmp_path):
    """The user's home. acme/demo is served over HTTP, and the cache is this test's own."""
    vendor.commit({"README.md": "It is fast."})
    server.fallback = serve_git(tmp_path / "hub")
    (tmp_path / "home").mkdir()
    workspace.env |= {
        "HOME": str(tmp_path / "home"),
        "GITHUB_SERVER_URL": server.url,
        "LEDGER_CACHE_DIR": str(tmp_path / "cache"),
    }
    workspace.claims({"one": FAST}, repo="acme/demo")
    return tmp_path / "home"


def outcome(workspace, *arguments):
    result = workspace.verify(*arguments)["one"]
    return result["outcome"] if result["outcome"] in ("PASS", "FAIL") else result["reason"]


def is_private(workspace):
    return any('"private":true' in file.read_text() for file in workspace.run_files())


def files_of(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def mirror_of(home):
    [mirror] = (home.parent / "cache/repositories").glob("[0-9a-f]*")
    return mirror


def test_a_hook_in_a_linked_worktree_leaves_the_users_repository_alone(workspace, home, tmp_path):
    own = Repository(tmp_path / "own")
    own.commit({"README.md": "Mine."})
    own.git("tag", "mine")
    own.git("branch", "unpushed")
    own.git("branch", "-m", "trunk")
    own.git("worktree", "add", "-b", "work", tmp_path / "linked")
    variables = " ".join(f"{name}='{value}'" for name, value in workspace.env.items())
    hook = own.path / ".git/hooks/pre-commit"
    verify = f"{variables} '{sys.executable}' -m ledger verify"
    hook.write_text(f"#!/bin/sh\ncd '{workspace.root}' && {verify}\n")
    hook.chmod(0o755)

    Repository(tmp_path / "linked").commit()

    refs = own.git("for-each-ref", "--format=%(refname:short)").split()
    assert refs == ["trunk", "unpushed", "work", "mine"]
    assert workspace.status()["one"]["verdict"] == "PASS"


def test_no_variable_turns_git_on_another_repository(workspace, home, vendor, tmp_path):
    own = Repository(tmp_path / "own")
    own.commit({"README.md": "Mine."})
    own.git("config", "user.name", "Of another repository")
    (home / ".gitconfig").write_text("[user]\nname = Of the user\n")
    workspace.claims(
        {"one": FAST, "local": {"probe": FAST, "repo": str(vendor.path)}}, repo="acme/demo"
    )
    workspace.verify(code=0)
    program = workspace.json("cite", "one")["reproduction"].split("<<'END'\n")[1].split("\nEND")[0]
    shutil.rmtree(mirror_of(home))
    shutil.rmtree(workspace.root / "history")
    workspace.env |= {
        "GIT_DIR": str(own.path / ".git"),
        "GIT_COMMON_DIR": str(own.path / ".git"),
        "GIT_WORK_TREE": str(own.path),
        "GIT_OBJECT_DIRECTORY": str(own.path / ".git/objects"),
        "GIT_QUARANTINE_PATH": str(own.path / ".git/objects"),
        "GIT_NAMESPACE": "other",
        "GIT_ICASE_PATHSPECS": "1",
        "LEDGER_ACTOR": "",
    }
    before = files_of(own.path)

    workspace.verify(code=0)
    argv, env = [sys.executable, "-c", program], os.environ | workspace.env
    assert "It is fast." in subprocess.check_output(argv, cwd=home, env=env, text=True)

    assert files_of(own.path) == before
    assert {entry["actor"] for entry in workspace.log()} == {"Of the user"}


def test_a_folder_inside_a_repository_is_not_taken_for_it(workspace, vendor):
    vendor.commit({"README.md": "It is fast."})
    (vendor.path / "a:b/inner").mkdir(parents=True)
    workspace.expect({"one": (FAST, "ERROR")}, repo=str(vendor.path / "a:b/inner"))


SETTINGS = """
[safe]
bareRepository = explicit
[init]
defaultObjectFormat = sha256
[log]
showSignature = true
follow = true
[color]
ui = always
[i18n]
logOutputEncoding = UTF-16
[core]
hooksPath = {hooks}
"""


def test_the_users_settings_change_no_answer(workspace, home, vendor):
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", home / "key"], check=True)
    (vendor.path / "README.md").write_text("It is slow.")
    signing = ["-c", "gpg.format=ssh", "-c", f"user.signingKey={home / 'key'}"]
    vendor.git(*signing, "commit", "-S", "-am", "Signed")
    went = vendor.git("rev-parse", "HEAD")[:8]
    (home / "reference-transaction").write_text("#!/bin/sh\nexit 1\n")
    (home / "reference-transaction").chmod(0o755)
    for file in (home / ".gitconfig", vendor.path / ".git/config"):
        with file.open("a") as settings:
            settings.write(SETTINGS.format(hooks=home))
    workspace.env["GIT_DEFAULT_HASH"] = "sha256"
    local = {"probe": FAST, "repo": str(vendor.path)}
    workspace.expect({"one": (FAST, "FAIL"), "local": (local, "FAIL")}, repo="acme/demo")

    swept = workspace.json("sweep", "one", "local", "--commits", code=0)["claims"]

    assert [claim["turns"][-1]["version"] for claim in swept] == [went, went]


def test_a_remote_with_sha256_names_is_mirrored(workspace, home, tmp_path):
    Repository(tmp_path / "hub/acme/new", "--object-format=sha256").commit({"README.md": "fast"})
    workspace.expect({"one": (FAST, "PASS")}, repo="acme/new")


def spoil_objects(mirror):
    for path in files_of(mirror / "objects"):
        path.chmod(0o644)
        path.write_bytes(b"\0" * path.stat().st_size)


DAMAGE = {
    "a stale lock": lambda mirror: (mirror / "refs/heads/main.lock").touch(),
    "an empty HEAD": lambda mirror: (mirror / "HEAD").write_text(""),
    "a torn config": lambda mirror: (mirror / "config").write_text("[co"),
    "a torn ref": lambda mirror: (mirror / "refs/heads/main").write_text("12"),
    "no objects": lambda mirror: shutil.rmtree(mirror / "objects"),
    "spoilt objects": spoil_objects,
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_mirror_mends_itself(workspace, home, vendor, damage):
    assert outcome(workspace) == "PASS"
    DAMAGE[damage](mirror_of(home))
    vendor.commit({"README.md": "It is slow."})
    assert outcome(workspace) == "FAIL"


def test_a_pinned_commit_needs_the_server_only_when_the_mirror_is_broken(workspace, home, vendor):
    workspace.claims({"one": FAST}, repo="acme/demo", ref=vendor.git("rev-parse", "HEAD"))
    assert outcome(workspace) == "PASS"
    (mirror_of(home) / "packed-refs.lock").touch()
    assert outcome(workspace, "--offline") == "PASS"
    spoil_objects(mirror_of(home))
    assert "offline" in outcome(workspace, "--offline")
    assert outcome(workspace) == "PASS"


def test_a_server_that_fails_midway_does_not_cost_the_mirror(workspace, home, vendor, server):
    first, serve = vendor.git("rev-parse", "HEAD"), server.fallback
    assert outcome(workspace) == "PASS"
    vendor.commit()
    server.fallback = lambda r: (500, {}, b"") if b"command=fetch" in r.body else serve(r)
    assert "cannot be fetched" in outcome(workspace)
    workspace.claims({"one": FAST}, repo="acme/demo", ref=first)
    assert outcome(workspace, "--offline") == "PASS"


LOGINS = {
    ".netrc": "machine 127.0.0.1 login me password {password}",
    "GIT_ASKPASS": "{home}/ask",
    "SSH_ASKPASS": "{home}/ask",
    "core.askPass": "{home}/ask",
    "credential.helper": "!f() {{ echo username=me; echo password={password}; }}; f",
    "http.extraHeader": "Authorization: Basic bWU6b3Blbi1zZXNhbWU=",
    "url.http://me:{password}@127.0.0.1:{port}/.insteadOf": "http://127.0.0.1:{port}/",
}


def log_in(how, workspace, home, server):
    (home / "ask").write_text(f"#!/bin/sh\necho {PASSWORD}\n")
    (home / "ask").chmod(0o755)
    key, value = (
        t.format(home=home, password=PASSWORD, port=server.port) for t in (how, LOGINS[how])
    )
    if how == ".netrc":
        (home / how).write_text(value)
    elif how.isupper():
        workspace.env[key] = value
    else:
        subprocess.run(["git", "config", "--file", home / ".gitconfig", key, value], check=True)


@pytest.mark.parametrize("how", LOGINS)
def test_a_repository_that_takes_a_login_is_private(workspace, home, server, tmp_path, how):
    server.fallback = serve_git(tmp_path / "hub", PASSWORD)
    log_in(how, workspace, home, server)
    assert outcome(workspace) == "PASS"
    assert is_private(workspace)


def test_a_public_repository_stays_public_whatever_logins_there_are(workspace, home, server):
    for how in LOGINS:
        log_in(how, workspace, home, server)
    serve = server.fallback
    server.fallback = lambda r: (503, {}, b"") if len(server.requests) == 1 else serve(r)
    assert outcome(workspace) == "PASS"
    assert not is_private(workspace)


def test_evidence_that_passed_for_public_becomes_private(workspace, home, vendor, server, tmp_path):
    workspace.claims({"one": FAST}, repo="acme/demo", ref=vendor.git("rev-parse", "HEAD"))
    assert outcome(workspace) == "PASS"
    # As a mirror is when an earlier version made it.
    (mirror_of(home) / "ledger-inventory.json").unlink(missing_ok=True)
    server.fallback = serve_git(tmp_path / "hub", PASSWORD)
    log_in(".netrc", workspace, home, server)
    assert outcome(workspace) == "PASS"
    assert is_private(workspace)


def test_a_public_fetch_goes_through_the_users_proxy(workspace, home, server):
    (home / ".gitconfig").write_text(f"[http]\nproxy = {server.url}\n")
    workspace.env |= {"no_proxy": "", "NO_PROXY": ""}
    workspace.expect({"one": (FAST, "PASS")}, repo="http://127.0.0.1:9/acme/demo")
    assert not is_private(workspace)


def test_a_public_fetch_trusts_the_users_certificates(workspace, home, server, monkeypatch):
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=tests"
    request += " -addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out ca.pem"
    subprocess.run(["openssl", *request.split()], cwd=home, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(home / "ca.pem", home / "key.pem")
    server._server.socket = context.wrap_socket(server._server.socket, server_side=True)
    monkeypatch.delenv("GIT_SSL_CAINFO", raising=False)
    workspace.env["GITHUB_SERVER_URL"] = server.url.replace("http", "https")
    assert "certificate is not trusted" in outcome(workspace)

    (home / ".gitconfig").write_text("[http]\nsslCAInfo = ~/ca.pem\n")
    assert outcome(workspace) == "PASS"
    assert not is_private(workspace)


def test_a_private_repository_given_by_url_gets_the_token(workspace, home, server, tmp_path):
    server.fallback = serve_git(tmp_path / "hub", PASSWORD)
    workspace.claims({"one": FAST}, repo=f"{server.url}/acme/demo")
    assert "set GITHUB_TOKEN" in outcome(workspace)
    workspace.env["GITHUB_TOKEN"] = "not-this-one"
    assert "token that is set was refused" in outcome(workspace)
    workspace.env["GITHUB_TOKEN"] = PASSWORD
    assert outcome(workspace) == "PASS"
    assert is_private(workspace)


@pytest.mark.parametrize("rewritten", [False, True])
def test_another_server_never_gets_the_token(workspace, home, server, tmp_path, rewritten):
    server.fallback = serve_git(tmp_path / "hub", PASSWORD)
    workspace.env |= {"GITHUB_SERVER_URL": "http://127.0.0.1:9", "GITHUB_TOKEN": PASSWORD}
    (home / ".gitconfig").write_text(f'[url "{server.url}"]\ninsteadOf = http://127.0.0.1:9\n')
    workspace.claims({"one": FAST}, repo="acme/demo" if rewritten else f"{server.url}/acme/demo")
    reason = outcome(workspace)
    assert "needs credentials" in reason and "set GITHUB_TOKEN" not in reason
    assert {request.headers["Authorization"] for request in server.requests} == {None}

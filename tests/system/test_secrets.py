"""No part of a secret is published, and nothing else is touched."""

import base64
import json
import random
import string
from contextlib import closing
from urllib.parse import quote

import pytest

from ledger.judge.excerpts import excerpt
from ledger.judge.verdicts import judge
from ledger.model.concealing import OwnRecord, concealing
from ledger.model.matchers import Matchers
from ledger.model.observation import Seen
from ledger.system.scrubbing.scrubber import Scrubber
from support.npm_registry import NpmRegistry, needs_node

KEY = "sk-Zq8vW3nT5yLp0RdK7mXc2HbJ9fGs4AeU6iOw1VtN"
PEM_LINES = [base64.b64encode(random.Random(n).randbytes(48)).decode() for n in range(4)]
PEM = "\n".join(["-----BEGIN PRIVATE KEY-----", *PEM_LINES, "Qx7Z=", "-----END PRIVATE KEY-----"])


def surviving(secret, text, length):
    stretches = (secret[start : start + length] for start in range(len(secret) - length + 1))
    return [stretch for stretch in stretches if stretch in text]


def published(workspace):
    return workspace.run("verify").stdout + workspace.history_text()


def printing(code, **matchers):
    return {"command": ["python", "-c", f"import os, sys; env = os.environ; {code}"], **matchers}


def test_a_key_is_judged_whole_and_no_cut_of_it_is_published(workspace):
    workspace.env["KEY"] = KEY
    bearer = "print('Bearer', env['KEY'])"
    cases = {
        "matched": (printing(bearer, matches="Bearer .{30}"), "PASS"),
        "barely-matched": (printing(bearer, matches="Bearer .{7}"), "PASS"),
        "real-value": (printing(bearer, matches=r"Bearer sk-\w{40}$"), "PASS"),
        "no-stand-in": (printing(bearer, contains="<secret>"), "FAIL"),
        "clipped": (printing("print('x' * 153 + env['KEY'])", path="stdout", equals="y"), "FAIL"),
        "excerpt": (
            printing("print('x' * 5000, env['KEY'], 'y' * 190, 'end')", contains="end"),
            "PASS",
        ),
        "last-line": (printing("sys.exit('x' * 153 + env['KEY'])"), "FAIL"),
        "cut-by-the-vendor": (printing("print(env['KEY'][5:25])", lacks="y!"), "PASS"),
        "as-a-key": (printing("print('{\"%s\": 1}' % env['KEY'])"), "PASS"),
    }
    results = workspace.expect(cases, needs={"env": ["KEY"]})
    assert '"Bearer <secret>"' in results["matched"]["reason"]
    assert not surviving(KEY, json.dumps(results) + workspace.history_text(), 5)


def test_no_line_of_a_pem_key_is_published(workspace):
    workspace.env["PEM"] = PEM
    claims = {
        "sought": printing("print('x' * 5000, env['PEM'])", matches="(?m)^[A-Za-z0-9+/=]+$"),
        "last-line": printing("sys.exit(env['PEM'].splitlines()[-2])"),
        "indented": printing("print(env['PEM'].replace('\\n', '\\r\\n  > '))", contains="BEGIN"),
    }
    workspace.claims(claims, needs={"env": ["PEM"]})
    text = published(workspace)
    assert "<secret>" in text and "Qx7Z=" not in text
    assert not surviving("".join(PEM_LINES), text, 6)


def test_the_password_in_a_passed_url_is_not_published(workspace):
    workspace.env["DATABASE_URL"] = "postgresql://app:Zq8%40vW@db.internal:5432/shop"
    workspace.write(
        "probes/p.py",
        """
        import os, urllib.parse as u
        def connect():
            password = u.urlsplit(os.environ["DATABASE_URL"]).password
            raise ValueError(f"refused: {password} or {u.unquote(password)}")
        """,
    )
    workspace.claims({"db": {"script": "probes/p.py::connect"}}, needs={"env": ["DATABASE_URL"]})
    text = published(workspace)
    assert "refused: <secret> or <secret>" in text and "Zq8" not in text


@pytest.mark.parametrize(
    "connection",
    [
        "host=db user=app password=Zq8vW sslmode=require",
        "Server=db;Uid=app;Pwd={Zq8vW};",
        "app:Zq8vW@tcp(db:3306)/shop",
        "redis://:Zq8vW@db",
        "jdbc:mysql://db/shop?user=app&password=Zq8vW",
        '{"user": "app", "password": "Zq8vW"}',
    ],
)
def test_the_password_of_a_connection_string_is_a_secret_by_itself(connection):
    assert Scrubber([connection], {}, "/scratch")("bad login Zq8vW.") == "bad login <secret>."


@pytest.mark.parametrize("redirected", [False, True])
def test_the_token_in_a_signed_link_is_not_published(workspace, index, redirected):
    if redirected:
        onward = {"Location": f"{index.url}/blobs/1?ticket={KEY}"}
        index.routes["/gone/demo-1.0-py3-none-any.whl"] = 302, onward, b""
    link = f"{index.url}/gone/demo-1.0-py3-none-any.whl?ticket={KEY}&expires=1"
    index.routes[f"{index.address.removeprefix(index.url)}/demo/"] = (
        200,
        {"Content-Type": "text/html"},
        f'<a href="{link}">demo-1.0-py3-none-any.whl</a>'.encode(),
    )
    workspace.claims(
        {"installs": {"attribute": "demo.x"}, "reads": {"metadata": "Name", "equals": "demo"}},
        package="demo",
    )
    text = published(workspace)
    assert "ERROR" in text and not surviving(KEY, text, 6)


@pytest.mark.slow
def test_a_variable_changes_no_record_of_ours_and_no_other_claim(workspace):
    workspace.env |= {"BACKEND": "python", "PGPASSWORD": "postgres", "A": "reason", "B": "PASS"}
    workspace.env["C"] = "stdout"
    script = 'def user(): return "postgres"\n'
    workspace.write("probes/p.py", script)
    needs = {"env": ["BACKEND", "PGPASSWORD", "A", "B", "C"]}
    probe = {"script": "probes/p.py::user", "equals": "postgres"}
    workspace.claims(
        {"given": {"probe": [probe, printing("pass")], "needs": needs}, "other": probe}
    )
    results = workspace.verify(code=0)
    assert '"postgres"' in results["other"]["reason"]
    assert "postgres" not in results["given"]["reason"]
    assert '"stdout"' in workspace.run("show", "given", code=0).stdout
    for name in results:
        assert script.strip() in workspace.run("cite", name, code=0).stdout
        workspace.run("replay", name, code=0)
    workspace.run("site", "build", code=0)


def test_a_login_and_a_path_typed_into_a_claim_are_not_recorded(workspace):
    keys = {"repo": f"https://user:{KEY}@127.0.0.1:9/a/b", "env": {"DATA": str(workspace.root)}}
    workspace.claims({"typed": {"probe": {"attribute": "os.sep"}, **keys}})
    text = published(workspace)
    assert "https://127.0.0.1:9/a/b" in text and "<workspace>" in text
    assert KEY not in text and str(workspace.root) not in text


@pytest.mark.parametrize(
    "written",
    [
        'f"postgres://{user}:{password}@db/"',
        'f"https://api.test/?key={settings.the_long_name_of_key2}"',
        "https://files.test/data.zip?raw=true",
    ],
)
def test_what_only_resembles_a_credential_stays_in_a_script(written):
    assert Scrubber(["postgres"], {}, "/scratch").for_written_text()(written) == written


@pytest.mark.parametrize(
    ("secret", "number"),
    [
        ("48151623", 48151623.0),
        ("4815", -4815.0),
        ("00481516", 481516),
        ("48.151623", 48.151623),
        ("48151623420000000000", 4.815162342e19),
        ("48151623424815162342", float("48151623424815162342")),
    ],
)
def test_a_secret_is_found_as_any_kind_of_number(secret, number):
    scrub = Scrubber([secret], {}, "/scratch")
    record = OwnRecord(json=number, exit_code=0, samples=[0.948159, number])
    hidden = {"json": "<secret>", "exit_code": 0, "samples": [0.948159, "<secret>"]}
    assert scrub.observed(record) == hidden
    assert "48" not in scrub(f"it is {number}")


@pytest.mark.parametrize("secret", [KEY, "Zq8v", "pässwörd"])
@pytest.mark.parametrize(
    ("byte", "between"),
    [
        ("{:02x}", " "),
        ("{:02X}", ":"),
        ("{:02X}", ""),
        ("\\x{:02x}", ""),
        ("0x{:02x}", ", "),
        ("{}", ",\n  "),
    ],
)
def test_a_secret_is_found_in_a_list_of_its_bytes(secret, byte, between):
    scrub = Scrubber([secret], {}, "/scratch")
    listed, harmless = (between.join(map(byte.format, s.encode())) for s in (secret, "harmless"))
    assert scrub(f"<Buffer {listed}>").replace("<secret>", "") == "<Buffer >"
    assert scrub(harmless) == harmless
    hidden = ["<secret>"] * len(secret.encode())
    assert scrub.observed([1, *secret.encode(), 2]) == [1, *hidden, 2]


@needs_node
def test_a_secret_that_node_converts_is_not_published(workspace):
    pin = "481516234248"
    code = """
        exports.big = () => BigInt(process.env.PIN);
        exports.float = () => [Number(process.env.PIN) + 0.5];
        exports.printed = () => require("util").inspect(Buffer.from(process.env.PIN));
    """
    cases = {
        name: ({"call": f"demo#{name}", "equals": "other"}, "FAIL")
        for name in ("big", "float", "printed")
    }
    with closing(NpmRegistry()) as registry:
        registry.publish("demo", "1.0.0", {"index.js": code})
        workspace.env |= registry.env | {"PIN": pin}
        results = workspace.expect(cases, package="npm:demo", needs={"env": ["PIN"]})
    text = json.dumps(results) + workspace.history_text()
    assert pin[:8] not in text and pin.encode().hex(" ")[:11] not in text


def test_scrubbing_twice_changes_nothing():
    scrub = Scrubber(["secret"], {}, "/scratch")
    assert scrub(scrub("a secret")) == "a <secret>"


def random_secret(chance):
    signs = string.ascii_uppercase + string.digits + "+/_-"
    lines = ("".join(chance.choices(signs, k=chance.randint(8, 70))) for _ in range(3))
    return "\n".join(list(lines)[: chance.randint(1, 3)])


def test_no_stretch_of_eight_survives_any_cut_of_any_spelling():
    chance = random.Random(1)
    spellings = [
        str,
        repr,
        json.dumps,
        quote,
        lambda s: s.encode().hex(),
        lambda s: s.replace("\n", " "),
    ]
    for _ in range(300):
        secret = random_secret(chance)
        spelled = chance.choice(spellings)(secret)
        start, end = sorted(chance.choices(range(len(spelled) + 1), k=2))
        scrubbed = Scrubber([secret], {}, "/scratch")(f"before {spelled[start:end]} after")
        assert scrubbed.startswith("before") and scrubbed.endswith("after")
        assert not surviving(spelled.strip("'\""), scrubbed, 8)


def test_our_own_cuts_leave_nothing_of_a_secret():
    chance = random.Random(2)
    for _ in range(300):
        secret = random_secret(chance)
        scrub = Scrubber([secret], {}, "/scratch")
        before, after = (chance.choice([0, 100, 400, 4000]) + chance.randrange(100) for _ in "ab")
        text = f"{'x' * before} key {secret} {'y' * after} end"
        value = chance.choice([text, [text], {text: 1}])
        pattern = f"(?s)key .{{{chance.randint(1, 8)}}}"
        options = chance.choice([{"matches": pattern}, {"equals": 1}, {"contains": "end"}])
        with concealing(scrub.portion):
            judgement = judge(Seen("it", value), Matchers.of(options))
            shown = scrub.observed([judgement.reason, excerpt(value, Matchers.of(options))])
        assert judgement.outcome == judge(Seen("it", value), Matchers.of(options)).outcome
        assert not surviving(secret, json.dumps(shown).replace(pattern, ""), 3)

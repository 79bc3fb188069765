import os
import ssl
import subprocess
from contextlib import closing

import pytest

from support.packages import Index

PRIVATE = {
    "installed": ({"attribute": "demo.ORIGIN", "equals": "private"}, "PASS"),
    "listed": ({"readme": "package", "contains": "private"}, "PASS"),
}


def stock(index, origin, version):
    index.publish("helper", version, f"ORIGIN = '{origin}'")
    code = f"import helper\nORIGIN = helper.ORIGIN and '{origin}'"
    index.publish("demo", version, code, readme=origin, requires=["helper"])


pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def own_settings(workspace, tmp_path, monkeypatch):
    """None of the machine's settings, and no way off it should a test's own be ignored."""
    for name in [*os.environ]:
        if name.startswith(("PIP_", "UV_", "SSL_")) or name.endswith("_CA_BUNDLE"):
            monkeypatch.delenv(name)
    workspace.write("empty.conf", "")
    workspace.env |= {
        "HOME": str(workspace.root / "home"),
        "XDG_CONFIG_HOME": str(workspace.root / "home/.config"),
        "XDG_CONFIG_DIRS": str(tmp_path / "none"),
        "https_proxy": "http://127.0.0.1:9",
        "no_proxy": "127.0.0.1",
    }
    # This one outranks the [global] of a system's file, which no variable moves.
    workspace.write("home/.pip/pip.conf", "[global]\nextra-index-url = /none\nfind-links = /none")


@pytest.fixture
def private():
    with closing(Index()) as server:
        stock(server, "private", "1.0")
        yield server


@pytest.fixture
def public():
    with closing(Index()) as server:
        stock(server, "public", "9.0")
        yield server


PIP_CONF, UV_TOML = "home/.config/pip/pip.conf", "home/.config/uv/uv.toml"
NETRC = "machine 127.0.0.1 login me password p@ss/word"
NAMED = {"UV_INDEX_OUR_OWN_USERNAME": "me", "UV_INDEX_OUR_OWN_PASSWORD": "p@ss/word"}
SETTINGS = {
    "UV_INDEX_URL": {"UV_INDEX_URL": "{login}"},
    "pip.conf": {PIP_CONF: "\ufeff[global]\r\nindex_url = {login}\r\n"},
    "netrc": {UV_TOML: 'index-url = "{private}"', "home/.netrc": NETRC},
    "NETRC": {"PIP_INDEX_URL": "{private}", "NETRC": "my.netrc", "my.netrc": NETRC},
    "named": {"UV_DEFAULT_INDEX": "{public}", "UV_INDEX": "our-own={private}", **NAMED},
    "project": {
        "pyproject.toml": '[[tool.uv.index]]\nname = "our-own"\nurl = "{private}"',
        "UV_DEFAULT_INDEX": "{public}",
        **NAMED,
    },
    "requirements": {"PIP_INDEX_URL": "{public}", "requirements.txt": "-i {login}"},
    "no-index": {PIP_CONF: "[global]\nindex-url = {public}\nno-index = yes\nfind-links = {folder}"},
    "folder": {"uv.toml": '[pip]\nindex-url = "../wheels/simple"'},
}


def configure(workspace, settings, **values):
    for name, text in settings.items():
        if name.isupper():
            workspace.env[name] = text.format(**values)
        else:
            workspace.write(name, text.format(**values))


@pytest.mark.parametrize("way", SETTINGS)
def test_the_private_package_is_the_one_listed_and_installed(
    workspace, private, public, tmp_path, way
):
    private.require_login("me", "p@ss/word")
    private.save(tmp_path / "wheels")
    login = private.address.replace("//", "//me:p%40ss%2Fword@")
    addresses = {"private": private.address, "public": public.address, "login": login}
    configure(workspace, SETTINGS[way], folder=tmp_path / "wheels", **addresses)
    dependency = {"attribute": "helper.ORIGIN", "equals": "private"}, "PASS"
    only_public = {"probe": {"attribute": "demo"}, "package": "demo==9.0"}, "ERROR"
    workspace.expect(PRIVATE | {"dependency": dependency, "hidden": only_public}, package="demo")
    if "netrc" not in way.lower():
        assert not any(request.headers["Authorization"] for request in public.requests)


@pytest.mark.parametrize("tool", ["UV", "PIP"])
def test_a_private_index_that_refuses_us_is_not_passed_over(workspace, private, public, tool):
    private.require_login("me", "secret")
    workspace.env |= {
        f"{tool}_INDEX_URL": public.address,
        f"{tool}_EXTRA_INDEX_URL": private.address,
    }
    probe = {"attribute": "helper"}
    results = workspace.expect(
        {
            "subject": ({"probe": probe, "package": "demo"}, "SKIPPED"),
            "dependency": ({"probe": probe, "with": ["helper"]}, "SKIPPED"),
        }
    )
    assert all("401" in result["reason"] for result in results.values())


def test_a_login_page_does_not_mean_that_the_package_is_public(workspace, private, public):
    page = b"<html><body><form>Sign in</form></body></html>"
    private.routes[private.route_ending("/demo/")] = 200, {"Content-Type": "text/html"}, page
    workspace.env |= {"UV_DEFAULT_INDEX": public.address, "UV_INDEX": private.address}
    workspace.expect({"one": ({"attribute": "demo"}, "SKIPPED")}, package="demo")


def test_a_private_dependency_is_not_replaced_by_its_public_namesake(workspace, private, public):
    public.publish("app", "1.0", requires=["helper>=2"])
    workspace.env |= {"PIP_INDEX_URL": public.address, "PIP_EXTRA_INDEX_URL": private.address}
    workspace.expect({"one": ({"attribute": "app"}, "SKIPPED")}, package="app")
    workspace.env |= {"UV_DEFAULT_INDEX": public.address, "UV_INDEX": private.address}
    workspace.expect({"one": ({"attribute": "app"}, "ERROR")}, package="app")
    workspace.env["UV_INDEX_STRATEGY"] = "unsafe-best-match"
    workspace.expect({"one": ({"attribute": "app"}, "PASS")}, package="app")


def test_a_dependency_that_has_its_own_source_is_not_downloaded(workspace, public):
    workspace.env["UV_DEFAULT_INDEX"] = public.address
    workspace.write("pyproject.toml", '[tool.uv.sources]\nhelper = {path = "../helper"}')
    results = workspace.expect({"one": ({"attribute": "demo"}, "SKIPPED")}, package="demo")
    assert "takes helper from git, a URL or a path" in results["one"]["reason"]
    assert not [request for request in public.requests if "/files/helper" in request.path]


@pytest.mark.parametrize("build", [False, True])
def test_an_error_code_that_uv_is_told_to_ignore_leads_to_the_next_index(
    workspace, private, public, build
):
    public.publish("app", "1.0", requires=["helper"])
    private.fallback = lambda request: (403, {}, b"")
    private.require_login("me", "secret")
    login = private.address.replace("//", "//me:secret@")
    workspace.env["UV_DEFAULT_INDEX"] = public.address
    workspace.write("uv.toml", f'[[index]]\nurl = "{login}"\nignore-error-codes = [403]')
    probe = {"attribute": "helper.ORIGIN", "equals": "private"}
    workspace.expect({"one": (probe, "PASS")}, package="app", build=build)


@pytest.mark.parametrize("options", [[], ["--package", "demo"]])
def test_a_scan_from_the_parent_folder_uses_the_projects_index(workspace, private, public, options):
    workspace.env["UV_DEFAULT_INDEX"] = public.address
    project = '[project]\nname = "svc"\nversion = "1"\ndependencies = ["demo"]\n'
    workspace.write("svc/pyproject.toml", f'{project}[[tool.uv.index]]\nurl = "{private.address}"')
    workspace.write("svc/app.py", "from demo import ORIGIN")
    assert "1.0" in workspace.run("scan", "svc", *options, code=0).stdout
    assert not [request for request in public.requests if "/files/" in request.path]


def test_folders_of_copies_add_to_the_index_and_hide_nothing(workspace, public, tmp_path):
    public.save(tmp_path / "copies")
    stock(public, "newer", "10.0")
    with closing(Index()) as other:
        other.publish("local", "1.0")
        other.save(tmp_path / "wheels")
    workspace.env |= {
        "PIP_INDEX_URL": public.address,
        "PIP_EXTRA_INDEX_URL": f"file:///none/simple file://{tmp_path}/copies/simple",
        "PIP_FIND_LINKS": f"/none {tmp_path}/wheels",
    }
    copied = {"package": "demo==9.0", "dependencies_as_of": "release"}
    workspace.expect(
        {
            "newest": ({"attribute": "demo.ORIGIN", "equals": "newer"}, "PASS"),
            "dated": ({"probe": {"attribute": "demo"}, **copied}, "PASS"),
            "linked": ({"probe": {"attribute": "local"}, "package": "local"}, "PASS"),
        },
        package="demo",
    )


@pytest.mark.parametrize(
    ("settings", "named"),
    [
        ({"UV_KEYRING_PROVIDER": "subprocess"}, "keyring-provider"),
        ({"pyproject.toml": '[tool.uv.sources]\nhelper.index = "ours"'}, "takes helper from"),
        ({"uv.toml": "index-url = "}, "uv.toml"),
        ({"UV_DEFAULT_INDEX": "", PIP_CONF: "index-url = http://me:hunter22@a"}, "pip.conf"),
        ({"pyproject.toml": '[tool.uv]\nindex = "http://me:hunter22@a"'}, "pyproject.toml"),
        ({"uv.toml": 'required-version = "==0.1"'}, "required-version"),
        ({"UV_INDEX": "s3://bucket"}, "uv's settings"),
    ],
)
def test_what_cannot_be_honoured_is_refused_by_name(workspace, public, settings, named):
    configure(workspace, {"UV_DEFAULT_INDEX": public.address, **settings})
    results = workspace.expect(
        {
            "package": ({"probe": {"attribute": "demo"}, "package": "demo"}, "SKIPPED"),
            "no-index-needed": ({"attribute": "os.sep"}, "PASS"),
        }
    )
    assert named in results["package"]["reason"]
    assert "hunter22" not in results["package"]["reason"]


@pytest.fixture
def secure(tmp_path):
    """An index whose certificate comes from the authority in ca.pem."""
    new = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2"
    for rest in (
        "-subj /CN=authority -keyout ca.key -out ca.pem -addext keyUsage=keyCertSign",
        "-subj /CN=index -keyout index.key -out index.pem -CA ca.pem -CAkey ca.key"
        " -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE",
    ):
        subprocess.run(f"{new} {rest}".split(), cwd=tmp_path, check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(tmp_path / "index.pem", tmp_path / "index.key")
    with closing(Index(tls)) as server:
        stock(server, "private", "1.0")
        yield server


@pytest.mark.parametrize(
    "settings",
    [
        {"SSL_CERT_FILE": "{ca}"},
        {"UV_DEFAULT_INDEX": "{secure}", "UV_INSECURE_HOST": "127.0.0.1"},
        {"REQUESTS_CA_BUNDLE": "{ca}"},
        {PIP_CONF: "[global]\ncert = {ca}"},
        {"PIP_TRUSTED_HOST": "127.0.0.1"},
    ],
)
def test_one_setting_makes_a_certificate_trusted_throughout(workspace, secure, tmp_path, settings):
    configure(
        workspace,
        {"PIP_INDEX_URL": "{secure}", **settings},
        secure=secure.address,
        ca=tmp_path / "ca.pem",
    )
    workspace.expect(PRIVATE, package="demo")


def test_a_certificate_failure_is_named_as_one(workspace, secure):
    workspace.env["UV_DEFAULT_INDEX"] = secure.address
    probe = {"attribute": "demo"}
    results = workspace.expect(
        {
            "listing": ({"probe": probe, "package": "demo"}, "SKIPPED"),
            "installing": ({"probe": probe, "with": ["demo"]}, "SKIPPED"),
        }
    )
    for result in results.values():
        assert "certificate" in result["reason"] and "SSL_CERT_FILE" in result["reason"]

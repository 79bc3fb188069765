"""uv's settings, as uv itself reports them in a project's folder.

`--show-settings` prints Rust's debug format, which no release promises to keep. So a field that is
missing is an error, never a default.
"""

import os
import re
import subprocess
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

from msgspec.structs import replace

from ledger.ecosystems.python.index.sources import (
    Installer,
    Rule,
    Source,
    config_folders,
    read_settings_file,
    source_at,
)
from ledger.model.errors import Unavailable

_ORIGIN = "uv's settings"
_MASK = "****"
_STRATEGIES = {
    "FirstIndex": ("first-index", Rule.HIDES),
    "UnsafeFirstMatch": ("unsafe-first-match", Rule.HIDES_UNLESS_COPY),
    "UnsafeBestMatch": ("unsafe-best-match", Rule.ADDS),
}


def uv_program() -> str:
    from uv import find_uv_bin

    return os.path.realpath(find_uv_bin())


def workspace_root(folder: Path) -> Path:
    """That of the uv workspace which has this project, or else the project's own folder."""
    if not any(os.path.isfile(parent / "pyproject.toml") for parent in folder.parents):
        return folder
    return Path(_ask(["workspace", "dir"], folder).stdout.strip() or folder)


def uv_settings(folder: Path, is_locked: bool) -> Installer:
    """A project with a uv.lock is installed by `uv sync`, which does not read [tool.uv.pip]."""
    command = ["lock"] if is_locked else ["pip", "compile", "-"]
    reply = _ask([*command, "--show-settings"], folder)
    _insist_understood(reply, folder)
    shown = reply.stdout
    if (strategy := _word(shown, "index_strategy")) not in _STRATEGIES:
        raise _unknown("index_strategy")
    option, rule = _STRATEGIES[strategy]
    proxies = [_field(shown, name) for name in ("https_proxy", "http_proxy")]
    return Installer(
        sources=tuple(_sources(shown, rule, folder)),
        strategy=option,
        keyring_origin="" if _word(shown, "keyring_provider") == "Disabled" else _ORIGIN,
        trusts_system=_trusts_system(shown),
        insecure_hosts=tuple(_hosts(_field(shown, "allow_insecure_host"))),
        proxy=next((_address(proxy, folder) for proxy in proxies if "scheme" in proxy), ""),
    )


def _ask(arguments: list[str], folder: Path) -> subprocess.CompletedProcess[str]:
    # uv would print each certificate that these name.
    env = {name: value for name, value in os.environ.items() if not name.startswith("SSL_CERT_")}
    argv = [uv_program(), *arguments, "--color", "never"]
    try:
        return subprocess.run(
            argv, cwd=folder, env=env, input="", capture_output=True, encoding="utf-8", timeout=60
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise Unavailable(f"uv could not be asked for its settings: {error}") from None


def _insist_understood(reply: subprocess.CompletedProcess[str], folder: Path) -> None:
    """uv only warns of a pyproject.toml that it cannot parse, and goes on without its indexes."""
    if "Required uv version" in reply.stderr:
        raise Unavailable(
            "`required-version` in uv's settings excludes the uv that is installed beside "
            "vendor-ledger; install one that fits, or set UV_NO_CONFIG=1 and name any index in "
            "UV_INDEX"
        )
    skipped = re.search(r"Failed to parse `(.*?)`", reply.stderr)
    if reply.returncode or (skipped and "tool.uv" in read_settings_file(folder / skipped[1])):
        # The later lines quote the file, and a quoted value may hold a password as well.
        problem = re.sub(r"'\S*://\S*'", "a value", reply.stderr.strip().partition("\n")[0])
        raise Unavailable(f"uv cannot read its settings ({problem}); `uv pip list` says more")


def _sources(shown: str, rule: Rule, folder: Path) -> Iterator[Source]:
    for entry in _entries(_field(shown, "flat_index")):
        yield replace(_source(entry, folder), rule=Rule.ADDS, flat=True)
    if _word(shown, "no_index") == "true":
        return
    # They come strongest first, and of two with one name only the first counts.
    named: dict[str | int, str] = {}
    for number, entry in enumerate(_entries(_field(shown, "indexes"))):
        named.setdefault(_word(entry, "name") or number, entry)
    defaults = [entry for entry in named.values() if _word(entry, "default") == "true"]
    extras = [entry for entry in named.values() if entry not in defaults]
    for entry in extras + defaults[:1]:
        if _word(entry, "explicit") == "false":
            yield replace(_source(entry, folder), rule=rule)
    if not defaults:
        yield Source(rule=rule)


def _source(entry: str, folder: Path) -> Source:
    source = source_at(_address(entry, folder), _ORIGIN, name=_word(entry, "name"))
    if _word(entry, "authenticate") == "Always" and not source.login:
        raise Unavailable(
            f'an index in {_ORIGIN} has `authenticate = "always"` and no login; '
            "set UV_INDEX_<NAME>_USERNAME and _PASSWORD, or use .netrc"
        )
    codes = re.findall(r"\d+", _field(entry, "ignore_error_codes"))
    is_flat = _word(entry, "format") == "Flat"
    return replace(source, flat=is_flat, ignored_codes=tuple(map(int, codes)))


def _address(url: str, folder: Path) -> str:
    scheme, user, host, port, path, query = (
        _word(url, part) for part in ("scheme", "username", "host", "port", "path", "query")
    )
    host = f"[{host}]" if ":" in host else host
    server = f"{host}:{port}" if port else host
    if _MASK not in url:
        login = f"{user}@" if user else ""
        return f"{scheme}://{login}{server}{path}?{query}".removesuffix("?")
    # uv masks logins, so the address is looked up where the user may have written it.
    for written in _written_addresses(folder):
        with suppress(ValueError):
            parts = urlsplit(written)
            written_server = parts.netloc.rpartition("@")[2].lower()
            if (
                written_server in (server, f"{server}:{443 if scheme == 'https' else 80}")
                and (parts.scheme, parts.path or "/") == (scheme, path)
                and user in (_MASK, parts.username or "")
                and (parts.username or parts.password or parts.query)
            ):
                return written
    raise Unavailable(f"the login for an index in {_ORIGIN} was not found; put it in .netrc")


def _written_addresses(folder: Path) -> Iterator[str]:
    for name, value in os.environ.items():
        if name.startswith("UV_"):
            yield from re.findall(r"https?://\S+?(?=,\w+://|\s|$)", value)
    files = [Path(os.environ.get("UV_CONFIG_FILE", "")).expanduser()]
    for parent in (folder, *folder.parents):
        files += [parent / "uv.toml", parent / "pyproject.toml"]
    files += [parent / "uv/uv.toml" for parent in (*config_folders(), Path("/etc"))]
    for file in filter(os.path.isfile, files):
        uncommented = re.sub(r"(?m)(^|\s)#.*", "", read_settings_file(file))
        yield from (found[1] for found in re.findall(r"""(["'])(https?://.*?)\1""", uncommented))


def _trusts_system(shown: str) -> bool:
    if " system_certs: " in shown:  # Before uv 0.14
        return _word(shown, "system_certs") == "true"
    return _word(shown, "stores") != "Bundled"


def _hosts(listed: str) -> Iterator[str]:
    if "Wildcard" in listed:
        yield "*"
    for entry in listed.split(" Host {")[1:]:
        yield f"{_word(entry, 'host')}:{_word(entry, 'port')}".removesuffix(":")


def _entries(listed: str) -> list[str]:
    entries = listed.split(" Index {")[1:]
    if not entries and not listed.startswith("[]"):
        raise _unknown("indexes")
    return entries


def _field(shown: str, name: str) -> str:
    """The value of the first field of this name, with the lines that are indented under it."""
    if found := re.search(rf"^( +){name}: (.*(?:\n\1 .*)*)", shown, re.MULTILINE):
        return found[2]
    raise _unknown(name)


def _word(shown: str, name: str) -> str:
    """A field's one value, out of such wrappers as `Some(IndexName(...))`. Empty for None."""
    lines = [line.strip().removesuffix(",") for line in _field(shown, name).splitlines()]
    value = next(line for line in lines if not line.endswith("("))
    return "" if value == "None" else value.strip('"')


def _unknown(name: str) -> Unavailable:
    return Unavailable(
        f"this release of uv does not show `{name}` as expected, so its indexes are unknown; "
        "install uv 0.14 beside vendor-ledger"
    )

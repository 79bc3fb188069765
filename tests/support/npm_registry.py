"""An npm registry on loopback, with real tarballs."""

import base64
import hashlib
import io
import json
import os
import shutil
import tarfile
from textwrap import dedent
from urllib.parse import unquote

import pytest

from support.server import Server

needs_node = pytest.mark.skipif(
    not (shutil.which("node") and shutil.which("npm")), reason="needs Node.js and npm"
)


def tarball(files):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        for path, text in files.items():
            data = dedent(text).encode()
            member = tarfile.TarInfo(f"package/{path}")
            member.size, member.mode = len(data), 0o755 if data.startswith(b"#!") else 0o644
            archive.addfile(member, io.BytesIO(data))
    return packed.getvalue()


class NpmRegistry(Server):
    """`routes` takes faults, by `/NAME` or by the path that `publish` returns."""

    def __init__(self):
        super().__init__()
        self.packages, self.tarballs = {}, {}
        self.fallback = self._answer

    @property
    def env(self):
        """For a `Workspace`. It shuts out the machine's own settings."""
        settings = {"registry": self.url, "userconfig": os.devnull, "fetch_retries": "0"}
        settings |= {"noproxy": "127.0.0.1"}
        variables = {f"npm_config_{name}": value for name, value in settings.items()}
        return variables | {name.upper(): value for name, value in variables.items()}

    def publish(self, name, version, files=None, *, day="2024-01-01", tag="latest", **manifest):
        """Other keywords go into package.json. With no `day`, it has no upload time."""
        manifest = {"name": name, "version": version, **manifest}
        data = tarball({"package.json": json.dumps(manifest), **(files or {"index.js": ""})})
        path = f"/{name}/-/{name.rpartition('/')[2]}-{version}.tgz"
        self.tarballs[path] = data
        integrity = "sha512-" + base64.b64encode(hashlib.sha512(data).digest()).decode()
        package = self.packages.setdefault(name, {"name": name, "versions": {}, "dist-tags": {}})
        dist = {"tarball": self.url + path, "integrity": integrity}
        package["versions"][version] = {**manifest, "dist": dist}
        package["dist-tags"][tag] = version
        if day:
            package.setdefault("time", {})[version] = f"{day}T12:00:00.000Z"
        return path

    def _answer(self, request):
        path = unquote(request.path)
        found = self.tarballs.get(path) or self.packages.get(path[1:])
        return (200, {}, found) if found else (404, {}, {"error": "Not found"})

import json
import shutil
import socket
import subprocess

import pytest
import requests

from support.paths import PROJECT
from support.server import Server

SEED = {
    "tokens": {name: {"login": name, "scopes": ["repo", "user"]} for name in ("acme", "reporter")},
    "github": {
        "users": [{"login": "acme"}, {"login": "reporter"}],
        "repos": [{"owner": "acme", "name": "demo", "auto_init": True}],
    },
}
START = """
import { createEmulator } from 'emulate';
const [port, seed] = process.argv.slice(1).map(text => JSON.parse(text));
await createEmulator({ service: 'github', port, seed });
console.log('ready');
"""


def from_npm(path):
    found = PROJECT / "node_modules" / path
    if not found.exists() or not shutil.which("node"):
        pytest.skip(f"needs {path}; run `npm install`")
    return found


class Emulator(Server):
    """The `emulate` package's GitHub, behind a relay that can lose a reply or swap a commit id."""

    def __init__(self):
        from_npm("emulate")
        super().__init__()
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        argv = ["node", "--input-type=module", "-e", START, str(port), json.dumps(SEED)]
        self._node = subprocess.Popen(argv, cwd=PROJECT, stdout=subprocess.PIPE, text=True)
        assert self._node.stdout.readline() == "ready\n"
        self._behind = f"http://127.0.0.1:{port}"
        self.fallback, self.swaps, self.loses = self._relay, {}, None

    def call(self, method, path, user="acme", **body):
        headers = {"Authorization": f"token {user}"}
        url = f"{self._behind}/repos/acme/demo{path}"
        reply = requests.request(method, url, json=body or None, headers=headers, timeout=30)
        assert reply.ok, reply.text
        return reply.json()

    def _relay(self, request):
        url, headers = self._behind + request.path, dict(request.headers)
        reply = requests.request(
            request.method, url, data=request.body, headers=headers, timeout=30
        )
        if request.method == self.loses:
            return 502, {}, b""
        text = reply.text
        for old, new in self.swaps.items():
            text = text.replace(old, new)
        return reply.status_code, {"Content-Type": "application/json"}, text.encode()

    def close(self):
        self._node.kill()
        self._node.communicate()
        super().close()

import json
import os
import subprocess
import sys
from textwrap import dedent

import yaml

from support import fork_server


def document_of(run, code=None):
    """What a command printed with --json."""
    assert code in (None, run.returncode), run.stdout + run.stderr
    document = json.loads(run.stdout)
    assert "error" not in document, document["error"]
    return document


def claims_of(run, code=None):
    return {claim["id"]: claim for claim in document_of(run, code)["claims"]}


class Workspace:
    """A folder with claims, and the real command run in it."""

    def __init__(self, root):
        self.root, self.env = root, {}
        # Turn it off to test start-up, or what /proc shows of the command.
        self.may_fork = True
        (root / "claims").mkdir(parents=True, exist_ok=True)

    def use_index(self, index):
        self.env["UV_DEFAULT_INDEX"] = index.address
        # The machine's own files may name other sources, with packages named like the tests'.
        self.env |= {"PIP_CONFIG_FILE": os.devnull, "UV_NO_CONFIG": "1"}

    def write(self, path, text):
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(text if isinstance(text, bytes) else dedent(text).encode())
        return file

    def claims(self, claims, **top):
        """Writes claims by id. Each is a claim's keys if it has `probe`, else a probe."""
        listed = [
            {"id": name, "says": "It holds.", **(c if "probe" in c else {"probe": c})}
            for name, c in claims.items()
        ]
        listed = [{k: v for k, v in c.items() if (k, v) != ("probe", None)} for c in listed]
        text = yaml.safe_dump({**top, "claims": listed}, sort_keys=False, allow_unicode=True)
        self.write("claims/all.yaml", text)

    def start(self, *arguments, **options):
        argv = [sys.executable, "-m", "ledger", *map(str, arguments)]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        return subprocess.Popen(argv, cwd=self.root, env=os.environ | self.env, **pipes, **options)

    def run(self, *arguments, code=None, **options):
        env = os.environ | self.env
        if self.may_fork and not options and fork_server.can_run(env):
            exited, stdout, stderr = fork_server.run([*map(str, arguments)], self.root, env)
        else:
            with self.start(*arguments, **options) as process:
                stdout, stderr = process.communicate(timeout=fork_server.TIMEOUT)
            exited = process.returncode
        assert "Traceback" not in stderr and "a fault in the tool" not in stderr, stderr
        assert code in (None, exited), stdout + stderr
        return subprocess.CompletedProcess(arguments, exited, stdout, stderr)

    def json(self, *arguments, code=None):
        return document_of(self.run(*arguments, "--json"), code)

    def verify(self, *arguments, code=None):
        return claims_of(self.run("verify", *arguments, "--json"), code)

    def status(self, *arguments):
        return claims_of(self.run("status", *arguments, "--json"), code=0)

    def log(self, *arguments):
        return self.json("log", *arguments, code=0)["entries"]

    def expect(self, cases, **top):
        """Verifies `{id: (probe, outcome)}`, and fails on each outcome that differs."""
        self.claims({name: probe for name, (probe, _) in cases.items()}, **top)
        results = self.verify()
        wrong = {
            name: f"{results[name]['outcome']}, not {outcome}: {results[name]['reason']}"
            for name, (_, outcome) in cases.items()
            if results[name]["outcome"] != outcome
        }
        assert not wrong, json.dumps(wrong, indent=2)
        return results

    def run_files(self):
        return sorted(self.root.glob("history/runs/*/*.jsonl"))

    def history_text(self):
        return "".join(path.read_text() for path in self.root.glob("history/*/*/*.json*"))

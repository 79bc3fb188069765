"""The docs name all that there is, and their examples run."""

import os
import re
import subprocess
import sys
from pathlib import Path

import click
import pytest
from uv import find_uv_bin

from ledger.claims.keys import json_schema
from ledger.claims.reading import read_file
from ledger.claims.site_settings import SETTINGS
from ledger.cli import main
from ledger.model.issues import ALERTS, STAGES
from ledger.model.standing import FLAGS
from ledger.probes import KINDS
from support.paths import PROJECT

PAGES = [PROJECT / "README.md", *sorted(PROJECT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```$", page.read_text())


def words_in_code(*pages):
    prose = "".join(re.sub(r"(?ms)^```.*?^```$", "", page.read_text()) for page in pages)
    return set(re.findall(r"[\w-]+", " ".join(re.findall("`([^`]+)`", prose))))


def commands(group, prefix="ledger"):
    yield prefix, group
    for name, command in getattr(group, "commands", {}).items():
        yield from commands(command, f"{prefix} {name}")


def keys_in(schema):
    if isinstance(schema, dict):
        yield from schema.get("properties", ())
        schema = list(schema.values())
    for part in schema if isinstance(schema, list) else ():
        yield from keys_in(part)


def test_every_command_and_option_is_documented():
    page = PROJECT / "docs/commands.md"
    for name, command in commands(main):
        assert f"`{name}" in page.read_text()
        options = [max(p.opts, key=len) for p in command.params if isinstance(p, click.Option)]
        assert set(options) - words_in_code(page) == set(), name


def test_every_key_kind_flag_stage_and_alert_is_documented():
    names = {*keys_in(json_schema()), *SETTINGS.fields, *KINDS, *FLAGS, *STAGES, *ALERTS}
    assert names - words_in_code(*PAGES) == set()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere_and_claim_examples_are_valid(page):
    for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text()):
        assert (page.parent / target).exists(), target
    for example in blocks(page, "yaml"):
        assert read_file(page.name, example.encode()).mistakes == []


@pytest.mark.real_index
def test_the_example_of_a_claim_passes(workspace):
    workspace.write("claims/example.yaml", blocks(PROJECT / "docs/claims.md", "yaml")[0])
    assert [result["outcome"] for result in workspace.verify(code=0).values()] == ["PASS"]


def follow(page, folder):
    """Runs the page's commands in order, and looks for each line of output that it shows."""
    steps, shown = [], "".join(blocks(page, "output")).splitlines()
    for block in blocks(page, "(?:sh|console)"):
        if block.startswith("$ "):
            command, *output = block.removeprefix("$ ").splitlines()
            steps.append(command)
            shown += output
        elif "ledger " in block and "pip install" not in block:
            steps.append(block)
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    # The explorer has tests of its own, and its files need not be fetched for this one.
    env["LEDGER_RUNTIME_DIR"] = str(folder)
    # These exit with 1 when they find something, and they are meant to.
    tolerant = 'case "$1 $?" in "ask 1"|"draft 1"|"scan 1") ;; *) exit 1;; esac'
    script = [f'ledger() {{ command ledger "$@" || {tolerant}; }}', *steps]
    run = subprocess.run(
        ["sh", "-ec", "\n".join(script)], cwd=folder, env=env, capture_output=True, text=True
    )
    assert steps and run.returncode == 0, run.stdout + run.stderr
    printed = " ".join(run.stdout.split())
    for line in shown:
        assert " ".join(line.split()) in printed
    assert list(folder.glob("*/site/public/index.html"))


@pytest.mark.real_index
def test_the_tutorials_commands_print_what_is_shown(tmp_path):
    follow(PROJECT / "docs/tutorial.md", tmp_path)


APP_PROJECT = """\
[project]
name = "app"
version = "0.1"
requires-python = ">=3.11"
dependencies = ["httpx>=0.24,<0.29", "rich>=13.7,<14"]
"""
APP = """\
import httpx
from rich.console import Console


def fetch(url, proxy):
    with httpx.Client(proxies=proxy) as client:
        Console().print(client.get(url).text)
"""


@pytest.mark.real_index
def test_the_readmes_commands_print_what_is_shown(tmp_path):
    (tmp_path / "app").mkdir()
    (tmp_path / "app/main.py").write_text(APP)
    (tmp_path / "pyproject.toml").write_text(APP_PROJECT)
    index = os.environ.get("PIP_INDEX_URL")
    lock = [find_uv_bin(), "lock", "-q", "-P", "httpx==0.27.2", "-P", "rich==13.7.0"]
    subprocess.run(
        [*lock, *(["--default-index", index] if index else [])], cwd=tmp_path, check=True
    )
    follow(PROJECT / "README.md", tmp_path)

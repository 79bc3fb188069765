"""The docs name all that there is, and their examples run."""

import os
import re
import subprocess
import sys
from pathlib import Path

import click
import pytest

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


@pytest.mark.parametrize("page", ["README.md", "docs/tutorial.md"])
@pytest.mark.real_index
def test_a_newcomers_commands_work_and_print_what_is_shown(tmp_path, page):
    steps = [
        block
        for block in blocks(PROJECT / page, "sh")
        if "ledger " in block and "pip install" not in block
    ]
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    # The explorer has tests of its own, and its files need not be fetched for this one.
    env["LEDGER_RUNTIME_DIR"] = str(tmp_path)
    # A draft that finds something exits with 1, and these are meant to.
    script = ['ledger() { command ledger "$@" || [ "$1 $?" = "draft 1" ]; }', *steps]
    run = subprocess.run(
        ["sh", "-ec", "\n".join(script)], cwd=tmp_path, env=env, capture_output=True, text=True
    )
    assert steps and run.returncode == 0, run.stdout + run.stderr
    printed = " ".join(run.stdout.split())
    for line in "".join(blocks(PROJECT / page, "output")).splitlines():
        assert " ".join(line.split()) in printed
    assert list(tmp_path.glob("*/site/public/index.html"))

"""The table of failures that are the machine's."""

import textwrap

import pytest

from ledger.judge.obstacles import Weight, cause_of, sentence
from ledger.model.causes import Failure, Obstacle, Obstruction

WORDS = {
    "OSError: [Errno 30] Read-only file system: '/x'": Obstacle.FILE_ACCESS,
    "Error: EACCES, open '/x'": Obstacle.FILE_ACCESS,
    "write /x: no space left on device": Obstacle.DISK,
    "<urlopen error [Errno 111] Connection refused>": Obstacle.CONNECTION,
    "sh: 1: ffmpeg: not found": Obstacle.PROGRAM,
    "ModuleNotFoundError: No module named 'extra'": Obstacle.MODULE,
    "no API key was given": Obstacle.SETTING,
    "no token was given": Obstacle.SETTING,
    "bad API key format": None,
    "bad token format": None,
    "f() missing 1 required positional argument: 'api_key'": None,
    "File too large for this plan": None,
}


@pytest.mark.parametrize(
    ("failure", "obstacle"),
    [
        (Failure(["builtins.MemoryError"]), Obstacle.MEMORY),
        (Failure(code="ENETUNREACH", during="socket"), Obstacle.NETWORK),
        (Failure(code="EACCES", text="Keine Berechtigung"), Obstacle.FILE_ACCESS),
        (Failure(code="EAGAIN", during="spawn"), Obstacle.PROCESSES),
        (Failure(code="ENOENT", during="spawn"), Obstacle.PROGRAM),
        (Failure(code="-32021"), Obstacle.MCP_CLIENT),
        (Failure(code="EROFS", text="Connection refused"), Obstacle.FILE_ACCESS),
        (Failure(code="EAGAIN"), None),
        (Failure(code="ENOENT"), None),
        (Failure(code="-32603"), None),
    ],
)
def test_facts_give_a_certain_cause(failure, obstacle):
    assert cause_of([failure]) == (obstacle and Obstruction(obstacle))


@pytest.mark.parametrize(("text", "obstacle"), WORDS.items())
def test_words_give_the_same_uncertain_cause_however_they_are_wrapped(text, obstacle):
    wanted = obstacle and Obstruction(obstacle, is_certain=False)
    for width in range(20, 60):
        first, *rest = textwrap.wrap(text, width)
        logged = [f"ERROR    {first:{width}} server.py:12", *(f"         {line}" for line in rest)]
        boxed = [f"\x1b[31m│\x1b[0m {line:{width}} │" for line in (first, *rest)]
        assert cause_of(text="\n".join(logged)) == wanted
        assert cause_of(text="\n".join(boxed)) == wanted


def test_a_refused_connection_is_the_sandboxs_only_without_the_network():
    refused = [Failure(code="ECONNREFUSED")]
    assert cause_of(refused, at_least=Weight.WITHHELD) == Obstruction(Obstacle.CONNECTION)
    assert cause_of(refused, has_network=True) == Obstruction(Obstacle.SERVICE)
    assert cause_of(refused, has_network=True, at_least=Weight.WITHHELD) is None


@pytest.mark.parametrize("obstacle", Obstacle)
def test_a_guess_is_worded_as_one(obstacle):
    assert "probably" not in sentence(Obstruction(obstacle))
    assert sentence(Obstruction(obstacle, is_certain=False)).startswith("It probably ")

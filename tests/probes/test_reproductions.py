import subprocess
import sys

import pytest

from ledger.ecosystems import language_of
from ledger.ecosystems.interface import PYTHON, Snippet
from ledger.model.claim import Claim
from ledger.model.evidence import Evidence, Finding, RecordedEnvironment
from ledger.probes import KINDS
from ledger.probes.reproduction import short_form


@pytest.mark.parametrize("name", KINDS)
def test_every_kind_can_be_reproduced_for_a_claim_with_no_package(name):
    assert PYTHON in KINDS[name].exact


def test_both_forms_can_pass_an_argument_that_is_named_like_a_keyword():
    claim = Claim({"probe": [{"call": "builtins.dict", "kwargs": {"from": 1}}]})
    snippet = Snippet(KINDS["call"].exact[PYTHON](claim.probes[0], claim, {}), runs_alone=True)
    short = short_form(claim, Evidence(probes=(Finding(),)), RecordedEnvironment())
    programs = [*language_of(None).programs([snippet], claim), *short.programs]
    printed = [subprocess.check_output([sys.executable, "-c", each]) for each in programs]
    assert printed == [b"{'from': 1}\n"] * 2


@pytest.mark.parametrize(
    ("probes", "language"),
    [
        ([{"command": ["true"]}], "sh"),
        ([{"attribute": "os.sep"}, {"call": "os.getcwd"}], "python"),
        ([{"attribute": "os.sep"}, {"command": ["true"]}], None),
        ([{"attribute": "os.sep"}, {"issue": "acme/demo#1"}], None),
    ],
)
def test_a_short_form_takes_one_language_that_shows_every_probe(probes, language):
    evidence = Evidence(probes=(Finding(),) * len(probes))
    short = short_form(Claim({"probe": probes}), evidence, RecordedEnvironment())
    assert (short and short.language) == language

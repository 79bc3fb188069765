from pathlib import Path

TESTS = Path(__file__).parent.parent
PROJECT = TESTS.parent
FROZEN = TESTS / "frozen"

from ledger.model.issues import readable_facts

STORED = {
    "type": "issue",
    "state": "open",
    "state_reason": None,
    "title": "A title",
    "labels": [],
    "created_at": "2026-01-01T10:00:00Z",
    "closed_at": None,
    "comments": 2,
    "private": False,
    "moved_to": None,
}


def test_stored_facts_are_read():
    assert readable_facts(STORED).title == "A title"


def test_facts_that_scrubbing_damaged_are_unknown():
    assert readable_facts(STORED | {"type": "<secret>"}) is None

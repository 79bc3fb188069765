import random

from ledger.model.outcome import Outcome
from ledger.scanning.releases.halving import MOST_MISSES, boundary, next_steps, spread

PASS, FAIL, ERROR = Outcome.PASS, Outcome.FAIL, Outcome.ERROR


def searched(truth):
    seen = [None] * len(truth)
    while steps := next_steps(seen):
        for step in steps:
            assert seen[step] is None
            seen[step] = truth[step]
    return seen


def test_both_sides_of_each_turn_are_tried():
    chance = random.Random(25)
    for _ in range(200):
        broken, lacking, having = (chance.randint(1, 40) for _ in range(3))
        seen = searched([ERROR] * broken + [FAIL] * lacking + [PASS] * having)
        assert seen[broken - 1 : broken + 1] == [ERROR, FAIL]
        assert seen[broken + lacking - 1 : broken + lacking + 1] == [FAIL, PASS]
        assert sum(map(bool, seen)) <= 18


def test_a_name_that_came_and_went_is_found():
    seen = searched([FAIL] * 40 + [PASS] * 9 + [FAIL] * 11)
    assert seen[39:41] == [FAIL, PASS] and seen[48:50] == [PASS, FAIL]


def test_few_releases_are_tried_for_a_name_that_is_nowhere_or_everywhere():
    assert sum(map(bool, searched([FAIL] * 200))) == 9
    assert sum(map(bool, searched([PASS] * 200))) == 2
    assert searched([]) == []


def test_a_boundary_is_the_nearest_pair_that_could_be_tried():
    chance = random.Random(14)
    for _ in range(500):
        last = chance.randint(1, 60)
        change = chance.randint(1, last)
        closed = set(chance.sample(range(1, last), min(last - 1, chance.randrange(MOST_MISSES))))
        answers = {p: None if p in closed else p >= change for p in range(last + 1)}
        before = max(place for place, answer in answers.items() if answer is False)
        after = min(place for place, answer in answers.items() if answer)
        assert boundary(0, last, answers.get) == (before, after)


def test_a_search_gives_up_on_a_long_stretch_that_cannot_be_tried():
    asked = []
    assert boundary(0, 1000, asked.append) == (0, 1000)
    assert len(asked) == MOST_MISSES


def test_spreading_reaches_each_place_once():
    assert sorted(spread(3, 40)) == list(range(4, 40))

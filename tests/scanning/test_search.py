import random

from ledger.scanning.releases.boundaries import MOST_MISSES, boundary, spread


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

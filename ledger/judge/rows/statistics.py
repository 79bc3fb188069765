"""An interval and two paired tests. The test suite holds them to SciPy's results."""

import itertools
import math
import random
from collections.abc import Sequence
from statistics import NormalDist

_ENUMERATED = 16
_RESAMPLED = 5000
_SEED = 0


def wilson_interval(successes: int, trials: int) -> tuple[float, float]:
    """The 95% score interval, which stays sensible at 0 and at 100%."""
    z = NormalDist().inv_cdf(0.975)
    centre = (successes + z * z / 2) / (trials + z * z)
    spread = z * math.sqrt(successes * (trials - successes) / trials + z * z / 4) / (trials + z * z)
    return max(0.0, centre - spread), min(1.0, centre + spread)


def mcnemar(only_a: int, only_b: int) -> float:
    """The exact two-sided p-value, from the rows that just one side got right."""
    rows, fewer = only_a + only_b, min(only_a, only_b)
    if rows <= 1000:
        return min(1.0, 2 * sum(math.comb(rows, k) for k in range(fewer + 1)) / (1 << rows))
    whole = math.lgamma(rows + 1) - rows * math.log(2)
    terms = (whole - math.lgamma(k + 1) - math.lgamma(rows - k + 1) for k in range(fewer + 1))
    return min(1.0, 2 * math.fsum(map(math.exp, terms)))


def paired_permutation(differences: Sequence[float], alpha: float) -> float:
    """The two-sided p-value of the mean difference, by flipping signs."""
    values = sorted(difference for difference in differences if difference)
    observed = abs(math.fsum(values))
    if len(values) > _RESAMPLED:
        # At this size the sign-flip distribution is normal, and resampling would take minutes.
        return 2 * NormalDist().cdf(-observed / math.sqrt(math.fsum(v * v for v in values)))
    threshold = observed - 1e-12 * math.fsum(map(abs, values))
    if len(values) <= _ENUMERATED:
        sums = _signed_sums(values)
        return sum(abs(total) >= threshold for total in sums) / len(sums)
    # One random byte picks the signs of eight values at once.
    tables = [
        _signed_sums([*values[at : at + 8], *[0.0] * 8][:8]) for at in range(0, len(values), 8)
    ]
    chance, rounds = random.Random(_SEED), min(max(20_000, int(100 / alpha)), 500_000)
    extreme = sum(
        abs(sum(map(list.__getitem__, tables, chance.randbytes(len(tables))))) >= threshold
        for _ in range(rounds)
    )
    return (extreme + 1) / (rounds + 1)


def _signed_sums(values: Sequence[float]) -> list[float]:
    return [math.fsum(signed) for signed in itertools.product(*((v, -v) for v in values))]


def rows_needed(alpha: float) -> int:
    """The fewest rows that must differ for either test to reach alpha, if all favour one side."""
    return math.floor(math.log2(2 / alpha)) + 1

"""Making imputed numbers fit a Cox model, by letting patients exchange them.

A linear regression on the event and the cumulative hazard is only an approximation, which pulls a strong
hazard ratio towards 1 (White and Royston 2009). The remedy is to draw under the model's own likelihood
(Bartlett and others 2015). Here that is done by Metropolis steps that swap two patients' imputed values. The
predictor's own distribution cancels from a swap, so it can have any shape, and no value is made up.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from foldwise.arrays import Floats, Ints

ROUNDS = 4  # of fitting the hazards again
SWEEPS = 10  # in a round, over each predictor's gaps
EVENTS_A_TERM = 3  # with fewer, a fit is too loose to improve imputations
# The approximation's error grows with the square of the log hazard ratio for one SD of what the other
# predictors leave unexplained. Below this it is about 2% of the coefficient, and nothing is exchanged.
STRONG_EFFECT = 0.3
LARGEST_POWER = 30


@dataclass(frozen=True, eq=False)
class Hazards:
    """One draw of a proportional hazards model. Each array has one row a cause."""

    beta: Floats
    events: Floats
    expected: Floats  # each patient's cumulative hazard when their follow-up ended


def exchange(
    hazards: Hazards,
    rows: Ints,
    values: Floats,
    pull: Floats,
    scores: Callable[[Ints], Floats],
    rng: np.random.Generator,
) -> Ints:
    """Whose imputed value each of the `rows` ends with. `hazards.expected` is kept up to date.

    Given the other predictors, the log density of a value is `pull` × value, plus a part alike for everyone.
    `scores` gives the rows' log hazard ratios under such an arrangement.
    """
    events, expected = hazards.events[:, rows], hazards.expected[:, rows]
    held, pairs = np.arange(len(rows)), len(rows) // 2
    score = scores(held)
    for _ in range(SWEEPS):
        first, second = rng.permutation(len(rows))[: 2 * pairs].reshape(2, pairs)
        offered = held.copy()
        offered[first], offered[second] = held[second], held[first]
        change = (scores(offered) - score).clip(-LARGEST_POWER, LARGEST_POWER)
        gain = (events * change - expected * np.expm1(change)).sum(axis=0)
        gain += pull * (values[offered] - values[held])
        accepted = gain[first] + gain[second] > -rng.exponential(size=pairs)
        swapped = np.zeros(len(rows), dtype=bool)
        swapped[first] = swapped[second] = accepted
        held, change = np.where(swapped, offered, held), change * swapped
        score, expected = score + change, expected * np.exp(change)
    hazards.expected[:, rows] = expected
    return held

"""Several completed copies of a training set, and how many to make."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from foldwise.arrays import Flags, Floats
from foldwise.models.chained_equations import ChainedEquations

FEWEST, MOST = 10, 100
FOR_PREDICTION = 5  # enough where only an average is wanted, and no variance
MOST_TERMS = 200
AFFORDABLE = 2e7  # rows × predictors × those with gaps × imputations: about two seconds


def imputations_for(gaps: Flags, asked: int | None, *, in_passing: bool = False) -> int:
    """The percentage of incomplete rows (White, Royston and Wood 2011). `gaps` has one row a patient.

    Ratios that are pooled `in_passing`, beside a model filled in by regression, must not hold up a run.
    """
    if asked is not None:
        return asked
    count = min(math.ceil(100 * int(gaps.any(axis=1).sum()) / len(gaps)), MOST)
    if in_passing:
        count = min(count, int(AFFORDABLE / max(gaps.size * int(gaps.any(axis=0).sum()), 1)))
    return max(count, FEWEST)


@dataclass(frozen=True, eq=False)
class Imputations:
    """They are drawn when first wanted, each from a stream of its own, so models can share them."""

    chain: ChainedEquations
    seed: int
    drawn: dict[int, Floats]  # the values at the gaps

    def completed(self, count: int) -> Iterator[Floats]:
        """Each has one row a predictor."""
        gaps = np.isnan(self.chain.raw)
        for number in range(count):
            if number not in self.drawn:
                self.drawn[number] = self.chain.draw(np.random.default_rng([self.seed, 1, number]))[gaps]
            raw = self.chain.raw.copy()
            raw[gaps] = self.drawn[number]
            yield raw

"""Riley's sample size for several classes, as Pate and colleagues extended it."""

import math
from itertools import combinations

import numpy as np
from scipy.special import chdtri

from foldwise import references
from foldwise.arrays import Floats
from foldwise.cohort import Cohort
from foldwise.measures.intervals import ALPHA
from foldwise.outcomes.riley import RISK_MARGIN, Criterion, SampleSize, largest_r2, likelihood_criteria


def _shares(cohort: Cohort) -> Floats:
    return np.asarray(np.unique(cohort.y, return_counts=True)[1] / len(cohort))


def _max_r2(cohort: Cohort) -> float:
    return largest_r2(_shares(cohort))


def _criteria(cohort: Cohort, parameters: int, r2: float) -> tuple[Criterion, ...]:
    shares, most = _shares(cohort), _max_r2(cohort)

    def for_pair(pair: Floats) -> int:
        """Its own logistic regression is taken to reach the same share of its largest R²."""
        own = largest_r2(pair / pair.sum())
        return math.ceil(
            likelihood_criteria(parameters, r2 / most * own, own)[0].patients / float(pair.sum())
        )

    shrinkage = max(for_pair(np.array(pair)) for pair in combinations(shares, 2))
    precise = chdtri(1, ALPHA / len(shares)) * np.max(shares * (1 - shares)) / RISK_MARGIN**2
    return (
        Criterion("Effects are exaggerated by at most 10%, for every pair of classes", shrinkage),
        likelihood_criteria((len(shares) - 1) * parameters, r2, most)[1],
        Criterion("The risks of all classes are known to within 5 percentage points", math.ceil(precise)),
    )


SAMPLE_SIZE = SampleSize(
    r2_label="Cox-Snell R²",
    max_r2=_max_r2,
    criteria=_criteria,
    references=(references.RILEY_2020, references.PATE_2023),
)

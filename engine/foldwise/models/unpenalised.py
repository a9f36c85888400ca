"""Maximum likelihood, with the ways in which it can fail to exist."""

import numpy as np

from foldwise.arrays import Flags, Floats
from foldwise.cohort import Cohort
from foldwise.errors import FitError
from foldwise.models.family import Family
from foldwise.models.quadratic import factorise

NO_PENALTY = np.zeros(1)
TIGHT, LOOSE = 1e-14, 1e-7
ALIASED = 1e-10  # the share of a term's variance that earlier terms must leave unexplained
EXTREME_SCORE = 10
STILL_GROWING = 0.1  # the share of the largest score that a longer search must add


def estimable(family: Family, z: Floats, training: Cohort) -> Flags:
    """The rows of z that are neither constant nor determined by earlier ones."""
    available, unit = family.information_count(training)
    if len(z) >= available and (needed := int(z.any(axis=1).sum())) >= available:
        raise FitError(
            f"Plain regression cannot estimate {needed - 1:,} coefficients from {available:,} {unit}. "
            "Use fewer predictors, screen them first, or choose the lasso or ridge."
        )
    gram = z @ z.T
    factorise(gram, ALIASED)
    return gram.diagonal() > 0


def maximise(family: Family, z: Floats, training: Cohort, usable: Flags) -> Floats:
    return family.solve(z, training, usable, NO_PENALTY, NO_PENALTY, TIGHT)


def separated(family: Family, beta: Floats, z: Floats, training: Cohort, usable: Flags) -> bool:
    """Whether the scores grow for as long as the search goes on, so that no maximum exists."""
    if not family.can_separate:
        return False
    scores = beta[0] @ z
    largest = np.abs(scores).max()
    if largest < EXTREME_SCORE:
        return False
    earlier = family.solve(z, training, usable, NO_PENALTY, NO_PENALTY, LOOSE)[0] @ z
    return not np.abs(scores - earlier).max() < STILL_GROWING * largest

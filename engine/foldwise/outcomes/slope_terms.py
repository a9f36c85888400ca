"""The calibration slope of an outcome whose own regression is refitted to the predicted scores."""

import numpy as np

from foldwise.arrays import Floats
from foldwise.measures.sample import Sample
from foldwise.measures.score import Score, Undefined
from foldwise.measures.slopes import in_strata, less_biased

LEAST_SPREAD = 1e-9  # of the scores, below which everyone has the same prediction
STEEPEST = 50  # the change over the whole range of scores, beyond which a slope has no finite value


def slope_terms(scores: Floats, sample: Sample) -> Floats:
    """A row of ones, the scores, and an indicator for every stratum but the first."""
    x, stratum = in_strata(scores, sample)
    if np.ptp(x) < LEAST_SPREAD:
        raise Undefined("Everyone is given the same prediction.")
    return np.vstack([np.ones(len(x)), x, np.unique(stratum)[1:, None] == stratum])


def slope_score(slope: float, z: Floats, information: Floats, scores: Floats, sample: Sample) -> Score:
    """`scores` has each row's derivatives of the log likelihood, and the slope's are the second."""
    if not abs(slope) * np.ptp(z[1]) < STEEPEST:
        raise Undefined("The predictions separate the outcomes perfectly, so there is no finite slope.")
    return less_biased(Score(slope, np.linalg.pinv(information, hermitian=True)[1] @ scores), sample)

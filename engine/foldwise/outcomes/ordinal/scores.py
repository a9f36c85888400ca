"""How good predictions of ordered levels are."""

from dataclasses import replace

import numpy as np

from foldwise.arrays import Floats
from foldwise.measures.sample import Sample
from foldwise.measures.score import Score, Undefined, mean
from foldwise.models.family import information_and_scores
from foldwise.models.likelihoods import ORDINAL
from foldwise.models.unpenalised import NO_PENALTY, TIGHT
from foldwise.outcomes.ordinal.family import fit_cuts, occurring
from foldwise.outcomes.slope_terms import slope_score, slope_terms
from foldwise.outcomes.survival.concordance import harrell_c


def _require_levels(sample: Sample) -> None:
    if np.ptp(sample.y) == 0:
        raise Undefined("It needs patients of at least two levels.")


def risks_above(sample: Sample) -> Floats:
    """By row and cut, the predicted risk of a level above that cut."""
    return np.asarray(sample.p[:, :0:-1].cumsum(axis=1)[:, ::-1])


def is_above(sample: Sample) -> Floats:
    return np.asarray(sample.y[:, None] > np.arange(sample.p.shape[1] - 1), dtype=float)


def mean_level(sample: Sample) -> Floats:
    """The predicted place on the scale. An existing score stands as it is."""
    return sample.p if sample.p.ndim == 1 else np.asarray(risks_above(sample).sum(axis=1))


def ordinal_c(sample: Sample) -> Score:
    """Over all pairs of patients at different levels: Harrell's C, as if higher levels came sooner."""
    _require_levels(sample)
    as_times = np.column_stack([-sample.y, np.ones(len(sample))])
    return harrell_c(replace(sample, y=as_times, p=mean_level(sample)))


def ranked_probability_score(sample: Sample) -> Score:
    """The mean of the Brier scores at all cuts (Epstein 1969)."""
    return mean(((is_above(sample) - risks_above(sample)) ** 2).mean(axis=1), sample.weight)


def scaled_rps(sample: Sample) -> Score:
    _require_levels(sample)
    shares = [mean(column, sample.weight) for column in is_above(sample).T]
    guessing = sum((share * (1 - share) for share in shares), Score(0.0)) / len(shares)
    return 1 - ranked_probability_score(sample) / guessing


def mean_level_error(sample: Sample) -> Score:
    return mean(sample.y - mean_level(sample), sample.weight)


def middle_cut(sample: Sample) -> int:
    """The cut that comes nearest to halving these patients."""
    return int(np.argmin(np.abs(np.average(is_above(sample), axis=0, weights=sample.weight) - 0.5)))


def calibration_slope(sample: Sample) -> Score:
    """Proportional-odds regression of the level on the predicted log odds."""
    _require_levels(sample)
    lower, upper = np.hsplit(sample.p, [middle_cut(sample) + 1])
    z = slope_terms(np.log(upper.sum(axis=1) / lower.sum(axis=1)), sample)
    y = np.array([occurring(sample.y)[1], sample.weight])
    (beta,), free = fit_cuts(z, y, np.ones(len(z), dtype=bool), NO_PENALTY, NO_PENALTY, TIGHT)
    slope = slope_score(beta[0, 1], z, *information_and_scores(ORDINAL, beta, z, y, free), sample)
    # Estimating an intercept from each few patients inflates the slope by about m / (m - 1).
    return slope * (1 - (len(z) - 2) / len(sample))

"""Recalibration: the family's own regression of the outcome on held-out scores."""

import numpy as np

from foldwise.arrays import Floats, Ints
from foldwise.cohort import Cohort
from foldwise.folding import in_row_order
from foldwise.models.family import Family
from foldwise.models.model import Linear, Weighted, with_ones

SLOPE_SD = 5  # a wide normal prior: scores that barely vary, or that separate, still get a finite slope


def recalibration(family: Family, scores: Floats, training: Cohort) -> Weighted:
    """A model of the outcome whose terms are the scores. It never turns the ranking round."""
    centre, unit = scores.mean(axis=1), family.spread(training)
    z = with_ones((scores - centre[:, None]) / unit)
    penalty = 1 / (len(training) * SLOPE_SD**2)
    beta = family.calibrate(z, training, penalty)
    if beta[0, 0, 1] < 0:
        z[1:] = 0
        beta = family.calibrate(z, training, penalty)
    model = family.model(beta, z, training)
    model.beta[..., 1:] /= unit
    model.beta[..., 0] -= model.beta[..., 1:] @ centre
    return model


def cross_calibrated(family: Family, scores: Floats, training: Cohort, fold: Ints) -> Floats:
    """Each fold's predictions under the recalibration learnt from the other folds."""
    pieces = []
    for number in np.unique(fold):
        held = fold == number
        others = training.take((~held).nonzero()[0])
        models = [recalibration(family, each[:, ~held], others) for each in scores]
        predicted = [model.predict(with_ones(each[:, held]))[0] for model, each in zip(models, scores)]
        pieces.append(np.array(predicted))
    return in_row_order(pieces, fold)


def shift(link: str, offset: float) -> Linear:
    return Linear(link, np.array([[[offset, 1.0]]]))

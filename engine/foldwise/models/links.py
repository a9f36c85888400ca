"""Between predictions and scores. Arrays end in the axes (output, patient)."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit, softmax

from foldwise.arrays import Floats

EDGE = 1e-15  # no risk from a score is exactly 0 or 1


def inside(risk: Floats) -> Floats:
    kept: Floats = np.minimum(np.maximum(risk, EDGE), 1 - EDGE)
    return kept


@dataclass(frozen=True)
class Link:
    score: Callable[[Floats], Floats]
    prediction: Callable[[Floats], Floats]
    slope: Callable[[Floats], Floats]  # of the prediction against its own score, at a prediction


def _centred_log(risks: Floats) -> Floats:
    logs = np.log(inside(risks))
    centred: Floats = logs - logs.mean(axis=-2, keepdims=True)
    return centred


def _variance(risk: Floats) -> Floats:
    return risk * (1 - risk)


LINKS = {
    "identity": Link(lambda value: value, lambda score: score, np.ones_like),
    "logit": Link(lambda risk: logit(inside(risk)), lambda score: inside(expit(score)), _variance),
    "softmax": Link(_centred_log, lambda scores: inside(softmax(scores, axis=-2)), _variance),
    "cloglog": Link(
        lambda risk: np.log(-np.log1p(-inside(risk))),
        lambda score: inside(-np.expm1(-np.exp(np.minimum(score, 10)))),
        lambda risk: (risk - 1) * np.log1p(-risk),
    ),
}

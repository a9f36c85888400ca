"""Between predictions and scores. Arrays end in the axes (output, patient)."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit, logit, softmax

from foldwise.arrays import Floats

EDGE = 1e-15  # no risk from a score is exactly 0 or 1
LARGEST_POWER = 50  # no count is beyond exp of this
CERTAIN = 10  # a log cumulative hazard whose risk is 1 to the last digit


def inside(risk: Floats) -> Floats:
    kept: Floats = np.minimum(np.maximum(risk, EDGE), 1 - EDGE)
    return kept


@dataclass(frozen=True, kw_only=True)
class Link:
    """How an equation's scores become a prediction, in numbers and in words."""

    score: Callable[[Floats], Floats]
    prediction: Callable[[Floats], Floats]
    slope: Callable[[Floats], Floats]  # of the prediction against its own score, at a prediction
    formula: str  # {label} is the outcome, {first} the first output
    ratio: str = ""  # what exp(coefficient) is; none where the coefficient is a plain difference
    constant: str = "Intercept"
    remark: str = ""
    is_risk: bool = True  # a prediction is a probability
    signed: bool = False  # a prediction can be negative
    relative: bool = False  # only differences between outputs count, so an equation gives the first score 0
    baseline_hazard: bool = False  # the constant stands for one, and so has no standard error
    residual_variance: bool = False  # one is estimated, so intervals come from Student's t


def _centred_log(risks: Floats) -> Floats:
    logs = np.log(inside(risks))
    centred: Floats = logs - logs.mean(axis=-2, keepdims=True)
    return centred


def _log_odds_above_lowest(risks: Floats) -> Floats:
    """A single output is taken for the risk of a higher level than the lowest."""
    if risks.shape[-2] == 1:
        return np.asarray(logit(inside(risks)))
    return np.log(inside(risks[..., 1:, :].sum(axis=-2, keepdims=True)) / inside(risks[..., :1, :]))


def _variance(risk: Floats) -> Floats:
    return risk * (1 - risk)


_HAZARD = Link(
    score=lambda risk: np.log(-np.log1p(-inside(risk))),
    prediction=lambda score: inside(-np.expm1(-np.exp(np.minimum(score, CERTAIN)))),
    slope=lambda risk: (risk - 1) * np.log1p(-risk),
    formula="Risk of “{label}” = 1 − exp(−exp(score)).",
    ratio="Hazard ratio",
    constant="Constant",
    remark="The constant is the logarithm of the baseline cumulative hazard at the horizon.",
    baseline_hazard=True,
)

# Saved models name their link by these keys.
LINKS = {
    "identity": Link(
        score=lambda value: value,
        prediction=lambda score: score,
        slope=np.ones_like,
        formula="Predicted “{label}” = score.",
        is_risk=False,
        residual_variance=True,
        signed=True,
    ),
    "logit": Link(
        score=lambda risk: logit(inside(risk)),
        prediction=lambda score: inside(expit(score)),
        slope=_variance,
        formula="Risk of “{label}” = 1 / (1 + exp(−score)).",
        ratio="Odds ratio",
    ),
    "softmax": Link(
        score=_centred_log,
        prediction=lambda scores: inside(softmax(scores, axis=-2)),
        slope=_variance,
        formula="Risk of a class = exp(its score) / the sum of exp(score) over all classes. The score of "
        "{first} is 0.",
        ratio="Odds ratio",
        remark="Each class is compared with {first}.",
        relative=True,
    ),
    # The score is that of the first cut. The model's own thresholds give the other levels.
    "cumulative": Link(
        score=_log_odds_above_lowest,
        prediction=lambda score: inside(expit(score)),
        slope=_variance,
        formula="Risk of a level of “{label}” or any higher one = 1 / (1 + exp(−(score + that level's "
        "threshold))). The risk of the level itself is that, less the same for the next level.",
        ratio="Odds ratio",
        remark="An odds ratio above 1 means higher levels. The model takes it to be the same wherever the "
        "scale is cut, and the intercept is that of the first cut.",
    ),
    "log": Link(
        score=lambda rate: np.log(np.maximum(rate, EDGE)),
        prediction=lambda score: np.exp(np.clip(score, -LARGEST_POWER, LARGEST_POWER)),
        slope=lambda rate: rate,
        formula="Expected “{label}” = exp(score).",
        ratio="Rate ratio",
        is_risk=False,
    ),
    "cloglog": _HAZARD,
    # Each cause's score is a log cumulative hazard. The model's own steps combine them into a risk.
    "incidence": replace(
        _HAZARD,
        formula="Risk of “{label}”: start with free = 1 and risk = 0. At each time in the table of hazard "
        "steps, each cause has the hazard step × exp(its score). Add free × the hazard of {first} to the "
        "risk, then multiply free by (1 − the sum of both hazards). If that sum is above 1, first divide "
        "both by it.",
        remark="The models are cause-specific. A constant is the logarithm of that cause's baseline "
        "cumulative hazard at the horizon.",
    ),
}

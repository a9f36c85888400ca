"""How long a fit will take on one core, to within a factor of about two, so that a long run can say so."""

from collections.abc import Callable
from functools import cache

import numpy as np

from foldwise.cohort import Cohort, Predictor
from foldwise.models.filling import handling_of
from foldwise.models.learner import INNER_FOLDS, Learner
from foldwise.models.multiple_imputation import FOR_PREDICTION, MOST_TERMS
from foldwise.models.regression import regression_seconds
from foldwise.study import ModelSpec

SCREENING = 1e-8  # seconds for a row and term
WALD_TEST, REFITS = 1e-5, 1.3  # in a step of backward selection
# Recalibration is a regression of about four terms in each inner fold, at each of about 20 tuning values.
RECALIBRATION_TERMS, TUNING_VALUES = 4, 20


def _width(predictor: Predictor) -> int:
    return max(len(predictor.levels) - 1, 1)


def fit_timer(learner: Learner, spec: ModelSpec, cohort: Cohort) -> Callable[[int, bool, int | None], float]:
    """The seconds for `fit`, by training rows, whether it must hold any out, and `scored_folds`."""
    widths = {predictor.name: _width(predictor) for predictor in cohort.predictors}
    if spec.predictors is not None:
        widths = {name: widths[name] for name in spec.predictors}
    products = sum(widths[a] * widths[b] for a, b in spec.interactions)
    offered = sum(widths.values()) + sum(knots - 2 for knots in spec.splines.values()) + products
    predictors = min(spec.screen or len(widths), len(widths))
    terms = round(offered * predictors / max(len(widths), 1))
    effort, regression = learner.effort(cohort), learner.family.effort(cohort)
    incomplete = imputations = 0
    if handling_of(spec, cohort) == "multiple" and "imputation" in learner.steps:
        incomplete = min(int(np.isnan(cohort.x).any(axis=0).sum()), MOST_TERMS)
        imputations = (cohort.imputations or FOR_PREDICTION) if incomplete else 0

    @cache
    def seconds(rows: int, inner_loss: bool, scored_folds: int | None) -> float:
        steps = 0.0
        if spec.screen is not None:
            steps += rows * offered * SCREENING
        if spec.backward:  # each step tests every predictor, and refits without a few
            steps += predictors * (
                predictors * WALD_TEST + REFITS * regression * regression_seconds(rows, terms)
            )
        counted = learner.tuned or learner.needs_calibration  # `Learner.seconds` has the inner folds in it
        passes = INNER_FOLDS if counted or inner_loss or spec.recalibrate else 1
        repeated = not counted or (learner.has_bags and spec.selects)
        fitting = effort * learner.seconds(rows, terms) * (passes if repeated else 1)
        recalibrations = INNER_FOLDS * (TUNING_VALUES if learner.tuned else 1) if spec.recalibrate else 0
        recalibrating = recalibrations * regression_seconds(rows, RECALIBRATION_TERMS)
        drawing = incomplete * (1e-3 + rows * (8e-7 + 3.5e-8 * min(offered, MOST_TERMS)))  # one imputation
        refitting = effort * learner.seconds(rows, terms) / (1 if learner.has_bags or not counted else passes)
        fitting += passes * steps
        if (
            scored_folds
            and passes > 1
            and not (learner.has_bags or learner.needs_calibration or recalibrations)
        ):
            fitting *= (1 + scored_folds * (1 - 1 / INNER_FOLDS)) / INNER_FOLDS
        return fitting + regression * recalibrating + imputations * (drawing + refitting)

    return seconds

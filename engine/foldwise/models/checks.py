"""Refusing, before a run, a model that asks for what cannot be done."""

import math

from foldwise.cohort import Cohort
from foldwise.errors import InputError
from foldwise.models.learner import STEPS, Hyperparameter, Learner
from foldwise.models.points import MOST_CANDIDATES, MOST_ITEMS
from foldwise.study import ModelSpec

PLAIN = ModelSpec("")
KNOTS = range(3, 8)


def check_spec(learner: Learner, spec: ModelSpec, cohort: Cohort) -> None:
    """Raises InputError."""
    asked = [step for step in STEPS if getattr(spec, step) != getattr(PLAIN, step)]
    model = spec.name or learner.label
    if learner.gives_points:
        _check_points(model, spec, cohort)
    if not asked:
        return
    for step in asked:
        if step not in learner.steps:
            raise InputError(f"{model} cannot use {STEPS[step]}. Switch that off, or choose another model.")
    if learner.hyperparameter and spec.fixed is not None:
        _check_fixed(model, learner.hyperparameter, spec.fixed)
        if spec.rule != PLAIN.rule:
            raise InputError(f"{model} has both a fixed value and a rule for tuning it. Keep one of the two.")
    if spec.screen is not None and spec.screen < 1:
        raise InputError(f"Screening for {model} would keep {spec.screen} predictors. Keep at least 1.")
    if spec.predictors == ():
        raise InputError(f"{model} has no predictors. Choose at least one.")
    _check_predictors(model, spec, cohort)


def _check_points(model: str, spec: ModelSpec, cohort: Cohort) -> None:
    if spec.items is not None and not 1 <= spec.items <= MOST_ITEMS:
        raise InputError(f"{model} cannot have {spec.items} items. Choose from 1 to {MOST_ITEMS}.")
    offered = len(spec.predictors or cohort.predictors)
    if min(spec.screen or offered, offered) > MOST_CANDIDATES:
        raise InputError(
            f"{model} can choose among {MOST_CANDIDATES} predictors, not {offered:,}. Give it fewer, or "
            "screen them first."
        )


def _check_fixed(model: str, hyperparameter: Hyperparameter, value: float) -> None:
    if (
        math.isfinite(value)
        and hyperparameter.lowest <= value <= hyperparameter.highest
        and not (hyperparameter.whole and value % 1)
    ):
        return
    span = f"of at least {hyperparameter.lowest:g}"
    if math.isfinite(hyperparameter.highest):
        span = f"from {hyperparameter.lowest:g} to {hyperparameter.highest:g}"
    number = "a whole number" if hyperparameter.whole else "a number"
    raise InputError(f"“{hyperparameter.label}” of {model} is fixed at {value:g}. Give {number} {span}.")


def _check_predictors(model: str, spec: ModelSpec, cohort: Cohort) -> None:
    column = {predictor.name: j for j, predictor in enumerate(cohort.predictors)}
    for name in spec.predictors or ():
        if name not in column:
            raise InputError(f"{model} uses “{name}”, which is not a predictor. Switch it on, or remove it.")
    own = set(spec.predictors or column)
    for name in (*spec.log, *spec.splines, *(name for pair in spec.interactions for name in pair)):
        if name not in own:
            raise InputError(f"{model} has a step for “{name}”, which it does not use. Remove that step.")
    for name in (*spec.log, *spec.splines):
        if cohort.predictors[column[name]].levels:
            raise InputError(f"“{name}” is a category, so it has no logarithm or spline. Remove that step.")
    for name in spec.log:
        if negative := int((cohort.x[:, column[name]] < 0).sum()):
            raise InputError(
                f"“{name}” is negative in {negative:,} of {len(cohort):,} rows, so it has no logarithm. "
                "Remove that step, or use a spline."
            )
    for name, knots in spec.splines.items():
        if knots not in KNOTS:
            raise InputError(f"The spline of “{name}” has {knots} knots. Use {KNOTS[0]} to {KNOTS[-1]}.")
    for first, second in spec.interactions:
        if first == second:
            raise InputError(f"“{first}” cannot interact with itself. Use a spline for a curved effect.")

"""How each model's prediction changes with one predictor: partial dependence."""

import numpy as np

from foldwise.arrays import Floats
from foldwise.cohort import Cohort
from foldwise.exhibits import Axis, Control, Figure, Ink, Line, Mark, Panel, Points, Settings, Topic
from foldwise.measures.picture import histogram
from foldwise.stopping import checkpoint
from foldwise.validation.results import Results
from foldwise.views.drivers.choosing import (
    chosen_predictor,
    known_values,
    likely_predictors,
    named_values,
    predictor_picker,
)
from foldwise.views.fitted_models import Final, finals
from foldwise.views.predicted import Quantity, brief, chosen_quantity, class_picker, sampling_of
from foldwise.views.refitting import some_of
from foldwise.views.view import View, at_once

STEPS = 25
TAILS = (0.025, 0.975)  # beyond these the curve would rest on a handful of patients
ROWS = (30, 500)  # the fewest and most that are averaged over
CELLS_A_STEP = 60_000

Curves = dict[Final, Floats]


def _steps(known: Floats) -> dict[float, str]:
    distinct, (low, high) = np.unique(known), np.quantile(known, TAILS, method="nearest")
    common = distinct if low == high else distinct[(distinct >= low) & (distinct <= high)]
    steps = common if len(common) <= STEPS else np.linspace(common[0], common[-1], STEPS)
    return {value: brief(value) for value in steps.tolist()}


def _dependence(
    model: Final, quantity: Quantity, x: Floats, weight: Floats, column: int, steps: Floats
) -> Floats:
    """The average prediction if every row of `x` had each value in turn."""
    altered, averages = x.copy(), []
    for value in steps:
        checkpoint()
        altered[:, column] = value
        averages.append(np.average(quantity.among(model.fitted.predict(altered)), weights=weight))
    return np.array(averages)


def _limits(cohort: Cohort, quantity: Quantity, curves: Curves) -> tuple[float, float]:
    """Wide enough that a slight effect looks slight."""
    low, high = float(np.min(list(curves.values()))), float(np.max(list(curves.values())))
    if quantity.is_risk:
        return 0.0, min(1.15 * high, 1.0)
    half = max(0.65 * (high - low), float(cohort.y.std()) / 2)
    return (low + high) / 2 - half, (low + high) / 2 + half


def _lines(curves: Curves, steps: Floats, known: Floats, limits: tuple[float, float]) -> list[Mark]:
    edges, (low, high) = np.linspace(steps[0], steps[-1], 2 * STEPS + 1), limits
    patients = histogram(known, np.ones(len(known)), edges, low, 0.08 * (high - low), Ink(faint=True))
    return [patients, *(Line(steps, curve, model.ink, model.label) for model, curve in curves.items())]


def _dots(curves: Curves) -> list[Mark]:
    offsets = (np.arange(len(curves)) - (len(curves) - 1) / 2) * 0.5 / len(curves)
    return [
        Points(curve, np.arange(len(curve)) + offset, model.ink, model.label)
        for (model, curve), offset in zip(curves.items(), offsets)
    ]


def _draw(results: Results, settings: Settings) -> Panel:
    cohort, quantity = results.plan.cohort, chosen_quantity(results.plan.cohort.target, settings)
    column = chosen_predictor(cohort, settings, "predictor")
    predictor, known, named = (
        cohort.predictors[column],
        known_values(cohort, column),
        named_values(cohort, column),
    )
    labels = named or _steps(known)
    most = np.clip(CELLS_A_STEP // cohort.x.shape[1], *ROWS)
    rows, steps = some_of(np.arange(len(cohort)), most, results.plan.study.seed), np.array(list(labels))
    x, weight = cohort.x[rows], sampling_of(cohort)[rows]
    models = [model for model in finals(results) if predictor in model.fitted.recipe.predictors]
    curves = {model: _dependence(model, quantity, x, weight, column, steps) for model in models}
    limits = _limits(cohort, quantity, curves)
    predicted = Axis(f"Average predicted {quantity.noun}", limits)
    caption = (
        f"Partial dependence: the final models' predicted {quantity.noun} of {quantity.of}, averaged over "
        f"{len(rows):,} patients, with {predictor.name} set to each value and all else unchanged."
    )
    if named:
        ticks = tuple((float(line), label) for line, label in enumerate(named.values()))
        axes, marks = (predicted, Axis("", (-0.6, len(steps) - 0.4), ticks, reverse=True)), _dots(curves)
    else:
        axes, marks = (Axis(predictor.name), predicted), _lines(curves, steps, known, limits)
        caption += " The histogram shows where the patients are."
    figure = Figure("effects", f"Predicted {quantity.noun} by {predictor.name}", *axes, tuple(marks), caption)
    return Panel((figure,), _finding(predictor.name, list(labels.values()), quantity, curves))


def _finding(name: str, labels: list[str], quantity: Quantity, curves: Curves) -> str:
    for model, curve in curves.items():
        if quantity.text(curve.min()) != quantity.text(curve.max()):
            low, high = (
                f"{quantity.text(curve[at])} at {name} = {labels[at]}"
                for at in (curve.argmin(), curve.argmax())
            )
            return f"{model.label}: the predicted {quantity.noun} of {quantity.of} runs from {low} to {high}."
    return f"No model's average prediction changes noticeably with {name}."


def _controls(results: Results) -> tuple[Control, ...]:
    cohort = results.plan.cohort
    used = {predictor for model in finals(results) for predictor in model.fitted.recipe.predictors}
    names = tuple(predictor.name for predictor in cohort.predictors if predictor in used)
    default = likely_predictors(cohort, names, 1)[0]
    return predictor_picker("predictor", "Predictor", names, default), *class_picker(cohort)


EFFECTS = View(
    "effects",
    Topic.DRIVERS,
    "Effect of each predictor",
    "What each model does as one predictor changes and the others stay, even those that go with it in real "
    "patients. It describes the model, not what a treatment would do.",
    at_once(_draw),
    _controls,
    lambda results: bool(finals(results)),
)

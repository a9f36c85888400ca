"""How each model's prediction changes with one predictor: partial dependence."""

import numpy as np

from foldwise.arrays import Floats
from foldwise.exhibits import Axis, Control, Figure, Ink, Line, Mark, Panel, Points, Settings, Topic
from foldwise.measures.measure import number
from foldwise.measures.picture import histogram
from foldwise.models.fitting import Fitted
from foldwise.stopping import checkpoint
from foldwise.validation.results import Results
from foldwise.views.drivers.choosing import (
    chosen_predictor,
    known_values,
    likely_predictors,
    predictor_picker,
)
from foldwise.views.fitted_models import Final, finals
from foldwise.views.predicted import Quantity, chosen_quantity, class_picker, sampling_of
from foldwise.views.refitting import some_of
from foldwise.views.view import View, at_once

STEPS = 25
TAILS = (0.025, 0.975)  # beyond these the curve would rest on a handful of patients
ROWS = (30, 500)  # the fewest and most that are averaged over
CELLS_A_STEP = 60_000


def steps_of(known: Floats, is_category: bool) -> Floats:
    distinct = np.unique(known)
    low, high = np.quantile(known, TAILS, method="nearest")
    common = distinct if is_category or low == high else distinct[(distinct >= low) & (distinct <= high)]
    return common if is_category or len(common) <= STEPS else np.linspace(common[0], common[-1], STEPS)


def dependence(
    fitted: Fitted, quantity: Quantity, x: Floats, weight: Floats, column: int, steps: Floats
) -> Floats:
    """The average prediction if every row of `x` had each value in turn."""
    altered, averages = x.copy(), []
    for value in steps:
        checkpoint()
        altered[:, column] = value
        averages.append(np.average(quantity.among(fitted.predict(altered)), weights=weight))
    return np.array(averages)


def _curves(curves: dict[Final, Floats], steps: Floats, known: Floats) -> list[Mark]:
    low, high = min(map(np.min, curves.values())), max(map(np.max, curves.values()))
    span = (high - low) or abs(high) or 1.0
    edges = np.linspace(steps[0], steps[-1], 2 * STEPS + 1)
    patients = histogram(known, np.ones(len(known)), edges, low - 0.14 * span, 0.1 * span, Ink(faint=True))
    return [patients, *(Line(steps, curve, model.ink, model.label) for model, curve in curves.items())]


def _dots(curves: dict[Final, Floats]) -> list[Mark]:
    offsets = (np.arange(len(curves)) - (len(curves) - 1) / 2) * 0.5 / len(curves)
    return [
        Points(curve, np.arange(len(curve)) + offset, model.ink, model.label)
        for (model, curve), offset in zip(curves.items(), offsets)
    ]


def _draw(results: Results, settings: Settings) -> Panel:
    cohort, quantity = results.plan.cohort, chosen_quantity(results.plan.cohort.target, settings)
    column = chosen_predictor(cohort, settings, "predictor")
    predictor, known = cohort.predictors[column], known_values(cohort, column)
    steps, most = steps_of(known, bool(predictor.levels)), np.clip(CELLS_A_STEP // cohort.x.shape[1], *ROWS)
    rows = some_of(np.arange(len(cohort)), most, results.plan.study.seed)
    x, weight = cohort.x[rows], sampling_of(cohort)[rows]
    models = [model for model in finals(results) if predictor in model.fitted.recipe.predictors]
    curves = {model: dependence(model.fitted, quantity, x, weight, column, steps) for model in models}
    labels = [
        predictor.levels[int(value)] if predictor.levels else number(value, 0 if value % 1 == 0 else None)
        for value in steps
    ]
    predicted = Axis(f"Average predicted {quantity.noun}")
    caption = (
        f"Partial dependence: the final models' predicted {quantity.noun} of {quantity.of}, averaged over "
        f"{len(rows):,} patients, with {predictor.name} set to each value and all else unchanged."
    )
    if predictor.levels:
        ticks = tuple((float(line), label) for line, label in enumerate(labels))
        axes, marks = (predicted, Axis("", (-0.6, len(steps) - 0.4), ticks, reverse=True)), _dots(curves)
    else:
        axes, marks = (Axis(predictor.name), predicted), _curves(curves, steps, known)
        caption += " The histogram shows where the patients are."
    figure = Figure("effects", f"Predicted {quantity.noun} by {predictor.name}", *axes, tuple(marks), caption)
    return Panel((figure,), _finding(predictor.name, labels, quantity, curves))


def _finding(name: str, labels: list[str], quantity: Quantity, curves: dict[Final, Floats]) -> str:
    for model, curve in curves.items():
        if np.ptp(curve) > 1e-12 * np.abs(curve).max():
            low, high = (
                f"{quantity.text(curve[at])} at {name} = {labels[at]}"
                for at in (curve.argmin(), curve.argmax())
            )
            return f"With {model.label}, the average predicted {quantity.noun} runs from {low} to {high}."
    return f"No model's prediction changes with {name}."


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

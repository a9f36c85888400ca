"""Paired differences between models."""

from foldwise.exhibits import Axis, Control, Panel, Settings, Tabulation, Topic
from foldwise.measures.measure import Estimate, Measure
from foldwise.validation.entries import BEST
from foldwise.validation.estimators import APPARENT
from foldwise.validation.results import Results
from foldwise.views.caveats import with_key_to_marks
from foldwise.views.choosing import (
    chosen_column,
    column_picker,
    measure_picker,
    model_cell,
    model_picker,
    predicting,
)
from foldwise.views.forest import forest_plot
from foldwise.views.view import View, at_once
from foldwise.wording import listed


def _reading(difference: Estimate, measure: Measure) -> str:
    if difference.lower is None or difference.upper is None:
        return ""
    if difference.lower <= 0 <= difference.upper:
        return "No clear difference"
    return "Better" if (difference.lower > 0) == (measure.better == "higher") else "Worse"


def differences(results: Results, settings: Settings) -> Panel:
    plan, column = results.plan, chosen_column(results, settings)
    reference, measure = plan.model(str(settings["model"])), plan.outcome.measure(str(settings["measure"]))
    others = [model for model in plan.models if model is not reference and model.key != BEST]
    pairs = plan.comparisons
    plain = [results.difference(model.key, reference.key, column, measure) for model in others]
    adjusted = [results.difference(model.key, reference.key, column, measure, pairs) for model in others]
    readings = [_reading(difference, measure) for difference in adjusted]
    title = f"Difference in {measure.label} from {reference.label}"
    figure = forest_plot(
        "differences",
        title,
        Axis(f"Difference in {measure.label}"),
        [(model.label, difference, model.ink) for model, difference in zip(others, plain)],
        0,
        f"Each model minus {reference.label}, on the same patients, with 95% confidence intervals.",
    )
    table = Tabulation(
        "differences-table",
        title,
        ("Model", "Difference (95% CI)", "Reading"),
        tuple(
            (model_cell(m), measure.cell(found), reading)
            for m, found, reading in zip(others, plain, readings)
        ),
        (f"The reading allows for {pairs} possible pairs of models (Bonferroni).",) if pairs > 1 else (),
    )
    better = [model.label for model, reading in zip(others, readings) if reading == "Better"]
    finding = f"No model is clearly better than {reference.label}."
    if better:
        finding = f"Clearly better than {reference.label}: {listed(better)}."
    return Panel((figure, with_key_to_marks(table, results)), finding if any(readings) else adjusted[0].note)


def _controls(results: Results) -> tuple[Control, ...]:
    measures = [m for m in results.plan.outcome.measures if m.better != "ideal" and m.correctable]
    return (
        model_picker([model for model in predicting(results) if model.is_contender], label="Against"),
        measure_picker(measures),
        *column_picker(results, apparent=False),
    )


DIFFERENCES = View(
    "differences",
    Topic.COMPARISON,
    "Differences between models",
    "Where an interval crosses the line at zero, these patients cannot tell the two models apart.",
    at_once(differences, as_saved=True),
    _controls,
    lambda results: len(results.plan.models) > 1 and results.headline != APPARENT.key,
)

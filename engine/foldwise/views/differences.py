"""Paired differences from one model."""

from foldwise.exhibits import Axis, Cell, Control, Panel, Passage, Section, Settings, Tabulation, Topic
from foldwise.measures.measure import Measure
from foldwise.prose import joined
from foldwise.validation.differences import Reading
from foldwise.validation.entries import BASELINE, BEST, Entry
from foldwise.validation.estimators import APPARENT
from foldwise.validation.results import Results
from foldwise.views.choosing import (
    chosen_column,
    chosen_model,
    column_picker,
    measure_picker,
    model_cell,
    validated_picker,
)
from foldwise.views.forest import forest_plot
from foldwise.views.view import Place, View, at_once
from foldwise.views.voice import name_of, setting_of
from foldwise.wording import listed

UNADJUSTED = "Each interval is for one comparison: among many models, one may differ by chance."


def reading_cell(found: Reading | None) -> Cell:
    return Cell(
        found.value if found else "", tone="plain" if found in (Reading.BETTER, Reading.WORSE) else "muted"
    )


def _others(results: Results, reference: Entry, measure: Measure) -> list[Entry]:
    """The baseline has nothing to add to a measure whose value by chance is known, unless it is alone."""
    same = results.chosen if reference.key == BEST else reference
    others = [model for model in results.plan.contenders if model is not same]
    if measure.chance is None or not others:
        others += [model for model in results.plan.models if model.key == BASELINE]
    return others


def differences(results: Results, settings: Settings) -> Panel:
    column, reference = chosen_column(results, settings), chosen_model(results, settings)
    measure = results.plan.outcome.measure(str(settings["measure"]))
    others = _others(results, reference, measure)
    gaps = {model: results.difference(model.key, reference.key, column, measure) for model in others}
    readings = {model: results.reading(model.key, reference.key, column, measure) for model in others}
    title = f"Difference in {measure.label} from {reference.label}"
    figure = forest_plot(
        "differences",
        title,
        Axis(f"Difference in {measure.label}"),
        [(model.label, gap, model.ink) for model, gap in gaps.items()],
        0,
        f"Each model minus {reference.label}, on the same patients, with 95% confidence intervals.",
    )
    table = Tabulation(
        "differences-table",
        title,
        ("Model", "Difference (95% CI)", "Reading"),
        tuple((model_cell(m), measure.cell(gaps[m]), reading_cell(readings[m])) for m in others),
        (UNADJUSTED,) if len(others) > 1 else (),
    )
    if not any(readings.values()):
        return Panel((figure, table), gaps[others[0]].note)
    each = joined([f"{measure.text(gaps[m])} for {name_of(results, m)}" for m in others if readings[m]])
    sentence = (
        f"{setting_of(results, column)}, the paired difference in {measure.name} from "
        f"{name_of(results, reference)} was {each}."
    )
    return Panel(
        (figure, table),
        _finding(reference, readings),
        passage=Passage(Section.PERFORMANCE, results=(sentence,)),
    )


def _finding(reference: Entry, readings: dict[Entry, Reading | None]) -> str:
    better, worse = (
        listed(model.label for model, found in readings.items() if found is wanted)
        for wanted in (Reading.BETTER, Reading.WORSE)
    )
    finding = f"No model is clearly better than {reference.label}."
    if better:
        finding = f"Clearly better than {reference.label}: {better}."
    return f"{finding} Clearly worse: {worse}." if worse else finding


def _controls(results: Results) -> tuple[Control, ...]:
    measures = [m for m in results.plan.outcome.measures if m.better != "ideal" and m.correctable]
    return (
        validated_picker(results, label="Against"),
        measure_picker(measures),
        *column_picker(results, apparent=False),
    )


DIFFERENCES = View(
    key="differences",
    topic=Topic.COMPARISON,
    title="Differences between models",
    how_to_read="Where an interval crosses the line at zero, these patients cannot tell the two models "
    "apart.",
    panels=at_once(differences, as_saved=True),
    controls=_controls,
    offered=lambda results: len(results.plan.models) > 1 and results.headline != APPARENT.key,
    place=lambda results: Place.SUPPLEMENT if len(results.plan.contenders) > 1 else Place.ON_REQUEST,
)

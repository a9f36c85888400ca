"""The tables of measures."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from foldwise.exhibits import Cell, Control, Panel, Picker, Settings, Tabulation, Topic
from foldwise.measures.measure import Measure
from foldwise.validation.entries import Entry
from foldwise.validation.estimators import (
    APPARENT,
    VALIDATED,
    Estimator,
)
from foldwise.validation.results import Results
from foldwise.views.caveats import with_key_to_marks
from foldwise.views.choosing import chosen_model, measure_cell, model_cell, validated_picker
from foldwise.views.view import Place, View, at_once

INTERVALS = "In brackets are 95% confidence intervals."
TOO_OPTIMISTIC = (
    "Apparent figures come from the patients that the model was fitted to, and are too optimistic."
)
NESTED = (
    "“Best of these” repeats the choice of a model within each training set, so its validated figures allow "
    "for that choice. A model's own row does not."
)
SAME_HOSPITAL = (
    "Held-out patients share the training patients' average outcome by design, so calibration-in-the-large "
    "here is no evidence about a new hospital."
)


def _cell(results: Results, model: str, column: Estimator, measure: Measure) -> Cell:
    tone: Literal["plain", "muted"] = "muted" if column is APPARENT else "plain"
    return measure.cell(results.estimate(model, column.key, measure), tone)


def _notes(results: Results, columns: Sequence[Estimator]) -> tuple[str, ...]:
    same_mix = any(column.key == VALIDATED and column.same_mix for column in columns)
    notes = {INTERVALS: True, TOO_OPTIMISTIC: APPARENT in columns, SAME_HOSPITAL: same_mix}
    return tuple(note for note, applies in notes.items() if applies)


def every_row(results: Results) -> list[Entry]:
    """The one to quote comes first."""
    models = list(results.plan.models)
    if quoted := results.quoted:
        own = results.plan.model(quoted.key)
        models.remove(own)
        models.insert(0, replace(quoted, label=f"{own.label}: {quoted.label}") if own is not quoted else own)
    return models


def performance_table(results: Results, measures: Sequence[Measure] | None = None) -> Tabulation:
    """Every model in every main column, as for a paper. A textbook estimate that was asked for follows."""
    measures, columns = measures or results.plan.outcome.main, results.main_columns
    rows: list[tuple[str | Cell, ...]] = []
    for model in every_row(results):
        shown = [column for column in columns if not (model.score and column is APPARENT)]
        if not (model.score or results.evidence[model.key].memorises):
            shown += results.plan.scheme.beside
        for column in shown:
            name = model_cell(model) if column is shown[0] else ""
            cells = (_cell(results, model.key, column, measure) for measure in measures)
            rows.append((name, Cell(column.label, hint=column.meaning), *cells))
    header: tuple[str | Cell, ...] = ("Model", "Estimate", *map(measure_cell, measures))
    notes = _notes(results, columns)
    if (
        len(results.plan.candidates) > 1
        and VALIDATED in results.columns
        and not results.plan.has_selection_set
    ):
        notes += (NESTED,)
    table = Tabulation("performance", "Performance of the models", header, tuple(rows), notes)
    return with_key_to_marks(table, results)


def all_measures(results: Results, settings: Settings) -> Panel:
    return Panel((all_measures_table(results, chosen_model(results, settings)),))


def all_measures_table(results: Results, model: Entry, challenge: bool = True) -> Tabulation:
    columns, left_out = (
        list(results.columns.values()),
        () if challenge else results.plan.outcome.challenge[-1:],
    )
    columns = [column for column in columns if not (model.score and column is APPARENT)]
    table = Tabulation(
        "all-measures",
        f"All measures: {model.label}",
        ("Measure", *(Cell(column.label, hint=column.meaning) for column in columns)),
        tuple(
            (measure_cell(measure), *(_cell(results, model.key, column, measure) for column in columns))
            for measure in results.plan.outcome.measures
            if (measure.ranks_only or not model.is_marker) and measure not in left_out
        ),
        _notes(results, columns),
    )
    return with_key_to_marks(table, results)


def _any_model(results: Results) -> tuple[Control, ...]:
    picker = validated_picker(results)
    rest = {model.key: model.label for model in results.plan.models if model.key not in picker.options}
    return (replace(picker, options=picker.options | rest),)


def _more_measures(results: Results) -> tuple[Control, ...]:
    outcome = results.plan.outcome
    more = {measure.key: measure.label for measure in outcome.measures if measure not in outcome.main}
    return (Picker("also", "Also show", {"": "Nothing more", **more}, ""),)


def side_by_side(results: Results, settings: Settings) -> Panel:
    outcome = results.plan.outcome
    more = [outcome.measure(str(settings["also"]))] if settings.get("also") else []
    return Panel((performance_table(results, [*outcome.main, *more]),))


PERFORMANCE = View(
    key="performance",
    topic=Topic.COMPARISON,
    title="Side by side",
    how_to_read="The fall from apparent to validated is overfitting. Point at a heading or a dash to see "
    "what it means.",
    panels=at_once(side_by_side, as_saved=True),
    controls=_more_measures,
    place=lambda results: Place.MANUSCRIPT,
)
ALL_MEASURES = View(
    key="all-measures",
    topic=Topic.COMPARISON,
    title="All measures",
    how_to_read="Everything that a reviewer may ask for, for one model. Point at a name to see what it "
    "means.",
    panels=at_once(all_measures, as_saved=True),
    controls=_any_model,
)

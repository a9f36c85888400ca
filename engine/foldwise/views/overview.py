"""The first screen of results: how good the model is, how the others compare, and the three live curves."""

from dataclasses import dataclass, replace

from foldwise.errors import Notice
from foldwise.exhibits import Cell, Figure, Tabulation, Topic
from foldwise.measures.measure import Estimate, Measure
from foldwise.measures.picture import Picture
from foldwise.measures.score import Undefined
from foldwise.validation.entries import BASELINE, Entry
from foldwise.validation.estimators import APPARENT, Estimator
from foldwise.validation.record import Verdict
from foldwise.validation.results import Results
from foldwise.validation.verdict import verdict
from foldwise.views.choosing import column_labels, measure_cell, model_cell, receding
from foldwise.views.differences import reading_cell
from foldwise.views.learning_curve import LEARNING_CURVE, draw_learning_curve
from foldwise.views.performance import INTERVALS, TOO_OPTIMISTIC
from foldwise.views.pictures import draw

MEASURES_BESIDE_DIFFERENCES = 3
TOPICS = {
    "separation": Topic.SEPARATION,
    "calibration": Topic.CALIBRATION,
    "decisions": Topic.DECISIONS,
    "error": Topic.COMPARISON,
}


@dataclass(frozen=True, eq=False, kw_only=True)
class Overview:
    title: str  # names the model that the verdict is about
    verdict: Verdict | None  # None until the run is complete
    table: Tabulation
    figures: tuple[Figure, ...]
    notices: tuple[Notice, ...]
    columns: dict[str, str]  # what `column` may be, with its label
    column: str
    topics: dict[str, Topic]  # where to read more on each aspect of the verdict


def overview(results: Results, column: str | None = None) -> Overview:
    """`column` says whose predictions the table and the curves are about."""
    columns, pictures = column_labels(results), results.plan.outcome.pictures
    column = column if column is not None and column in columns else results.headline
    live = [each for each in pictures[:2] if each.ranks_only or not _markers_only(results)]
    figures = [_live(picture, results, column) for picture in live]
    if LEARNING_CURVE.offered(results):
        figures += [
            figure for figure in draw_learning_curve(results, {}).exhibits if isinstance(figure, Figure)
        ]
    name, pictured = results.lineup[0].label, {picture.topic for picture in pictures}
    return Overview(
        title=f"Your model: {name}"
        if results.quoted
        else f"The score “{name}”"
        if results.lineup[0].score
        else name,
        verdict=verdict(results) if results.complete else None,
        table=summary_table(results, results.columns[column]),
        figures=tuple(figures),
        notices=results.notices,
        columns=columns,
        column=column,
        topics={key: topic if topic in pictured else Topic.COMPARISON for key, topic in TOPICS.items()},
    )


def summary_table(results: Results, column: Estimator) -> Tabulation:
    """One line a model, the one to quote first. The leading measure of the other columns closes each line."""
    models, main = receding(results), results.plan.outcome.main
    first, compared = models[0], len(models) > 1 and column is not APPARENT
    lead, *further = main[:MEASURES_BESIDE_DIFFERENCES] if compared else main
    further = [each for each in further if each.ranks_only or not _markers_only(results)]
    elsewhere = [each for each in reversed(results.main_columns) if each is not column]

    def heading(measure: Measure, of: Estimator) -> Cell:
        return Cell(f"{measure.label}, {of.label.lower()}", hint=f"{measure.meaning} {of.meaning}")

    def against_first(model: Entry) -> tuple[Cell, Cell]:
        if model is first or not results.complete:
            return Cell(""), Cell("Your model" if model is results.quoted and results.complete else "")
        gap = results.difference(model.key, first.key, column.key, lead)
        found = results.reading(model.key, first.key, column.key)
        return lead.cell(gap), reading_cell(found)

    def line(model: Entry) -> tuple[Cell, ...]:
        cells = [model_cell(model), lead.cell(results.estimate(model.key, column.key, lead))]
        cells += against_first(model) if compared else ()
        shown = _brief if compared else Measure.cell  # beside the differences there is no room for intervals
        cells += [shown(each, results.estimate(model.key, column.key, each)) for each in further]
        if model is results.quoted or model.key == BASELINE:
            cells = [replace(cell, tone="muted" if model.key == BASELINE else "strong") for cell in cells]
        others = (_brief(lead, results.estimate(model.key, each.key, lead)) for each in elsewhere)
        return *cells, *(replace(cell, tone="muted") for cell in others)

    header: list[str | Cell] = ["Model", heading(lead, column)]
    if compared:
        header += [Cell("Difference", hint=f"In {lead.label}: each model minus {first.label}."), ""]
    header += [*map(measure_cell, further), *(heading(lead, each) for each in elsewhere)]
    if not compared:  # a model alone has the baseline to be read against
        models += [model for model in results.plan.models if model.key == BASELINE and model is not first]
    notes = (INTERVALS, TOO_OPTIMISTIC) if APPARENT.key in results.columns else (INTERVALS,)
    return Tabulation("summary", "Performance", tuple(header), tuple(map(line, models)), notes)


def _markers_only(results: Results) -> bool:
    return all(model.is_marker for model in results.plan.models)


def _brief(measure: Measure, found: Estimate) -> Cell:
    """With its interval only in the hint."""
    cell = measure.cell(replace(found, lower=None, upper=None))
    return cell if found.value is None else replace(cell, hint=measure.text(found))


def _live(picture: Picture, results: Results, column: str) -> Figure:
    try:
        panel = draw(picture, results, {"column": column})
    except Undefined:
        panel = picture.draw([], {})
    return next(exhibit for exhibit in panel.exhibits if isinstance(exhibit, Figure))

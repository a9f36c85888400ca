"""What a marker adds: the test, its ratio, the validated gains and who is reclassified."""

from dataclasses import dataclass, replace

import numpy as np

from foldwise.exhibits import Cell, Control, Figure, Panel, Passage, Section, Settings, Tabulation, Topic
from foldwise.measures.measure import Measure, count_cell, number, p_cell, p_phrase
from foldwise.models.links import LINKS
from foldwise.prose import Cited, joined
from foldwise.validation.added_value import added_value
from foldwise.validation.entries import WITH_MARKER, WITHOUT_MARKER
from foldwise.validation.estimators import APPARENT
from foldwise.validation.record import MarkerTest
from foldwise.validation.results import Results
from foldwise.views.choosing import WHOSE, chosen_column, column_picker, measure_cell, series_of
from foldwise.views.final.ratios import Effect, effects, interval_cell
from foldwise.views.performance import INTERVALS
from foldwise.views.threshold import threshold_slider
from foldwise.views.view import Place, View, at_once
from foldwise.views.voice import setting_of
from foldwise.wording import counted, listed

AT_THRESHOLD = ("net_benefit", "sensitivity", "specificity")
WITH_GAPS = "Ratios are pooled over imputations of the missing values; the test takes gaps as filled once."
MOVES = ("Moved up", "Moved down", "Stayed at or above", "Stayed below")


def gain_measures(results: Results, threshold: float | None) -> list[Measure]:
    """The leading measure, the first error and, at a threshold, what deciding by the model comes to."""
    outcome = results.plan.outcome
    measures = [outcome.lead, next(each for each in outcome.main if each.better == "lower")]
    measures += [each for each in outcome.measures if each.key == "auc" and each is not outcome.lead]
    if outcome.decisions and threshold is not None:
        deciding = {each.key: each for each in outcome.decisions.measures(threshold, 1)}
        measures += [deciding[key] for key in AT_THRESHOLD]
    return measures


@dataclass(frozen=True)
class Reclassified:
    """Whole patients, in the order of MOVES."""

    events: tuple[int, ...]
    non_events: tuple[int, ...]


def reclassified(results: Results, column: str, threshold: float) -> Reclassified:
    decisions = results.plan.outcome.decisions
    assert decisions is not None
    new, old = (results.sample(key, results.pictured(column)) for key in (WITH_MARKER, WITHOUT_MARKER))
    # Each array holds the shares that are above the threshold with the event, and without it.
    (above_new, _), (above_old, _), (above_both, below_either) = (
        np.reshape(decisions.confusion(replace(new, p=risks), threshold), (2, 2)).T
        for risks in (new.p, old.p, np.minimum(new.p, old.p))
    )
    up, down = above_new - above_both, above_old - above_both
    shares = np.array([up, down, above_both, below_either - up - down]).T.ravel()
    counts = np.diff(np.round(np.cumsum(shares) * new.share.sum()), prepend=0).astype(int).tolist()
    return Reclassified(tuple(counts[: len(MOVES)]), tuple(counts[len(MOVES) :]))


def marker_effects(results: Results) -> list[Effect]:
    names, equation = (
        {each.name for each in results.plan.markers},
        results.final(WITH_MARKER).fitted.inference,
    )
    return [each for each in effects(equation, results.plan.cohort) if names & set(each.term.predictors)]


def _ratios(results: Results) -> tuple[str, dict[str, Cell]]:
    """What they are called, and each with the change that it is for."""
    ratio = LINKS[results.final(WITH_MARKER).fitted.link].ratio
    cells = {each.label: interval_cell(each.per_step, bool(ratio)) for each in marker_effects(results)}
    return ratio or "Coefficient", cells


def _test_table(results: Results, test: MarkerTest) -> Tabulation:
    ratio, cells = _ratios(results)
    rows = [(f"{ratio}: {label}", cell) for label, cell in cells.items()]
    rows.append((f"P, {test.name}", p_cell(test.p)))
    note = f"χ² = {number(test.statistic, 1)} on {counted(test.df, 'degree')} of freedom."
    if results.final(WITH_MARKER).fitted.pooled:
        note += f" {WITH_GAPS}"
    whose = "all" if results.plan.external is None else "the development"
    header = (f"In {whose} patients", "Estimate (95% CI)")
    return Tabulation("added-value-test", "Given the other predictors", header, tuple(rows), (note,))


def _gains_table(results: Results, column: str, measures: list[Measure], at: str) -> Tabulation:
    def value(model: str, measure: Measure) -> Cell:
        return measure.cell(replace(results.estimate(model, column, measure), lower=None, upper=None))

    rows = tuple(
        (
            measure_cell(measure),
            value(WITHOUT_MARKER, measure),
            value(WITH_MARKER, measure),
            measure.cell(results.difference(WITH_MARKER, WITHOUT_MARKER, column, measure), "strong"),
        )
        for measure in measures
    )
    notes = (INTERVALS, f"Net benefit, sensitivity and specificity are at {at}.") if at else (INTERVALS,)
    title = f"What it changes ({results.columns[column].label.lower()})"
    return Tabulation("added-value", title, ("Measure", "Without", "With", "Change"), rows, notes)


def _reclassification_table(moves: Reclassified, at: str) -> Tabulation:
    rows = tuple(
        (move, count_cell(events), count_cell(others))
        for move, events, others in zip(MOVES, moves.events, moves.non_events)
    )
    note = "Up is right for patients with the event, and down for those without. Counts are rounded averages."
    header = ("With the marker", "Event", "No event")
    return Tabulation("reclassification", f"Who crosses {at}", header, rows, (note,))


def _figure(results: Results, column: str, name: str) -> Figure:
    """The decision curve, where the outcome has one."""
    plan, column = results.plan, results.pictured(column)
    curves = [each for each in plan.outcome.pictures if not each.single]
    picture = next((each for each in curves if each.topic is Topic.DECISIONS), curves[0])
    pair = [plan.model(WITH_MARKER), plan.model(WITHOUT_MARKER)]
    drawn = picture.draw(series_of(results, pair, column), {}).exhibits
    figure = next(each for each in drawn if isinstance(each, Figure))
    return replace(
        figure,
        key="added-value-curve",
        title=f"{figure.title}, with and without {name}",
        caption=f"{figure.caption} {WHOSE[column]}",
    )


def _passage(results: Results, column: str, test: MarkerTest, measures: list[Measure], at: str) -> Passage:
    name, model = listed(marker.title for marker in results.plan.markers), results.final(WITH_MARKER).learner
    methods = Cited(
        f"The added value of {name} was assessed in one planned comparison of {model.name} with and without "
        f"it, on the same patients and splits: by a {test.name}, and by the paired "
        "changes in performance."
    )
    ratio, cells = _ratios(results)
    ratios = [f"{cell.text} for {label}" for label, cell in cells.items()]
    finding = f"Adding {name} to the other predictors gave {p_phrase(test.p)} ({test.name})"
    changes = {each: results.difference(WITH_MARKER, WITHOUT_MARKER, column, each) for each in measures}
    each = [f"{m.name} by {m.text(change)}" for m, change in changes.items() if change.value is not None]
    sentences = [
        f"{finding}. The adjusted {ratio.lower()} was {joined(ratios)}." if ratios else f"{finding}."
    ]
    if column != results.headline:  # the external data add only their own changes
        sentences = []
    if each:
        threshold = f", the last three at {at}" if at else ""
        sentences.append(f"{setting_of(results, column)}, it changed {joined(each)}{threshold}.")
    lead = f", and changed {each[0]} on validation" if each and column != APPARENT.key else ""
    abstract = f"{finding}{lead}." if column == results.headline else ""
    return Passage(Section.ADDED_VALUE, (methods,), tuple(sentences), abstract=abstract)


def draw_added_value(results: Results, settings: Settings) -> Panel:
    found, column = added_value(results), chosen_column(results, settings)
    assert found is not None
    if found.test is None:
        return Panel((), found.answer)
    threshold = float(settings["threshold"]) if "threshold" in settings else None
    at = "" if threshold is None else f"a risk of {100 * threshold:g}%"
    measures = gain_measures(results, threshold)
    tables = [_gains_table(results, column, measures, at)]
    if column == results.headline:  # the test is not made again in the external file
        tables.append(_test_table(results, found.test))
    if threshold is not None:
        tables.append(_reclassification_table(reclassified(results, column, threshold), at))
    figure = _figure(results, column, listed(marker.title for marker in results.plan.markers))
    return Panel((*tables, figure), found.answer, passage=_passage(results, column, found.test, measures, at))


def _controls(results: Results) -> tuple[Control, ...]:
    slider = (threshold_slider(results),) if results.plan.outcome.decisions else ()
    return *column_picker(results, apparent=False), *slider


ADDED_VALUE = View(
    key="added-value",
    topic=Topic.MARKER,
    title="With and without it",
    how_to_read="The test says whether the marker adds anything. The validated changes say whether that is "
    "worth having.",
    panels=at_once(draw_added_value),
    controls=_controls,
    offered=lambda results: bool(results.plan.markers),
    place=lambda results: Place.MANUSCRIPT,
)

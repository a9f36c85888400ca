"""What a marker adds: the test, its ratio, the validated gains and who is reclassified."""

import math
from dataclasses import dataclass, replace

import numpy as np

from foldwise.exhibits import Cell, Control, Figure, Ink, Panel, Passage, Section, Settings, Tabulation, Topic
from foldwise.measures.measure import Estimate, Measure, count_cell, number, p_cell, p_phrase
from foldwise.measures.picture import whole_counts
from foldwise.models.equation import Equation
from foldwise.models.links import LINKS
from foldwise.models.logarithms import SKEWED
from foldwise.prose import Cited, joined
from foldwise.validation.added_value import added_value, planned_model, skewed_markers
from foldwise.validation.entries import WITH_LOGARITHM, WITH_MARKER, WITHOUT_MARKER
from foldwise.validation.estimators import APPARENT
from foldwise.validation.record import AddedValue, MarkerTest
from foldwise.validation.results import Results
from foldwise.views.choosing import chosen_column, column_picker, measure_cell, series_of, whose
from foldwise.views.final.ratios import Effect, effects, interval_cell
from foldwise.views.performance import INTERVALS
from foldwise.views.threshold import UNCENSORED, threshold_slider, weighting_note
from foldwise.views.view import Place, View, at_once
from foldwise.views.voice import setting_of
from foldwise.wording import counted, listed

MENG_1992 = (
    "Meng XL, Rubin DB. Performing likelihood ratio tests with multiply-imputed data sets. Biometrika "
    "1992;79:103–111."
)
AT_THRESHOLD = ("net_benefit", "sensitivity", "specificity")
MOVES = ("Moved up", "Moved down", "Stayed at or above", "Stayed below")


def _markers(results: Results) -> str:
    return listed(marker.title for marker in results.plan.markers)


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


def reclassified(results: Results, model: str, column: str, threshold: float) -> Reclassified:
    decisions = results.plan.outcome.decisions
    assert decisions is not None
    new, old = (results.sample(key, results.pictured(column)) for key in (model, WITHOUT_MARKER))
    # Each array holds the shares that are above the threshold with the event, and without it.
    (above_new, _), (above_old, _), (above_both, below_either) = (
        np.reshape(decisions.confusion(replace(new, p=risks), threshold), (2, 2)).T
        for risks in (new.p, old.p, np.minimum(new.p, old.p))
    )
    up, down = above_new - above_both, above_old - above_both
    shares = np.array([up, down, above_both, below_either - up - down]).T.ravel()
    counts = whole_counts(shares * new.share.sum()).tolist()
    return Reclassified(tuple(counts[: len(MOVES)]), tuple(counts[len(MOVES) :]))


def marker_effects(results: Results, model: str) -> list[Effect]:
    names, equation = {each.name for each in results.plan.markers}, results.final(model).fitted.inference
    assert equation is not None
    own = (each for each in effects(equation, results.plan.cohort) if names & set(each.term.predictors))
    return [
        _per_doubling(each, equation) if each.term.predictors[0] in equation.curves else each for each in own
    ]


def _per_doubling(effect: Effect, equation: Equation) -> Effect:
    """From that of one unit of the natural logarithm."""
    term, unit, shift = effect.term, effect.per_unit, equation.curves[effect.term.predictors[0]].log_shift
    value, lower, upper = (
        end and (end ** math.log(2) if LINKS[equation.link].ratio else end * math.log(2))
        for end in (unit.value, unit.lower, unit.upper)
    )
    doubled = f"{term.owner} + {shift:g}" if shift else term.owner
    label = effect.label.replace(f"{term.name}, per 1", f"{doubled}, per doubling")
    return replace(effect, label=label, per_step=Estimate(value, lower, upper))


def _ratios(results: Results, model: str) -> tuple[str, dict[str, Cell]]:
    """What they are called, and each with the change that it is for."""
    ratio = LINKS[results.final(model).fitted.link].ratio
    cells = {each.label: interval_cell(each.per_step, bool(ratio)) for each in marker_effects(results, model)}
    return ratio or "Coefficient", cells


def _how_tested(results: Results, test: MarkerTest) -> list[Cited]:
    """What a reader could not guess, for a note and for the Methods."""
    plan, sentences = results.plan, []
    if test.imputations:
        text = (
            f"The test and the ratios were pooled over {test.imputations} imputations of the missing values."
        )
        sentences.append(Cited(text, (MENG_1992,) if test.is_likelihood_ratio else ()))
        if plan.cohort.missing == "median":
            sentences.append(
                Cited("For their predictions, both models filled gaps by regression, not medians.")
            )
    if len(plan.outcome.family.causes(plan.cohort)) > 1:
        sentences.append(
            Cited("The test was of the hazard of the event itself, and not of the competing event.")
        )
    return sentences


def _test_table(results: Results, found: AddedValue, test: MarkerTest) -> Tabulation:
    ratio, cells = _ratios(results, planned_model(results.plan))
    rows = [(f"{ratio}: {label}", cell) for label, cell in cells.items()]
    rows.append((f"P, {test.name}", p_cell(test.p)))
    notes = [f"χ² = {number(test.statistic, 1)} on {counted(test.df, 'degree')} of freedom."]
    equation = results.final(planned_model(results.plan)).fitted.inference
    if equation and equation.standard_errors is None:
        notes.append(f"The {ratio.lower()} and its interval are withheld. {equation.withheld}")
    if found.log_test and found.test:
        straight = _ratios(results, WITH_MARKER)[1].items()
        rows += [(f"As a straight line: {label}", cell) for label, cell in straight if label not in cells]
        rows.append(("As a straight line: P", p_cell(found.test.p)))
    notes += [each.text for each in _how_tested(results, test)]
    whose = "all" if results.plan.external is None else "the development"
    header = (f"In {whose} patients", "Estimate (95% CI)")
    return Tabulation(
        "added-value-test",
        f"Effect of {_markers(results)}, given the other predictors",
        header,
        tuple(rows),
        (" ".join(notes),),
    )


def _gains_table(results: Results, column: str, measures: list[Measure], at: str) -> Tabulation:
    def value(model: str, measure: Measure) -> Cell:
        return measure.cell(replace(results.estimate(model, column, measure), lower=None, upper=None))

    planned = planned_model(results.plan)
    rows = tuple(
        (
            measure_cell(measure),
            value(WITHOUT_MARKER, measure),
            value(planned, measure),
            measure.cell(results.difference(planned, WITHOUT_MARKER, column, measure), "strong"),
        )
        for measure in measures
    )
    notes = [INTERVALS, f"Net benefit, sensitivity and specificity are at {at}."] if at else [INTERVALS]
    if planned == WITH_LOGARITHM:
        lead = results.plan.outcome.lead
        straight = lead.text(results.difference(WITH_MARKER, WITHOUT_MARKER, column, lead))
        notes.append(f"This is with the logarithm. As a straight line, {lead.name} changes by {straight}.")
    title = f"What adding {_markers(results)} changes ({results.columns[column].label.lower()})"
    return Tabulation("added-value", title, ("Measure", "Without", "With", "Change"), rows, tuple(notes))


def _reclassification_table(moves: Reclassified, at: str, weighting: tuple[str, ...]) -> Tabulation:
    rows = tuple(
        (move, count_cell(events), count_cell(others))
        for move, events, others in zip(MOVES, moves.events, moves.non_events)
    )
    note = "Up is right for patients with the event, and down for those without. Counts are rounded averages."
    header = ("With the marker", "Event", "No event")
    return Tabulation("reclassification", f"Who crosses {at}", header, rows, (note, *weighting))


def _figure(results: Results, column: str, name: str) -> Figure:
    """The decision curve, where the outcome has one."""
    plan, column = results.plan, results.pictured(column)
    curves = [each for each in plan.outcome.pictures if not each.single]
    picture = next((each for each in curves if each.topic is Topic.DECISIONS), curves[0])
    pair = [replace(plan.model(planned_model(plan)), ink=Ink(0)), plan.model(WITHOUT_MARKER)]
    drawn = picture.draw(series_of(results, pair, column), {}).exhibits
    figure = next(each for each in drawn if isinstance(each, Figure))
    return replace(
        figure,
        key="added-value-curve",
        title=f"{figure.title}, with and without {name}",
        caption=f"{figure.caption} {whose(results, column)}",
    )


def _methods(results: Results, test: MarkerTest) -> tuple[Cited, ...]:
    plan = results.plan
    name, model = _markers(results), results.final(WITH_MARKER).learner
    sentences = [
        Cited(
            f"The added value of {name} was assessed in one planned comparison of {model.name} with and "
            f"without it, on the same patients and splits: by a {test.name}, and by the paired changes in "
            "performance."
        )
    ]
    if skewed := skewed_markers(plan):
        titles = listed(plan.cohort.titles[each] for each in skewed)
        rule = f"By a rule that did not look at the outcome (a skewness above {SKEWED:g})"
        sentences.append(Cited(f"{rule}, {titles} entered on a logarithmic scale."))
    return *sentences, *_how_tested(results, test)


def _passage(results: Results, column: str, found: AddedValue, measures: list[Measure], at: str) -> Passage:
    name, planned = _markers(results), planned_model(results.plan)
    test = found.log_test or found.test
    assert test and found.test
    ratio, cells = _ratios(results, planned)
    ratios = [f"{cell.text} for {label}" for label, cell in cells.items()]
    straight = f"; as a straight line, {p_phrase(found.test.p)}" if found.log_test else ""
    scale = " on a logarithmic scale" if found.log_test else ""
    finding = f"Adding {name} to the other predictors{scale} gave {p_phrase(test.p)} ({test.name}{straight})"
    changes = {each: results.difference(planned, WITHOUT_MARKER, column, each) for each in measures}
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
    return Passage(Section.ADDED_VALUE, _methods(results, test), tuple(sentences), abstract=abstract)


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
        tables.append(_test_table(results, found, found.log_test or found.test))
    if threshold is not None:
        moves = reclassified(results, planned_model(results.plan), column, threshold)
        weighting = weighting_note(results.sample(WITHOUT_MARKER, column))
        if results.plan.cohort.target.horizon:
            weighting += (UNCENSORED,)
        tables.append(_reclassification_table(moves, at, weighting))
    figure = _figure(results, column, _markers(results))
    return Panel((*tables, figure), found.answer, passage=_passage(results, column, found, measures, at))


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
    needs="Name a marker whose added value is to be found, and compare again.",
    place=lambda results: Place.MANUSCRIPT,
)

"""How a published model does in these patients, as it is and after updating."""

import math
from dataclasses import replace

from foldwise.exhibits import Cell, Control, Figure, Panel, Passage, Section, Settings, Tabulation, Topic
from foldwise.measures.measure import Measure, count_cell
from foldwise.models.links import LINKS
from foldwise.outcomes import validation_size
from foldwise.outcomes.validation_size import WIDTHS
from foldwise.prose import Cited, joined
from foldwise.validation.entries import Entry
from foldwise.validation.estimators import EXTERNAL
from foldwise.validation.results import Results
from foldwise.validation.updates import can_update
from foldwise.views.choosing import chosen_column, column_picker, measure_cell, model_picker, series_of
from foldwise.views.final.equation import exact
from foldwise.views.view import Place, View, at_once
from foldwise.views.voice import name_of, setting_of


def _published(results: Results) -> list[Entry]:
    """Existing scores that predict, or that were updated."""
    updated = {model.spec.score for model in results.plan.candidates if model.spec}
    scores = [
        each for each in results.plan.models if each.score and (each.score in updated or not each.is_marker)
    ]
    return sorted(scores, key=lambda model: model.score not in updated)


def _updates(results: Results, published: Entry) -> list[Entry]:
    return [model for model in results.plan.candidates if model.spec and model.spec.score == published.score]


def _measures(results: Results) -> dict[str, Measure]:
    outcome = results.plan.outcome
    level = next(
        (each for each in outcome.measures if each.better == "ideal" and each.scale == "log"), outcome.level
    )
    found = {"lead": outcome.lead, "level": level, "slope": outcome.measure("calibration_slope")}
    found["loss"] = next(each for each in outcome.main if each.better == "lower")
    return {role: measure for role, measure in found.items() if measure}


def _before_and_after(results: Results, models: list[Entry], column: str) -> Tabulation:
    measures = _measures(results).values()
    rows = tuple(
        (
            Cell("As published" if model.score else model.label, ink=model.ink),
            *(measure.cell(results.estimate(model.key, column, measure)) for measure in measures),
        )
        for model in models
    )
    notes = ["In brackets are 95% confidence intervals."]
    if len(models) > 1 and column != EXTERNAL.key:
        notes.append(
            "Each update was learnt inside the training sets. It gets the average about right by design, "
            "which only other patients can test."
        )
    title = f"{models[0].label}, before and after updating" if len(models) > 1 else models[0].label
    return Tabulation("published", title, ("Model", *map(measure_cell, measures)), rows, tuple(notes))


def _equations(results: Results, updates: list[Entry]) -> Tabulation | None:
    rows, notes = [], []
    for model in updates:
        equation = results.finals[model.key].fitted.equation if model.key in results.finals else None
        if equation is None or equation.coefficients.shape != (1, 2):
            continue  # cause-specific models have a page of their own
        intercept, slope = equation.coefficients[0].tolist()
        rows.append((model.label, Cell(exact(intercept), intercept), Cell(exact(slope), slope)))
        (derivation,) = (
            each
            for each in results.data.formulas.derivations
            if each.column.name == equation.terms[0].predictors[0]
        )
        notes = [
            f"Score = intercept + slope × [{equation.terms[0].name}].",
            LINKS[equation.link].formula.format(label=results.plan.cohort.target.label),
            f"[{equation.terms[0].name}] = {derivation.formula}.",
            "That is, multiply the published score by the slope, and add this intercept.",
        ]
    header = ("Update", "Intercept", "Slope")
    return (
        Tabulation("published-equation", "The new equation", header, tuple(rows), tuple(notes))
        if rows
        else None
    )


def _by_riley(results: Results) -> bool:
    plan = results.plan
    return (
        plan.outcome.has_event
        and not plan.outcome.over_time
        and plan.cohort.target.prevalence is None
        and plan.cohort.patients == len(plan.cohort)
    )


def patients_needed(results: Results, model: Entry, column: str) -> dict[Measure, tuple[float, int]]:
    """By measure, the width that is wanted of its interval and the patients that it takes."""
    measures, outcome, needed = _measures(results), results.plan.outcome, {}
    sample = results.sample(model.key, column)
    for role, width in WIDTHS.items():
        if role not in measures or (role == "level" and not outcome.predicts_risk):
            continue
        found = results.estimate(model.key, column, measures[role])
        if found.value is None or found.lower is None or found.upper is None:
            continue
        if not _by_riley(results):  # a width shrinks with the square root of the patients
            relative = (found.upper - found.lower) / (found.value if role == "level" else 1)
            count = math.ceil(sample.patients * (relative / width) ** 2)
        elif role == "lead":
            count = validation_size.for_auc(found.value, float(sample.y.mean()), width)
        elif role == "level":
            count = validation_size.for_observed_to_expected(float(sample.y.mean()), width)
        else:
            count = validation_size.for_slope(LINKS[outcome.family.link].score(sample.p), width)
        needed[measures[role]] = width, count
    return needed


def _size_table(results: Results, needed: dict[Measure, tuple[float, int]], patients: int) -> Tabulation:
    rows = tuple(
        (
            measure_cell(measure),
            Cell(f"{width:g}", width),
            count_cell(count),
            "Yes" if patients >= count else Cell("No", tone="strong"),
        )
        for measure, (width, count) in needed.items()
    )
    note = (
        "By Riley's criteria, from the outcome's frequency, the AUC and the spread of the risks here."
        if _by_riley(results)
        else "Riley's formulas do not cover such data, so the intervals found here were scaled instead."
    )
    header = ("Measure", "Width of its interval", "Patients needed", f"Met by {patients:,}")
    return Tabulation("validation-size", "Is the sample large enough to validate it?", header, rows, (note,))


def _faults(results: Results, model: Entry, column: str) -> list[str]:
    measures, faults = _measures(results), []
    words = {
        "level": ("too high on the whole", "too low on the whole"),
        "slope": ("too extreme", "not spread out enough"),
    }
    for role, (below, above) in words.items():
        if measure := measures.get(role):
            found, ideal = results.estimate(model.key, column, measure), measure.ideal or 0
            if (
                found.lower is not None
                and found.upper is not None
                and not found.lower <= ideal <= found.upper
            ):
                figure = f"{measure.name} {measure.number(found.value or 0)}"
                faults.append(f"{below if found.upper < ideal else above} ({figure})")
    return faults


def _figure(results: Results, models: list[Entry], column: str) -> list[Figure]:
    picture = next(each for each in results.plan.outcome.pictures if each.topic is Topic.CALIBRATION)
    series = series_of(results, [model for model in models if not model.is_marker], results.pictured(column))
    drawn = (
        picture.draw(series, {control.key: control.default for control in picture.controls}).exhibits
        if series
        else ()
    )
    return [replace(each, key="published-calibration") for each in drawn[:1] if isinstance(each, Figure)]


def _figures_of(results: Results, model: Entry, column: str) -> str:
    found = {measure: results.estimate(model.key, column, measure) for measure in _measures(results).values()}
    return joined([f"{each.name} {each.text(own)}" for each, own in found.items() if own.value is not None])


def draw_published(results: Results, settings: Settings) -> Panel:
    published, column = results.plan.model(str(settings["published"])), chosen_column(results, settings)
    updates, lead = _updates(results, published), results.plan.outcome.lead
    others = [model for model in results.plan.candidates if model.spec and model.spec.score is None]
    models = [published, *updates, *(others if updates else ())]
    needed, patients = (
        patients_needed(results, published, column),
        results.sample(published.key, column).patients,
    )
    most, faults = (
        max((count for _, count in needed.values()), default=0),
        _faults(results, published, column),
    )
    finding = [f"As published: {lead.name} {lead.text(results.estimate(published.key, column, lead))}."]
    if published.is_marker:
        finding.append("It gives no risks, so only its ranking is judged.")
    elif faults:
        finding.append(f"Its predictions are {joined(faults)}, so it needs updating here.")
    else:
        finding.append("Its calibration shows no clear fault.")
    methods = [Cited(f"The published model, {published.label}, was first applied without any change.")]
    opening = "As published and in the external data" if column == EXTERNAL.key else "As published"
    sentences = [f"{opening}, {name_of(results, published)} gave: {_figures_of(results, published, column)}."]
    sentences += [
        f"{setting_of(results, column)}, {name_of(results, model)} gave: "
        f"{_figures_of(results, model, column)}."
        for model in updates
    ]
    limitations: tuple[str, ...] = ()
    if needed:
        widths = joined([f"{width:g} for the {measure.name}" for measure, (width, _) in needed.items()])
        cited = (validation_size.RILEY_2021,) if _by_riley(results) else ()
        methods.append(
            Cited(f"The sample size was judged against 95% intervals with widths of {widths}.", cited)
        )
        verdict = "enough" if patients >= most else "too few"
        finding.append(f"{patients:,} patients are {verdict} to judge it precisely, which takes {most:,}.")
        validation = "external validation" if column == EXTERNAL.key else "validation"
        sentences.append(f"A precise {validation} needed {most:,} patients, and there were {patients:,}.")
        limitations = () if patients >= most else (sentences[-1],)
    tables = [
        _before_and_after(results, models, column),
        _equations(results, updates) if column == results.headline else None,
        _size_table(results, needed, patients) if needed else None,
    ]
    passage = Passage(
        Section.PERFORMANCE,
        tuple(methods),
        tuple(sentences),
        limitations,
        abstract=sentences[0] if updates else "",
    )
    return Panel(
        (*filter(None, tables), *_figure(results, models, column)), " ".join(finding), passage=passage
    )


def _controls(results: Results) -> tuple[Control, ...]:
    return model_picker(_published(results), "published", "Published model"), *column_picker(
        results, apparent=False
    )


def _place(results: Results) -> Place:
    return Place.MANUSCRIPT if _updates(results, _published(results)[0]) else Place.SUPPLEMENT


PUBLISHED_MODEL = View(
    key="published-model",
    topic=Topic.PUBLISHED,
    title="Before and after updating",
    how_to_read="Prefer the smallest change that mends the model. A new intercept mends risks that are too "
    "high or too low, and a new slope those that are too extreme. Only a refit can change the ranking.",
    panels=at_once(draw_published),
    controls=_controls,
    offered=lambda results: can_update(results.plan.outcome) and bool(_published(results)),
    place=_place,
)

"""Performance by any column."""

from collections.abc import Sequence

import numpy as np

from foldwise.arrays import Ints
from foldwise.data.guessing import MAX_LEVELS, guess
from foldwise.data.target import event_label
from foldwise.errors import InputError
from foldwise.exhibits import (
    Axis,
    Cell,
    Control,
    Ink,
    Panel,
    Passage,
    Picker,
    Section,
    Settings,
    Tabulation,
    Topic,
)
from foldwise.intake import grouping
from foldwise.intake.roles import ColumnRole
from foldwise.measures.measure import Estimate, Measure, count_cell
from foldwise.measures.score import Undefined
from foldwise.names import tokens
from foldwise.prose import Cited, joined
from foldwise.validation.entries import Entry
from foldwise.validation.estimators import EXTERNAL
from foldwise.validation.results import Results
from foldwise.views.choosing import (
    chosen_column,
    chosen_model,
    column_picker,
    measure_cell,
    measure_picker,
    validated_picker,
    whose,
)
from foldwise.views.forest import forest_plot
from foldwise.views.view import View, at_once
from foldwise.views.voice import name_of, setting_of

NOT_FOR_GROUPING = ("outcome", "time", "patient", "fold")
FEWEST = 5  # patients with each outcome; below this an interval cannot be trusted
TOO_SMALL = Estimate(
    None, note=f"This group is too small: it needs at least {FEWEST} patients with each outcome."
)


def _columns(results: Results) -> list[ColumnRole]:
    """Those that the models do not use are included: fairness is often about just these."""
    prepared = results.plan.prepared
    return [
        each
        for each in (prepared.columns if prepared else ())
        if each.role not in NOT_FOR_GROUPING
        and each.column.distinct > 1
        and len(each.column.levels) <= MAX_LEVELS
        and not (each.role == "unused" and each.type != "date" and guess(each.column).identifier)
    ]


def _likely(each: ColumnRole) -> tuple[bool, ...]:
    is_sex = tokens(each.name) in ("sex", "gender", "male", "female")
    return is_sex, each.role == "centre", each.role == "predictor", each.column.storage == "category"


def _controls(results: Results) -> tuple[Control, ...]:
    columns = _columns(results)
    return (
        Picker(
            "by",
            "Group by",
            {each.name: each.column.title for each in columns},
            max(columns, key=_likely).name,
        ),
        validated_picker(results),
        measure_picker(results.plan.outcome.measures),
        *column_picker(results),
    )


def _by_group(
    results: Results,
    model: Entry,
    column: str,
    measure: Measure,
    name: str,
    group: Ints,
    labels: Sequence[str],
) -> Panel:
    """`group` indexes `labels` for each row of the cohort that `column` is about."""
    plan, column = results.plan, results.pictured(column)
    cohort = plan.external if column == EXTERNAL.key and plan.external is not None else plan.cohort
    tested = np.zeros(len(cohort), dtype=bool)
    tested[results.sample(model.key, column).rows] = True
    measures = list(dict.fromkeys([*plan.outcome.main, measure]))
    rows: list[tuple[str | Cell, ...]] = []
    lines = []
    for index, label in enumerate(labels):
        members = (group == index) & tested
        if not members.any():
            continue
        part = cohort.take(np.flatnonzero(members))
        small = plan.outcome.scarcest(part) < FEWEST
        found = {m: TOO_SMALL if small else results.estimate(model.key, column, m, members) for m in measures}
        rows.append((label, count_cell(part.patients), *(m.cell(found[m]) for m in measures)))
        lines.append((label, found[measure], model.ink))
    overall = {m: results.estimate(model.key, column, m) for m in measures}
    everyone = len(np.unique(cohort.patient[tested]))
    rows.append(("All", count_cell(everyone), *(m.cell(overall[m], "strong") for m in measures)))
    figure = forest_plot(
        "groups",
        f"{measure.label} by {name}: {model.label}",
        Axis(measure.label),
        [*lines, ("All", overall[measure], Ink())],
        measure.ideal if measure.better == "ideal" else overall[measure].value,
        f"{measure.label} within each group, with 95% confidence intervals. {whose(results, column)}",
    )
    table = Tabulation(
        "groups-table",
        f"Performance by {name}: {model.label}",
        (name, "Patients", *map(measure_cell, measures)),
        tuple(rows),
    )
    each = [f"{measure.text(found)} for {label}" for label, found, _ in lines if found.value is not None]
    sentence = (
        f"{setting_of(results, column)}, by {name}, {measure.the_name} of {name_of(results, model)} was "
        f"{joined(each)}."
    )
    methods = Cited(f"Performance was also estimated within groups of patients by {name}.")
    passage = Passage(Section.GROUPS, (methods,), (sentence,) if each else ())
    named = [(event_label(name, label), found, ink) for label, found, ink in lines]
    return Panel((figure, table), range_finding(measure, named), passage=passage)


def range_finding(measure: Measure, lines: Sequence[tuple[str, Estimate, Ink]]) -> str:
    known = sorted(
        (found.value, found.lower, found.upper, label)
        for label, found, _ in lines
        if found.value is not None and found.lower is not None and found.upper is not None
    )
    if len(known) < 2:
        return "Fewer than two groups are large enough to compare."
    (low, _, low_reach, lowest), (high, high_reach, _, highest) = known[0], known[-1]
    overlap = "Their intervals overlap." if low_reach >= high_reach else "Their intervals do not overlap."
    span = f"{measure.number(low)} ({lowest}) to {measure.number(high)} ({highest})"
    return f"{measure.label} runs from {span}. {overlap}"


def _draw(results: Results, settings: Settings) -> Panel:
    plan, column, name = results.plan, chosen_column(results, settings), str(settings["by"])
    assert plan.prepared is not None
    try:
        group, labels = grouping(plan.prepared, name, external=column == EXTERNAL.key)
    except InputError as reason:
        raise Undefined(str(reason)) from None
    model, measure = chosen_model(results, settings), plan.outcome.measure(str(settings["measure"]))
    title = next(each.column.title for each in results.data.columns if each.name == name)
    return _by_group(results, model, column, measure, title, group, labels)


SUBGROUPS = View(
    key="subgroups",
    topic=Topic.FAIRNESS,
    title="Subgroups",
    how_to_read="Look for a group whose interval lies apart from the others. Among many groups, one will "
    "stand out by chance.",
    panels=at_once(_draw),
    controls=_controls,
    offered=lambda results: bool(_columns(results)),
)

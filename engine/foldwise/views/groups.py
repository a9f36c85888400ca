"""Performance within groups of patients: the centres that were left out, or any subgroups."""

from collections.abc import Sequence

import numpy as np

from foldwise.arrays import Ints
from foldwise.exhibits import Axis, Cell, Ink, Panel, Settings, Tabulation, Topic
from foldwise.measures.measure import Estimate, Measure, count_cell
from foldwise.validation.entries import Entry
from foldwise.validation.estimators import ACROSS_CENTRES, EXTERNAL, VALIDATED
from foldwise.validation.results import Results
from foldwise.views.choosing import (
    WHOSE,
    chosen_model,
    measure_cell,
    measure_picker,
    validated_picker,
)
from foldwise.views.forest import forest_plot
from foldwise.views.view import View, at_once

FEWEST = 5  # patients with each outcome; below this an interval cannot be trusted
TOO_SMALL = Estimate(
    None, note=f"This group is too small: it needs at least {FEWEST} patients with each outcome."
)


def by_group(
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
        f"{measure.label} within each group, with 95% confidence intervals. {WHOSE[column]}",
    )
    table = Tabulation(
        "groups-table",
        f"Performance by {name}: {model.label}",
        (name, "Patients", *map(measure_cell, measures)),
        tuple(rows),
    )
    return Panel((figure, table), _finding(measure, lines))


def _finding(measure: Measure, lines: Sequence[tuple[str, Estimate, Ink]]) -> str:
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


def by_centre(results: Results, settings: Settings) -> Panel:
    plan = results.plan
    assert plan.cohort.centre is not None
    model, measure = chosen_model(results, settings), plan.outcome.measure(str(settings["measure"]))
    return by_group(
        results, model, VALIDATED, measure, "centre", plan.cohort.centre, plan.cohort.centre_names
    )


CENTRES = View(
    "centres",
    Topic.FAIRNESS,
    "Centre by centre",
    "Each centre was predicted by a model fitted to the others. The more they differ, the less a new "
    "centre can assume.",
    at_once(by_centre),
    lambda results: (validated_picker(results), measure_picker(results.plan.outcome.measures)),
    lambda results: results.columns.get(VALIDATED) is ACROSS_CENTRES,
)

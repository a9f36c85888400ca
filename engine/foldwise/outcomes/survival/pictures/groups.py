"""Predicted beside observed risk, in groups of patients."""

from collections.abc import Sequence

import numpy as np

from foldwise.cohort import Target
from foldwise.exhibits import Cell, Tabulation
from foldwise.measures.intervals import measured
from foldwise.measures.measure import count_cell
from foldwise.measures.picture import whole_counts
from foldwise.measures.sample import Sample
from foldwise.measures.score import mean
from foldwise.outcomes.binary.pictures.calibration import AVERAGED
from foldwise.outcomes.survival.calibration import risk_group
from foldwise.outcomes.survival.censoring import by_horizon, competes
from foldwise.outcomes.survival.measures import OBSERVED
from foldwise.outcomes.survival.methods import phrase


def split_by_risk(sample: Sample, groups: int) -> list[Sample]:
    group = risk_group(sample, groups)
    return [sample.take(group == member) for member in range(group.max() + 1)]


def estimator_name(target: Target) -> str:
    return "Aalen-Johansen" if competes(target) else "Kaplan-Meier"


def mean_prediction(group: Sample) -> float:
    return mean(group.p, group.weight).value


def group_table(
    key: str, title: str, header: tuple[str, str], names: Sequence[str], groups: Sequence[Sample]
) -> Tabulation:
    """`header` names the groups and their mean prediction."""
    target = groups[0].target
    notes = [
        f"Events and risks are for {phrase(target)}. Observed risks are {estimator_name(target)} estimates, "
        "with 95% confidence intervals."
    ]
    if min(group.share.min() for group in groups) < 1:
        notes.append(AVERAGED)
    events = np.array([group.weight @ by_horizon(target, group.y) for group in groups])
    others = np.array([group.weight.sum() for group in groups]) - events
    rows = tuple(
        (
            name,
            count_cell(int(had + had_not)),
            count_cell(int(had)),
            Cell(f"{mean_prediction(group):,.3f}", mean_prediction(group)),
            OBSERVED.cell(measured(OBSERVED, group)),
        )
        for name, group, had, had_not in zip(names, groups, whole_counts(events), whole_counts(others))
    )
    columns = (header[0], "Patients", "Events", header[1], Cell(OBSERVED.label, hint=OBSERVED.meaning))
    return Tabulation(key, title, columns, rows, tuple(notes))

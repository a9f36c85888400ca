"""What became of the patients over time, by group of predicted risk."""

import math
from collections.abc import Sequence

import numpy as np

from foldwise.arrays import Floats
from foldwise.exhibits import Axis, Figure, Ink, Line, Mark, Panel, Picker, Rule, Settings, Text, Topic
from foldwise.measures.intervals import measured
from foldwise.measures.picture import Picture, Series
from foldwise.measures.sample import Sample
from foldwise.outcomes.outcome import holds_risks
from foldwise.outcomes.survival.censoring import competes, horizon_of
from foldwise.outcomes.survival.measures import OBSERVED
from foldwise.outcomes.survival.pictures.groups import estimator_name, group_table, split_by_risk
from foldwise.wording import number_text

NAMES = {
    1: ("Everyone",),
    2: ("Lower risk", "Higher risk"),
    3: ("Low risk", "Middle risk", "High risk"),
    4: ("Lowest risk", "Low risk", "High risk", "Highest risk"),
    5: ("Lowest risk", "Low risk", "Middle risk", "High risk", "Highest risk"),
}
MOST_STEPS = 400
STILL_FOLLOWED = 0.02  # the axis ends where only this share of the patients is left
ROW_HEIGHT = 0.085  # of the axis, for a line of numbers at risk


def incidence_curve(group: Sample) -> tuple[Floats, Floats]:
    """Aalen-Johansen from time 0, for rows that may each be only a share of a patient."""
    time, status = group.y.T
    times, place = np.unique(time, return_inverse=True)
    leaving, failing, events = (
        np.bincount(place, group.weight * rows) for rows in (1, status > 0, status == 1)
    )
    at_risk = leaving[::-1].cumsum()[::-1]
    free = np.append(1.0, np.cumprod(1 - failing / at_risk)[:-1])
    return np.append(0.0, times), np.append(0.0, np.cumsum(free * events / at_risk))


def _round_times(end: float) -> Floats:
    """Three to six, from 0."""
    unit = 10 ** math.floor(math.log10(end / 5))
    step = next(unit * multiple for multiple in (1, 2, 5, 10) if end / (unit * multiple) < 6)
    return np.asarray(step * np.arange(end // step + 1))


def _steps(group: Sample, end: float) -> tuple[Floats, Floats]:
    times, risk = incidence_curve(group)
    within = int(times.searchsorted(end, side="right"))
    shown = np.unique(np.linspace(0, within - 1, MOST_STEPS).round().astype(int))
    return np.append(np.repeat(times[shown], 2)[1:], min(end, times[-1])), np.repeat(risk[shown], 2)


def draw_risk_groups(models: Sequence[Series], settings: Settings) -> Panel:
    (model,) = models
    sample, target = model.sample, model.sample.target
    groups = split_by_risk(sample, int(settings["groups"]))
    names, rising = NAMES[len(groups)], competes(target)
    end = max(float(np.quantile(sample.y[:, 0], 1 - STILL_FOLLOWED)), horizon_of(target))
    curves, times = [_steps(group, end) for group in groups], _round_times(end)
    top = min(1, math.ceil(max(risk[-1] for _, risk in curves) * 5 + 0.1) / 5) if rising else 1
    row = ROW_HEIGHT * top
    marks: list[Mark] = [
        Line(np.full(2, horizon_of(target)), np.array([0.0, top]), Ink(line="dashed"), "Horizon"),
        Rule(y=0, ink=Ink(faint=True, line="solid")),
        Text(-0.02 * end, -0.8 * row, "Number at risk", anchor=(0, 0.5)),
    ]
    for place, (name, group, (x, risk)) in enumerate(zip(names, groups, curves)):
        marks.append(Line(x, risk if rising else 1 - risk, Ink(place), name))
        for time in times:
            at_risk = float(group.weight @ (group.y[:, 0] >= time))
            marks.append(Text(time, -(place + 1.8) * row, f"{at_risk:,.0f}", Ink(place)))
    figure = Figure(
        "risk-groups",
        f"{'Cumulative incidence' if rising else 'Kaplan-Meier curves'} by risk group: {model.label}",
        Axis(str(target.time_column), (-0.07 * end, 1.05 * end), tuple((t, number_text(t)) for t in times)),
        Axis(
            "Risk of the event" if rising else "Share free of the event",
            (-(len(groups) + 1.5) * row, 1.02 * top),
            tuple((tick, f"{tick:.2g}") for tick in np.linspace(0, top, 6 if top == 1 else 5)),
        ),
        tuple(marks),
        f"{estimator_name(target)} estimates in groups of about equal size, from the lowest predictions to "
        "the highest. The numbers at risk are in the same order.",
        lines=(len(groups) + 1.5 + 1 / ROW_HEIGHT) * 1.2,
    )
    prediction = "Predicted risk" if holds_risks(sample.p) else "Mean score"
    table = group_table("risk-groups-table", "At the horizon", ("Group", prediction), names, groups)
    return Panel((figure, table), _finding(groups))


def _finding(groups: Sequence[Sample]) -> str:
    if len(groups) == 1:
        return "Everyone is given the same risk."
    low, high = (measured(OBSERVED, group).value for group in (groups[0], groups[-1]))
    if low is None or high is None:
        return ""
    return f"By the horizon, {low:.0%} of the lowest group have the event, and {high:.0%} of the highest."


RISK_GROUPS = Picture(
    "risk-groups",
    Topic.SEPARATION,
    "Risk groups over time",
    "Patients are grouped by their predicted risk. The further apart the curves, the better it separates.",
    draw_risk_groups,
    (Picker("groups", "Groups", {str(count): str(count) for count in range(2, 6)}, "3"),),
    single=True,
    ranks_only=True,
)

"""The diagram of how many rows were read, left out and analysed. Heights are in lines of text."""

import textwrap
from collections.abc import Sequence

import numpy as np

from foldwise.cohort import Cohort
from foldwise.exhibits import Axis, Figure, Ink, Line, Mark, Text
from foldwise.intake import Prepared, Step
from foldwise.outcomes import OUTCOMES
from foldwise.wording import counted

WIDTH = 112  # letters
GAP = 1.4
PEN = Ink(line="solid")


def _line(x: Sequence[float], y: Sequence[float]) -> Line:
    return Line(np.array(x, dtype=float), np.array(y, dtype=float), PEN)


def _box(marks: list[Mark], left: float, right: float, top: float, *texts: str) -> float:
    """Returns where it ends."""
    lines = [line for text in texts for line in textwrap.wrap(text, int(0.88 * (right - left)) - 2)]
    bottom = top + 1.15 * len(lines) + 1
    marks.append(_line([left, right, right, left, left], [top, top, bottom, bottom, top]))
    marks += [Text((left + right) / 2, top + 1.08 + 1.15 * at, line) for at, line in enumerate(lines)]
    return bottom


def _strand(marks: list[Mark], left: float, name: str, steps: tuple[Step, ...], cohort: Cohort) -> float:
    right, stem = left + 0.47 * WIDTH, left + 0.1 * WIDTH
    start = y = _box(marks, left, right, 0, name, f"{counted(steps[0].rows, 'row')} read")
    for step in steps[1:-1]:
        top, y = (
            y + GAP,
            _box(marks, stem + 4, right, y + GAP, f"{step.label} (n = {step.removed:,})"),
        )
        marks.append(_line([stem, stem + 4], [(top + y) / 2] * 2))
    stem, y = stem if len(steps) > 2 else (left + right) / 2, y + 1.6 * GAP
    marks += [_line([stem, stem], [start, y]), _line([stem - 0.7, stem, stem + 0.7], [y - 0.5, y, y - 0.5])]
    size = counted(cohort.patients, "patient")
    if len(cohort) > cohort.patients:
        size += f" in {len(cohort):,} rows"
    events = OUTCOMES[cohort.target.kind].reader.events(cohort.y)
    outcome = [] if events is None else [counted(events, "event")]
    return _box(marks, left, right, y, f"{size} analysed", *outcome)


def flow_diagram(data: Prepared) -> Figure:
    marks: list[Mark] = []
    if data.external is None:
        height = _strand(marks, 0.265 * WIDTH, "Study data", data.flow, data.cohort)
    else:
        height = max(
            _strand(marks, 0, "Development data", data.flow, data.cohort),
            _strand(marks, 0.53 * WIDTH, "External data", data.external_flow, data.external),
        )
    return Figure(
        key="patient-flow",
        title="Flow of patients",
        x=Axis(limits=(0, WIDTH), hidden=True),
        y=Axis(limits=(0, height), reverse=True, hidden=True),
        marks=tuple(marks),
        caption="Rows read, rows left out with the reason, and patients analysed.",
        lines=height,
    )

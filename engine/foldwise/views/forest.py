"""The forest plot: one estimate with its interval a line."""

from collections.abc import Sequence

import numpy as np

from foldwise.exhibits import Axis, Figure, Ink, Mark, Points, Rule
from foldwise.measures.measure import Estimate


def forest_plot(
    key: str,
    title: str,
    axis: Axis,
    lines: Sequence[tuple[str, Estimate, Ink]],
    reference: float | None,
    caption: str,
) -> Figure:
    """A line with no value keeps its label and stays empty."""
    marks: list[Mark] = [] if reference is None else [Rule(x=reference)]
    for ink in dict.fromkeys(ink for _, _, ink in lines):
        known = [
            (position, found.value, found.lower, found.upper)
            for position, (_, found, own) in enumerate(lines)
            if own == ink and found.value is not None
        ]
        y, value, lower, upper = np.array(known, dtype=float).reshape(-1, 4).T
        marks.append(Points(value, y, ink, x_interval=(np.fmin(lower, value), np.fmax(upper, value))))
    ticks = tuple((float(position), label) for position, (label, _, _) in enumerate(lines))
    return Figure(
        key=key,
        title=title,
        x=axis,
        y=Axis("", (-0.7, len(lines) - 0.3), ticks, reverse=True),
        marks=tuple(marks),
        caption=caption,
    )

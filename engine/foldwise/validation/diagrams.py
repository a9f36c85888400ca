"""A small picture of each scheme: one bar of patients for each fit."""

import numpy as np

from foldwise.exhibits import Axis, Bars, Figure, Ink

PARTS = {
    "f": ("Fit", Ink(faint=True)),
    "2": ("Fit, drawn twice", Ink()),
    "v": ("Choose", Ink(1)),
    "t": ("Test", Ink(0)),
    "b": ("Fit and test", Ink(3)),
}
GAP = 0.07


def diagram(*fits: str) -> Figure:
    """Each string is one fit: a letter of PARTS for each block of patients, a space between groups."""
    marks = []
    for letter, (label, ink) in PARTS.items():
        cells = [(x, -y) for y, fit in enumerate(fits) for x, part in enumerate(fit) if part == letter]
        if cells:
            x, y = np.array(cells, dtype=float).T
            marks.append(Bars(x + GAP, x + 1 - GAP, y + 2 * GAP, y + 1 - 2 * GAP, ink=ink, label=label))
    middle = 1 - len(fits) / 2
    x_axis, y_axis = (
        Axis(limits=(0, len(fits[0])), hidden=True),
        Axis(limits=(middle - 2.5, middle + 2.5), hidden=True),
    )
    return Figure("scheme", "", x_axis, y_axis, tuple(marks))

"""Finds the columns from which a measured outcome is worked out, as a total is from its items."""

from collections.abc import Sequence

import numpy as np

from foldwise.arrays import Floats, Ints
from foldwise.data.column import Column
from foldwise.intake.follow_up import MOST_COLUMNS, Findings
from foldwise.wording import listed

UNEXPLAINED = 0.001  # share of the outcome's variance, which leaves room for rounding
MISTYPED = 0.02  # share of totals that may have been added up wrongly
GAPPY = 0.3  # share of missing values, from which a column would cost too many rows
SPARE_ROWS = 20  # beyond one for each column, so that no fit is exact by chance
PART_T = 10  # of a part's coefficient; the other columns only fit the rounding


def parts_of_total(columns: Sequence[Column], rows: Ints, total: Floats, title: str) -> Findings:
    """Empty unless a weighted sum of the columns all but equals the total."""
    numbers = [c for c in columns if c.storage == "number" and c.missing <= GAPPY * len(c)]
    if not 2 <= len(numbers) <= MOST_COLUMNS:
        return {}
    cells = np.array([total, *(column.values[rows] for column in numbers)]).T
    cells = cells[~np.isnan(cells).any(axis=1)]
    if len(cells) < len(numbers) + SPARE_ROWS or not np.ptp(cells[:, 0]):
        return {}
    cells = (cells - cells.mean(axis=0)) / np.where(np.ptp(cells, axis=0), cells.std(axis=0), 1)
    y, x = cells[:, 0], np.column_stack([cells[:, 1:], np.ones(len(cells))])
    _, _, residuals = _least_squares(x, y)
    right = np.argsort(np.abs(residuals))[: len(y) - int(MISTYPED * len(y))]
    inverse, weights, residuals = _least_squares(x[right], y[right])
    variance = residuals @ residuals / (len(right) - len(numbers))
    if variance > UNEXPLAINED:
        return {}
    errors = np.sqrt(np.abs(np.diag(inverse)) * max(variance, 1e-12))
    parts = [
        column for column, weight, error in zip(numbers, weights, errors) if abs(weight) > PART_T * error
    ]
    text = f"{title} can be worked out from {listed(column.title for column in parts)}."
    return {column.name: text for column in parts}


def _least_squares(x: Floats, y: Floats) -> tuple[Floats, Floats, Floats]:
    """The inverse of x'x, the coefficients and the residuals. Columns may depend on each other."""
    inverse = np.asarray(np.linalg.pinv(x.T @ x, rtol=1e-10, hermitian=True), dtype=float)
    weights = inverse @ x.T @ y
    return inverse, weights, y - x @ weights

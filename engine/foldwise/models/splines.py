"""Restricted cubic splines, with the knots and scaling of Harrell's Regression Modeling Strategies."""

import numpy as np

from foldwise.arrays import Floats

HEAP = 0.05  # a lowest or highest value this common, such as zero pack-years, gets a knot beside it


def place_knots(values: Floats, wanted: int) -> tuple[float, ...]:
    """Fewer than `wanted` where values are tied, and none if fewer than three can be placed."""
    distinct, counts = np.unique(values, return_counts=True)
    knots = distinct[1:-1]
    if len(knots) > wanted:
        common = counts >= HEAP * len(values)
        low, high = common[[0, -1]] & ~common[1:-1].any()
        rest = np.repeat(distinct, counts)
        rest = rest[(rest > distinct[1]) | ~low]
        rest = rest[(rest < distinct[-2]) | ~high]
        inner = wanted - int(low) - int(high)
        outer = 0.1 if wanted == 3 else 0.05 if wanted < 7 else 0.025
        knots = np.quantile(rest, np.linspace(outer if inner > 2 else 0.5, 1 - outer, inner))
        if inner > 1 and 5 <= len(rest) < 100:
            knots[[0, -1]] = knots[0] if low else rest[4], knots[-1] if high else rest[-5]
        knots = np.unique(np.concatenate([knots, distinct[[1, -2]][[low, high]]]))
    return tuple(knots.tolist()) if len(knots) >= 3 else ()


def spline_basis(values: Floats, knots: tuple[float, ...]) -> Floats:
    """The len(knots) - 2 rows that join the straight line."""
    t = np.array(knots)[:, None]
    past = np.maximum(values - t, 0)
    cubes = past * past * past
    tail = (cubes[-1] * (t[-2] - t[:-2]) - cubes[-2] * (t[-1] - t[:-2])) / (t[-1] - t[-2])
    return np.asarray((cubes[:-2] + tail) / (t[-1] - t[0]) ** 2)

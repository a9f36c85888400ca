"""Where a surface crosses zero, by marching squares."""

import numpy as np

from foldwise.arrays import Floats


def zero_contour(x: Floats, y: Floats, surface: Floats) -> tuple[Floats, Floats]:
    """Short segments, parted by NaN. `surface` has a row for each `y`."""
    nodes = np.stack([*np.meshgrid(x, y), surface])
    corners = np.stack([nodes[:, :-1, :-1], nodes[:, :-1, 1:], nodes[:, 1:, 1:], nodes[:, 1:, :-1]], axis=-1)
    following = np.roll(corners, -1, axis=-1)
    # Going round a cell meets an even number of crossings, so they pair up in order.
    crossed = (corners[2] >= 0) != (following[2] >= 0)
    start, end = corners[:, crossed], following[:, crossed]
    points = (start + (end - start) * start[2] / (start[2] - end[2]))[:2].reshape(2, -1, 2)
    across, up = np.pad(points, ((0, 0), (0, 0), (0, 1)), constant_values=np.nan)
    return across.ravel(), up.ravel()

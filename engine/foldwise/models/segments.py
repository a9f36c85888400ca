"""A number in pieces that meet at round values: straight segments, level beyond the last, or else steps."""

import numpy as np
from scipy.special import ndtr

from foldwise.arrays import Floats

OUTER_SCORE = 2.05  # the normal score of the outer quantiles, which are the 2nd and 98th percentiles
REACH = 0.5  # an outer segment goes on for this share of its length, if any patient lies beyond it
HEAP = 0.1  # a value this common, such as zero pack-years, is no one patient's and is not rounded
BREAK_ROOM, CUT_ROOM = 0.5, 1.3  # the coarsest rounding, as a share of the way to a neighbour
BREAK_STEPS, CUT_STEPS = np.array([1.0, 2.0, 5.0]), np.array([1.0, 5.0])  # times a power of ten
CUT_SHARES = np.array([0.05, 0.15, 0.25, 0.37, 0.5, 0.63, 0.75, 0.85, 0.95])  # of patients below a cut
SMALLEST_BAND = 5  # patients on either side of a cut


def place_breaks(values: Floats, segments: int) -> tuple[float, ...]:
    """At evenly spaced normal scores, so that equal rises in all segments draw the number's normal score.

    Tied values leave fewer segments. A number with two values, or nearly always the same one, gets none.
    """
    distinct, counts = np.unique(values, return_counts=True)
    if len(distinct) < 3:
        return ()
    # A heap counts for less than its patients, or it would swallow the breaks of all other values.
    rank = np.sqrt(counts).cumsum()
    at = np.unique(rank.searchsorted(rank[-1] * ndtr(np.linspace(-OUTER_SCORE, OUTER_SCORE, segments + 1))))
    if len(at) < 2:
        return ()
    breaks = distinct[at]
    widths = np.diff(breaks)
    if at[0] > 0:
        breaks[0] = max(breaks[0] - REACH * widths[0], 0 if distinct[0] >= 0 else -np.inf)
    if at[-1] < len(distinct) - 1:
        breaks[-1] += REACH * widths[-1]
    breaks = np.where(
        (counts[at] >= HEAP * len(values)) & (breaks == distinct[at]),
        breaks,
        _rounded(breaks, BREAK_ROOM, BREAK_STEPS),
    )
    return _tidy(breaks)


def place_cuts(values: Floats) -> tuple[float, ...]:
    """Round values at which a score might step. A number with two values needs none."""
    distinct, counts = np.unique(values, return_counts=True)
    if len(distinct) < 3:
        return ()
    rank = np.sqrt(counts).cumsum()
    cuts = distinct[np.unique(np.minimum(rank.searchsorted(rank[-1] * CUT_SHARES) + 1, len(distinct) - 1))]
    if len(cuts) > 1:
        cuts = _rounded(cuts, CUT_ROOM, CUT_STEPS)
    below, first = np.unique(np.append(0, counts.cumsum())[distinct.searchsorted(cuts)], return_index=True)
    return _tidy(cuts[first[np.minimum(below, len(values) - below) >= SMALLEST_BAND]])


def _tidy(values: Floats) -> tuple[float, ...]:
    """In order, and without the last binary digits that rounding leaves."""
    return tuple(sorted({float(f"{value + 0.0:.14g}") for value in values}))


def _rounded(breaks: Floats, share: float, steps: Floats) -> Floats:
    """Each to the largest step within that share of the way to a neighbour."""
    widths = np.diff(breaks)
    room = np.minimum(np.append(widths[0], widths), np.append(widths, widths[-1])) * share * (1 + 1e-6)
    power = 10 ** np.floor(np.log10(room))
    step = power * steps[steps[1:].searchsorted(room / power)]
    return np.asarray(np.round(breaks / step) * step)


def segment_basis(values: Floats, breaks: tuple[float, ...]) -> Floats:
    """For each segment, how much of it lies below the value. Its coefficient is the slope there."""
    ends = np.array(breaks)[:, None]
    return np.asarray(np.minimum(np.maximum(values, ends[:-1]), ends[1:]) - ends[:-1])

"""Finds two columns that give the outcome away between them, though neither does alone."""

import re
from collections.abc import Sequence

import numpy as np

from foldwise.arrays import Flags, Floats, Ints
from foldwise.data.column import Column
from foldwise.data.guessing import guess
from foldwise.intake.association import association, exceeded_by_chance
from foldwise.intake.follow_up import (
    FEW_TIMES,
    LONG_TAILED_AUC,
    MOST_COLUMNS,
    NAMED_Z,
    Findings,
    can_be_a_time,
    named_alike,
    stops_at_event,
)
from foldwise.names import tokens

MOST_PAIRS, FEWEST_ROWS = 200, 30
TIME_R2, AMOUNT_R2 = 0.8, 0.98  # of two columns that add up to a time (ages are rounded) or to an outcome
TWINS, ROUNDED_R2 = 0.98, 0.25  # the same where follow-up is so short that whole years hardly differ
ALONE = 0.15  # what each of the two must add to the other's R²
GLANCE = 60  # rows, which rule out most pairs
OVERLAP = 2  # rows in which a start would follow its end, if the two were unrelated
DEFINING_AUC = 0.99
DEFINING_Z = 5  # which chance does not reach among thousands of pairs
TRIED = 5  # the most promising pairs
FIRST_YEAR, LAST_YEAR = 1900, 2100
BASELINE = re.compile(r"\b(?:baseline|pre|preop|before|initial)\b")


def _is_year(column: Column) -> bool:
    """Of the calendar. It is a time, though patients may have entered in only two or three."""
    return column.distinct > 1 and column.tally[0][0] >= FIRST_YEAR and column.tally[0][-1] <= LAST_YEAR


def _numbers(columns: Sequence[Column], rows: Ints) -> tuple[list[Column], Floats]:
    """The columns that are worth pairing, and their values by row and column."""
    numbers = [
        c
        for c in columns
        if c.storage == "number" and (c.distinct > FEW_TIMES or _is_year(c)) and not guess(c).follow_up
    ]
    if not 2 <= len(numbers) <= MOST_COLUMNS:
        return [], np.empty((len(rows), 0))
    return numbers, np.array([column.values[rows] for column in numbers]).T


def _moments(x: Floats) -> tuple[Floats, Floats]:
    """For each pair of columns, on the rows that have both: the covariance, and the variance of the first."""
    known = (~np.isnan(x)).astype(float)
    filled = np.where(known, x, 0)
    centred = known * (filled - filled.sum(axis=0) / np.maximum(known.sum(axis=0), 1))
    count = known.T @ known
    count[count < FEWEST_ROWS] = np.nan
    mean = centred.T @ known / count
    return centred.T @ centred / count - mean * mean.T, (centred**2).T @ known / count - mean**2


def differences(columns: Sequence[Column], rows: Ints, amount: Floats, title: str, timed: bool) -> Findings:
    """Of two columns that together give this amount, the later one: age at exit, less age at entry."""
    numbers, x = _numbers(columns, rows)
    whole = np.array([column.whole for column in numbers], dtype=bool)
    with np.errstate(all="ignore"):
        covariance, variance = _moments(np.column_stack([amount, x]))
        r = covariance / np.sqrt(variance * variance.T)
        a, b, between = r[0, 1:, None], r[0, None, 1:], r[1:, 1:]
        slope = (a - between * b) / (1 - between**2)  # of the first of each pair, standardised
        r2 = slope * a + slope.T * b
        rounded = (between >= TWINS) & whole & whole[:, None]
        enough = np.where(rounded, ROUNDED_R2, TIME_R2) if timed else np.full_like(r2, AMOUNT_R2)
        candidates = (r2 >= enough) & (slope > slope.T) & (r2 - np.fmax(a**2, b**2) > ALONE)
        candidates &= (slope * slope.T < 0) | (not timed)
    found: Findings = {}
    for pair in np.argwhere(candidates)[:MOST_PAIRS]:
        later, earlier = (numbers[at] for at in pair)
        # Gaps give each correlation other rows, so the pair is fitted on those that are complete.
        if _r2(x[:, pair], amount) >= enough[*pair]:
            found.setdefault(later.name, f"{title} can be worked out from {later.title} and {earlier.title}.")
    return found


def _r2(x: Floats, y: Floats) -> float:
    complete = np.column_stack([y, x])[~np.isnan(x).any(axis=1) & ~np.isnan(y)]
    if len(complete) < FEWEST_ROWS or not np.ptp(complete, axis=0).all():
        return 0.0
    r = np.atleast_2d(np.corrcoef(complete.T))
    return float(r[0, 1:] @ np.linalg.pinv(r[1:, 1:]) @ r[0, 1:])


def exits(columns: Sequence[Column], rows: Ints, event: Flags) -> Findings:
    """Where no column holds the follow-up time, but one is always later than another by that much."""
    numbers, x = _numbers(columns, rows)
    few = x[:: len(x) // GLANCE + 1]
    ordered = ~(few[:, :, None] < few[:, None, :]).any(axis=0) & (few[:, :, None] > few[:, None, :]).any(
        axis=0
    )
    overlapping = np.fmin.reduce(x)[:, None] < np.fmax.reduce(x)
    found: Findings = {}
    for first, second in np.argwhere(ordered & overlapping)[:MOST_PAIRS]:
        later, earlier, wait = numbers[first], numbers[second], x[:, first] - x[:, second]
        known = ~np.isnan(wait)
        years = _is_year(later) and _is_year(earlier)
        if not (years or can_be_a_time(later)) or (wait < 0).any():
            continue
        if exceeded_by_chance(x[known, second], x[known, first]) < OVERLAP:
            continue
        auc, z = association(wait, event)
        alike = named_alike(later.name, earlier.name)
        if (auc >= LONG_TAILED_AUC and alike and abs(z) > NAMED_Z) or stops_at_event(wait, event, years):
            found[later.name] = (
                f"{later.title} less {earlier.title} gives AUC {auc:.2f}, like a length of follow-up."
            )
    return found


def defining_pairs(columns: Sequence[Column], rows: Ints, event: Flags) -> Findings:
    """A difference or a ratio that gives the event away, as a fall in a score does a response.

    The values do not say which of the pair is the later one, so both count unless a name does.
    """
    numbers, x = _numbers(columns, rows)
    for word, scale in (("less", x), ("divided by", np.log(np.where(x > 0, x, np.nan)))):
        for first, second in _promising(scale, event):
            auc, z = association(scale[:, first] - scale[:, second], event)
            if auc >= DEFINING_AUC and abs(z) > DEFINING_Z:
                one, other = numbers[first], numbers[second]
                text = (
                    f"{one.title} {word} {other.title} gives AUC {auc:.2f}, as if that defined the outcome."
                )
                names = one.name, other.name
                return dict.fromkeys(
                    [name for name in names if not BASELINE.search(tokens(name))] or names, text
                )
    return {}


def _promising(x: Floats, event: Flags) -> list[tuple[int, int]]:
    """The pairs whose difference correlates best with the event."""
    first, second = np.triu_indices(x.shape[1], 1)
    with np.errstate(all="ignore"):
        covariance, variance = _moments(np.column_stack([x, event]))
        spread = (variance + variance.T - 2 * covariance)[first, second]
        explained = (covariance[first, -1] - covariance[second, -1]) ** 2 / spread
    return [(first[at], second[at]) for at in np.argsort(-explained)[:TRIED]]

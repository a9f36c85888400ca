"""Spots values that no patient could have: a typo, a slipped unit, a masked age.

A value is queried when the empty stretch before it is long beside the spread of the rest. Both are measured
as ratios, so the long tail of a laboratory value makes room for itself.
"""

import re
from collections.abc import Callable
from functools import lru_cache, partial

import numpy as np

from foldwise.arrays import Flags, Floats, Ints
from foldwise.names import tokens

Apart = Callable[[float, Floats, Floats, Floats], Flags]

FEWEST_VALUES = 8  # different ones among the rest, to judge their spread
FEWEST_ROWS = 20
MOST_ODD = 0.5  # share of rows
GAP = 1.5  # times the distance from the median to the last ordinary value, on a log scale
LEAST_RATIO = 1.8  # to the last ordinary value
LOW_GAP = 0.6  # the same distance on a plain scale, since ratios mean little near zero
PLAIN_GAP = 5  # times the range, for values of either sign
RARE = 0.02  # share of rows
CLEAR_OF_ZERO = 0.2  # the lowest value for each unit of the median, where a minus sign must be a slip
FIRM_END = 0.05  # share of rows at the last step of a short scale
ADULT, USUAL_OLDEST, OLDEST = 18, 110, 122
ABSURD = 1e30  # beyond any measurement, and soon beyond arithmetic
FITS = 1.1  # a converted value may lie this factor outside the rest
TAIL = 0.05  # and this share of them, at each end, further still
MANY = 8  # rows
OTHER_UNIT = 4  # the least ratio across the gap that sets so many apart
USUAL_OTHER_UNIT = 2  # the same for what laboratories report in two units
SMALL_GAP = 0.15  # of the range; most columns have no wider one, and need no closer look
THOUSANDFOLD_SLIP = 100  # the least ratio across the gap that kilograms leave below grams
DECIMAL_SLIP = 7  # times below the median, for a low value of something that is not known by name

# What every living patient has some of, and in a narrow range.
MEASUREMENT = re.compile(
    r"insulin|skin|tricep|glucose|chol|triglyc|creat|urea|albumin|ferritin|bilirubin|platelet|sodium"
    r"|potassium|ha?emoglobin|\b(?:hb|hgb|ldl|hdl|ldh|wbc|e?gfr|fev1?)\b"
    r"|bmi|weight|height|pressure|bps?\b|pulse|heart rate"
)
TENFOLD = re.compile(r"ha?emoglobin|\b(?:hb|hgb)\b|^(?:serum )?albumin")  # in g/dL or in g/L
# Between mg/dL and mmol/L or µmol/L, one way or the other.
CONVERSIONS = {
    r"\b(?:s|serum)?creat(?!ine\b)": 88.4,
    r"bilirubin|\bt?bili\b": 17.1,
    r"gluc|\bglu\b": 18.02,
    r"chol|\b[hl]dl\b": 38.67,
    r"triglyc|\btrigs?\b": 88.57,
}


def usual_range(name: str, values: Floats, counts: Ints) -> tuple[float, float]:
    """The lowest and the highest that are not queried, of these rising values. Zero is not judged here."""
    sane = np.abs(values) < ABSURD
    values, counts = values[sane], counts[sane]
    if not len(values):
        return -ABSURD, ABSURD
    if counts.sum() < FEWEST_ROWS:
        return values[0], values[-1]
    if len(values) <= FEWEST_VALUES:
        return values[0], _end_of_scale(values, counts)
    # However long the upper tail of these, their lower end has no such gaps, as ferritin's may.
    two_units = conversions(name) or TENFOLD.search(tokens(name))
    other_unit, slip = (USUAL_OTHER_UNIT,) * 2 if two_units else (OTHER_UNIT, THOUSANDFOLD_SLIP)
    tiny = values[0] > 0 and (values[1:] > slip * values[:-1]).any()
    if np.diff(values).max() < SMALL_GAP * np.ptp(values) and not tiny and not is_age(name):
        return values[0], values[-1]
    has_zero, (lowest, highest) = 0 in values, values[[0, -1]]
    values, counts = values[values != 0], counts[values != 0]
    positive = values > 0
    if counts[~positive].sum() > max(1, RARE * counts.sum()):
        low, high = -_last(-values[::-1], counts[::-1], _plain), _last(values, counts, _plain)
    else:
        high = _last(values[positive], counts[positive], _above, other_unit)
        kept = positive & (values <= high)
        below = partial(_below, slip)
        low = (
            values[kept][0]
            if has_zero
            else -_last(-values[kept][::-1], counts[kept][::-1], below, other_unit)
        )
        slipped = _medians(values[kept], counts[kept])[-1] / DECIMAL_SLIP
        if not is_known(name) and values[positive][0] > slipped:
            low = values[positive][0]
        near_zero = has_zero or low < CLEAR_OF_ZERO * _medians(values[kept], counts[kept])[-1]
        if near_zero and -high < lowest < 0:
            low = lowest
        high = min(high, _oldest(name, values, counts))
    return low, highest if high == values[-1] else high


def _medians(values: Floats, counts: Ints) -> Floats:
    """Of the rows up to each value."""
    total = np.cumsum(counts)
    return np.asarray(values[np.searchsorted(total, total / 2)])


def _last(values: Floats, counts: Ints, apart: Apart, other_unit: float = OTHER_UNIT) -> float:
    """The value before the first gap that sets a minority apart."""
    total = np.cumsum(counts)[:-1]
    judged = (total >= (1 - MOST_ODD) * counts.sum()) & (np.arange(len(total)) >= FEWEST_VALUES - 1)
    gaps = judged & apart(values[0], _medians(values, counts)[:-1], values[:-1], values[1:])
    # Many patients at once are in another unit or under a mask, and not merely in a group of their own.
    many = counts.sum() - total > MANY
    with np.errstate(all="ignore"):
        far = np.abs(np.log(np.abs(values[1:] / values[:-1]))) > np.log(other_unit)
    gaps &= ~many | far | (np.arange(len(total)) == len(total) - 1)
    return float(values[np.argmax(gaps)] if gaps.any() else values[-1])


def _above(first: float, median: Floats, last: Floats, following: Floats) -> Flags:
    # Values that pile up at a limit of detection leave little spread on one side of the median.
    spread = np.maximum(np.log(last / median), np.log(last / first) / 4)
    return np.log(following / last) > np.maximum(GAP * spread, np.log(LEAST_RATIO))


def _below(slip: float, first: float, median: Floats, last: Floats, following: Floats) -> Flags:
    """The values come negated, so that they rise."""
    spread = np.maximum(np.log(median / last), np.log(first / last) / 4)
    far = (following - last > LOW_GAP * (last - median)) | (last / following > slip)
    return far & (np.log(last / following) > np.maximum(GAP * spread, np.log(LEAST_RATIO)))


def _plain(first: float, median: Floats, last: Floats, following: Floats) -> Flags:
    return following - last > PLAIN_GAP * (last - first)


def _end_of_scale(values: Floats, counts: Ints) -> float:
    """A short scale ends abruptly, unlike a count, so 22 among 1 and 2 is a slip of the finger."""
    steps = int(np.argmax(np.append(np.diff(values) != 1, True)))
    last, rows = values[steps], counts.sum()
    slip = (
        0 < steps < len(values) - 1
        and values[0] in (0, 1)
        and counts[steps] >= FIRM_END * rows
        and counts[steps + 1 :].sum() <= RARE * rows
        and values[steps + 1] > 2 * last + 2
    )
    return float(last if slip else values[-1])


@lru_cache(maxsize=100_000)
def is_known(name: str) -> bool:
    return bool(MEASUREMENT.search(tokens(name))) or is_age(name)


def is_age(name: str) -> bool:
    return bool(re.fullmatch(r"age(?: at \w+| in years| years?| yrs?| y)?", tokens(name)))


def _oldest(name: str, values: Floats, counts: Ints) -> float:
    """Ages in months or days run smoothly past that of the oldest person, and ages in years stop short."""
    living = values <= OLDEST
    in_years = counts[living].sum() >= (1 - MOST_ODD) * counts.sum() and values[living][-1] <= USUAL_OLDEST
    adult = _medians(values, counts)[-1] >= ADULT
    return float(values[living][-1] if is_age(name) and in_years and adult else np.inf)


@lru_cache(maxsize=100_000)
def conversions(name: str) -> tuple[float, ...]:
    usual = [factor for analyte, factor in CONVERSIONS.items() if re.search(analyte, tokens(name))]
    return *usual, *(round(1 / each, 5) for each in usual)


def slipped_units(name: str, odd: Floats, low: float, high: float) -> list[float]:
    """The factors that bring these in among the rest: a laboratory's own, and a power of ten."""
    if low <= 0 or (odd <= 0).any() or (odd >= ABSURD).any():
        return []
    power = 10.0 ** round(np.log10(np.sqrt(low * high) / np.median(odd)))
    odd = np.quantile(odd, (TAIL, 1 - TAIL), method="nearest")  # of many, some lie beyond the others' range
    return [
        factor
        for factor in (*conversions(name), power)
        if factor != 1 and ((odd * factor >= low / FITS) & (odd * factor <= high * FITS)).all()
    ]

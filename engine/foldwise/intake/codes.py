"""Spots numbers that probably stand for "not recorded"."""

import re
from collections.abc import Mapping
from weakref import WeakKeyDictionary

import numpy as np

from foldwise.arrays import Floats, Ints
from foldwise.data.column import Column
from foldwise.data.interview import subjects
from foldwise.errors import Subject, Topic
from foldwise.intake.outliers import MEASUREMENT
from foldwise.names import folded, tokens

HIGH = (
    9,
    88,
    98,
    99,
    99.9,
    777,
    888,
    997,
    998,
    999,
    999.9,
    999.99,
    7777,
    8888,
    9998,
    9999,
    9999.9,
    99999,
    999999,
)
LOW = (-1, -7, -8, -9, -77, -88, -98, -99, -99.9, -888, -999, -999.9, -9999, -99999)
CODES = np.array(sorted((*LOW, 0, *HIGH)), dtype=float)
NEIGHBOURS = 5
FEW_VALUES = 15
APART = 0.3  # the lowest value, for each unit of the median
APART_BY_SPREAD = 0.6  # and for each unit of the quartiles' distance
HEAPED = 0.08  # share of the other rows at one value, from which they were counted or guessed, not measured
PILE = (0.03, 0.55)  # the share of zeros in a skewed column that may be gaps
TAPERING, CLEAR = 0.22, 0.04  # its 5th percentile and its lowest value, for each unit of the median
FINE = 3  # steps between the lowest values, which must fit below them: it is no count, and no slope to zero
TOWERING = 4  # times as many zeros as rows at any of the next values
NEW_ZEROS = 0.2  # share of a further file, where the development file has none

MAY_BE_NONE = re.compile(
    r"\b(?:days?|weeks?|months?|years?|yrs|hours?|min\w*|time|duration|n|number|count|units?|doses?|rate|loss"
    r"|delay|wait|stay|gain|change|volume|intake|use|score|percent|pct|cost|income|wage|earnings)\b|dose|pack|cig|alcohol|^ln|^log"
)

_found: WeakKeyDictionary[Column, dict[float, int]] = WeakKeyDictionary()


def suspect_codes(column: Column) -> dict[float, int]:
    """Each usual code that stands apart from the other values or piles up among them, with its count."""
    if column not in _found:
        _found[column] = (
            _suspects(tokens(column.name), *column.tally)
            if column.storage == "number" and column.distinct > 2
            else {}
        )
    return _found[column]


def _suspects(name: str, values: Floats, counts: Ints) -> dict[float, int]:
    places = np.searchsorted(values[:-1], CODES)
    places = places[values[places] == CODES]
    if not len(places):
        return {}
    true = np.delete(values, places[np.abs(values[places]) > 9])
    return {
        float(values[at]): int(counts[at])
        for at in places
        if (
            _stands_apart(values[at], true[true != values[at]]) or _piles_up(at, values, counts)
            if values[at]
            else _zero_is_a_gap(name, values, counts, true[true != 0])
        )
    }


def _stands_apart(code: float, others: Floats) -> bool:
    if len(others) < 2:
        return False
    low, high = others[0], others[-1]
    if code == -1:  # but not a scale of -1, 0, 1
        return bool(low >= 0 and (high > 3 or low >= 1))
    if code < 0:
        return bool(low >= 0 or low > code / 3)
    if code == 9:
        return bool(low >= 0 and high <= 5 and np.array_equal(others, np.arange(low, high + 1)))
    return bool(code > 1.5 * high and code - high > (high - low) / (2 if code > 100 else 1))


def _zero_is_a_gap(name: str, values: Floats, counts: Ints, others: Floats) -> bool:
    """A cholesterol of 0, but not a dose of 0: true zeros are the end of a slope, and gaps an island."""
    if len(others) <= FEW_VALUES or others[0] < 0 or MAY_BE_NONE.search(name):
        return False
    zeros, weights = counts[values == 0][0], counts[np.isin(values, others)]
    fifth, quartile, median, upper = np.quantile(
        others, [0.05, 0.25, 0.5, 0.75], weights=weights, method="inverted_cdf"
    )
    low = others[0]
    steps = np.diff(others[: FEW_VALUES + 1])
    if low < FINE * (steps.min() if MEASUREMENT.search(name) else steps.mean()):
        return False
    island = low > APART * median and low > APART_BY_SPREAD * (upper - quartile)
    if MEASUREMENT.search(name):
        return bool(island or low > CLEAR / 2 * median)
    share = zeros / counts.sum()
    piled = share >= PILE[0] and zeros >= TOWERING * weights[:NEIGHBOURS].max()
    tapers = low > CLEAR * median and fifth > TAPERING * median and weights.max() < HEAPED * weights.sum()
    return bool(share <= PILE[1] and (island or (piled and tapers)))


def pooled(column: Column, developed: Floats | None) -> Column:
    """A further file's column among the development file's values, since a few rows say little alone."""
    return column if developed is None else Column(column.name, "number", np.append(column.values, developed))


def suspects_beside(column: Column, developed: Floats | None) -> set[float]:
    """In a further file, a value that the development file has too is no code."""
    if developed is None:
        return set(suspect_codes(column))
    codes, zeros = set(suspect_codes(pooled(column, developed))), np.count_nonzero(column.values == 0)
    measured = len(np.unique(developed[developed > 0])) > FEW_VALUES and not (developed <= 0).any()
    if measured and zeros >= max(NEIGHBOURS, NEW_ZEROS * len(column)):
        codes.add(0.0)
    return {code for code in codes if code not in developed}


def _piles_up(at: int, values: Floats, counts: Ints) -> bool:
    if abs(values[at]) < 99 or counts[at] < 3:
        return False
    around = np.delete(counts[max(at - NEIGHBOURS, 0) : at + NEIGHBOURS + 1], min(at, NEIGHBOURS))
    return bool(counts[at] >= 3 * around.max() and (values[at] != 99 or counts[at] >= 6))


def code_subject(name: str, code: float) -> Subject:
    return Subject(Topic.CODE, name, code) if code else Subject(Topic.ZERO, name)


def answered_codes(answers: Mapping[str, str]) -> dict[str, list[float]]:
    """For each column, the codes that these answers are about."""
    codes: dict[str, list[float]] = {}
    for _, subject in subjects(answers):
        if subject.topic in (Topic.CODE, Topic.ZERO):
            codes.setdefault(folded(subject.name), []).append(subject.code or 0.0)
    return codes

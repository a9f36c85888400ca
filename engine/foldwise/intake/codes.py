"""Spots numbers that probably stand for "not recorded"."""

from collections.abc import Mapping
from weakref import WeakKeyDictionary

import numpy as np

from foldwise.arrays import Floats, Ints
from foldwise.data.column import Column
from foldwise.data.interview import subjects
from foldwise.errors import Subject, Topic
from foldwise.names import folded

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

_found: WeakKeyDictionary[Column, dict[float, int]] = WeakKeyDictionary()


def suspect_codes(column: Column) -> dict[float, int]:
    """Each usual code that stands apart from the other values or piles up among them, with its count."""
    if column not in _found:
        _found[column] = (
            _suspects(*column.tally) if column.storage == "number" and column.distinct > 2 else {}
        )
    return _found[column]


def _suspects(values: Floats, counts: Ints) -> dict[float, int]:
    places = np.searchsorted(values[:-1], CODES)
    places = places[values[places] == CODES]
    if not len(places):
        return {}
    true = np.delete(values, places[np.abs(values[places]) > 9])
    return {
        float(values[at]): int(counts[at])
        for at in places
        if _stands_apart(values[at], true[true != values[at]]) or _piles_up(at, values, counts)
    }


def _stands_apart(code: float, others: Floats) -> bool:
    if len(others) < 2:
        return False
    low, high = others[0], others[-1]
    if code == 0:  # a cholesterol of 0, but not an opioid dose of 0
        quartile, median, upper = others[[len(others) // 4, len(others) // 2, 3 * len(others) // 4]]
        return bool(len(others) > 20 and low > 0.3 * median and low > 0.6 * (upper - quartile))
    if code == -1:  # but not a scale of -1, 0, 1
        return bool(low >= 0 and (high > 3 or low >= 1))
    if code < 0:
        return bool(low >= 0 or low > code / 3)
    if code == 9:
        return bool(low >= 0 and high <= 5 and np.array_equal(others, np.arange(low, high + 1)))
    return bool(code > 1.5 * high and code - high > (high - low) / (2 if code > 100 else 1))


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

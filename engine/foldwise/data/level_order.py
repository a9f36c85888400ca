"""Levels in the order in which a person would list them."""

import re
from collections.abc import Sequence
from itertools import pairwise
from math import inf, isnan

from foldwise.data.numbers import typed_number
from foldwise.data.vocabulary import scale_order
from foldwise.names import natural

MOST_BANDS = 100
_NUMBER = r"[$€£]?([-−]?(?:\d+(?:[.,]\d+)*|inf))"
_UNIT = r"(?: ?[^\d\s<>≤≥+-][^\d]*)?"
_BELOW = r"(?:[<≤]=?|=<|under|below|less than|up to|younger than)"
_ABOVE = r"(?:[>≥]=?|=>|over|above|more than|greater than|at least|older than)"
_ONWARDS = r"(?:\+|(?:and|or) (?:over|more|above|older|higher))"
_DOWNWARDS = r"(?:and|or) (?:under|less|below|younger|fewer|lower)"
BETWEEN = re.compile(rf"[>≥]?=? ?{_NUMBER}(?: ?[^\d\s<>,.-]+)?? ?(?:[-–—]|to) ?[<≤]?=? ?{_NUMBER}{_UNIT}")
INTERVAL = re.compile(rf"[\[(] ?{_NUMBER} ?[,;-] ?{_NUMBER} ?[\])]")  # as R and pandas write them
UP_TO = re.compile(rf"{_BELOW} ?{_NUMBER}{_UNIT}|{_NUMBER}\D*{_DOWNWARDS}")
FROM = re.compile(rf"{_ABOVE} ?{_NUMBER}{_UNIT}|{_NUMBER}\D*{_ONWARDS}\D*")
EXACTLY = re.compile(rf"{_NUMBER} [^\d]+")

Band = tuple[float, float]


def sorted_levels(levels: Sequence[str]) -> tuple[list[str], bool]:
    """The levels, and whether they run from low to high. Numbers and bands of them come before words."""
    if scale := scale_order(sorted(levels)):
        return scale, True
    if len(levels) > MOST_BANDS:
        return sorted(levels), False
    bands = {level: band for level in levels if (band := _band(level.casefold()))}
    numeric = sorted(bands, key=lambda level: (bands[level], level))
    words = sorted(set(levels) - set(bands), key=lambda level: (natural(level), level))
    apart = all(bands[low][1] <= bands[high][0] for low, high in pairwise(numeric))
    banded = any(low < high for low, high in bands.values())
    return numeric + words, len(numeric) > 2 and not words and apart and banded


def _band(text: str) -> Band | None:
    if not isnan(number := typed_number(text)):
        return number, number
    if found := INTERVAL.fullmatch(text) or BETWEEN.fullmatch(text):
        low, high = _number(found[1]), _number(found[2])
    elif found := UP_TO.fullmatch(text):
        low, high = -inf, _number(found[1] or found[2])
    elif found := FROM.fullmatch(text):
        low, high = _number(found[1] or found[2]), inf
    elif found := EXACTLY.fullmatch(text):
        low = high = _number(found[1])
    else:
        return None
    return (low, high) if low <= high else None


def _number(text: str) -> float:
    return float(text.replace("−", "-")) if text.endswith("inf") else typed_number(text)

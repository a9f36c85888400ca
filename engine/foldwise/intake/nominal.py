"""Spots numbers that are names: the codes of a category, and the numbers of hospitals or doctors."""

import re

import numpy as np
from scipy.special import chdtrc

from foldwise.arrays import Floats, Ints
from foldwise.data.column import Column
from foldwise.names import tokens

MOST_CODES = 12
ROWS_A_CODE = 4  # on average, at the least
HOLES = 0.3  # share of the numbers within the range that nobody has
ROUND = 0.6  # share of rows at multiples of 5, from which holes are only a liking for round numbers
SPARSE = 0.2  # share of the numbers within the range that occur
LONG_CODE = 10_000
NARROW = 0.2  # the range of long numbers that were dealt out in turn, for each unit of the first
TAPERING = 0.4  # an amount's outermost values are at most this common, beside its average one
FEW_CODES, FEWEST_HOLES = 5, 3
SMALLEST_GROUP = 15  # rows, for the test to hold
ZIGZAG_P = 0.001
ZIGZAG_SHARE = 0.25  # of what the groups explain, which no steady trend does

NOMINAL = re.compile(
    r"(?:.* )?(?:race|ethnic\w*(?: group)?|region|type|histol\w*|diagnosis|marital(?: status)?|a?etiology"
    r"|cause|blood ?(?:group|type)|abo|chest ?pain|cp|occupation|religion|location|specialty|insurance|payer)"
)
LABEL = re.compile(
    r"(?:.* )?(?:code|id|zip|zip ?code|post ?code|icd ?\d*|drg|provnum|provider|inst|institution|surgeon"
    r"|doctor|physician|operator|ward|practice|district|county)(?: ?(?:no|nr|num|number))?"
)
DIAGNOSIS = re.compile(
    r"(?:(?:primary|principal|main|secondary|admi\w+|discharge) )?"
    r"(?:(?P<system>icd|opcs|cpt) ?\d*(?: ?cm)?|dx|diag|diagnosis)(?: code)?(?P<place> ?\d+)?"
)
COUNT = re.compile(
    r"^(?:n|no|nr|num|number|total)\b"
    r"|\b(?:count|number of|score|grade|stage|days?|weeks?|years?|time|age|dose|size|volume|beds)\b"
)


def may_be_codes(column: Column) -> bool:
    if column.storage != "number" or column.distinct <= 2 or column.tally[0][0] < 0:
        return False
    return column.whole or _diagnoses(column)  # such as 410.1


def looks_nominal(column: Column, redcap: bool) -> bool:
    """From its name and its values, without the outcome."""
    name, (values, counts) = tokens(column.name), column.tally
    if _diagnoses(column) or (redcap and len(values) <= MOST_CODES and values[0] <= 1):
        return True
    if COUNT.search(name):
        return False
    if LABEL.fullmatch(name) or (len(values) <= MOST_CODES and NOMINAL.fullmatch(name)):
        return True
    return _has_holes(values, counts) and _numbered(values)


def _diagnoses(column: Column) -> bool:
    """A column called just "diag" may hold the year or the day instead, and those lie close together."""
    found, values = DIAGNOSIS.fullmatch(tokens(column.name)), column.tally[0]
    return bool(found and (found["system"] or found["place"] or len(values) < SPARSE * np.ptp(values)))


def _has_holes(values: Floats, counts: Ints) -> bool:
    """An amount that is common at two values also occurs between them. Codes need not."""
    if not FEW_CODES <= len(values) <= counts.sum() / ROWS_A_CODE or values[-1] > 2**53:
        return False
    if counts[values % 5 == 0].sum() > ROUND * counts.sum():
        return False
    steps = np.diff(values) / np.gcd.reduce(np.diff(values).astype(np.int64))
    common = np.minimum(counts[:-1], counts[1:]) >= 2 * ROWS_A_CODE
    holes = np.count_nonzero(common & (steps > 2))  # blood pressures are read to the nearest even number
    ends = len(counts) // 8 + 1
    if np.append(counts[:ends], counts[-ends:]).mean() < TAPERING * counts.mean():
        return False
    return _long_codes(values) or bool(holes >= max(FEWEST_HOLES, HOLES * len(steps)))


def _narrow(values: Floats) -> bool:
    return bool(np.ptp(values) < NARROW * values[0])


def _long_codes(values: Floats) -> bool:
    return _narrow(values) and bool(values[0] >= LONG_CODE)


def _numbered(values: Floats) -> bool:
    """As if dealt out in turn. Doses and times of visits are multiples instead, as 1, 2, 4, 8."""
    multiples = np.mean(values[1:] % np.maximum(values[:-1], 1) == 0)
    from_one = bool(values[0] == 1 and multiples < HOLES)
    return from_one or _long_codes(values) or (_narrow(values) and _uneven(values))


def _uneven(values: Floats) -> bool:
    """Unlike squares or doses, which spread out steadily."""
    return bool((np.diff(values, 2) < 0).any())


def may_zigzag(column: Column) -> bool:
    """Few whole numbers, or many with holes between them, as the codes of diagnoses have."""
    if COUNT.search(tokens(column.name)):
        return False
    return column.distinct <= MOST_CODES or (_has_holes(*column.tally) and _uneven(column.tally[0]))


def zigzags(column: Column, values: Floats, signal: Floats) -> bool:
    """Whether the outcome goes up and down along whole numbers, beyond chance, as along codes.

    The test sets the groups' means against the best steadily rising or falling ones.
    """
    known = np.isin(values, column.tally[0][column.tally[1] >= SMALLEST_GROUP])
    if not known.any():
        return False
    _, group, sizes = np.unique(values[known], return_inverse=True, return_counts=True)
    if len(sizes) < 3 or not (variance := signal[known].var()):
        return False
    means = np.bincount(group, signal[known]) / sizes
    explained = sizes @ (means - signal[known].mean()) ** 2
    if chdtrc(len(sizes) - 2, explained / variance) >= ZIGZAG_P:  # the misfit is never more than this
        return False
    from scipy.optimize import isotonic_regression  # slow to import

    steady = (isotonic_regression(means, weights=sizes, increasing=rising).x for rising in (True, False))
    misfit = min(sizes @ (means - each) ** 2 for each in steady)
    return bool(misfit > ZIGZAG_SHARE * explained and chdtrc(len(sizes) - 2, misfit / variance) < ZIGZAG_P)

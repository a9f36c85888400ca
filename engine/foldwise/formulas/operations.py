"""What each operation does to arrays of numbers, row by row.

NaN is a gap, and a condition is 1 or 0. A gap gives a gap, unless every value that it could stand for would
give the same result: "yes or unknown" is yes. What has no finite result, such as 1 / 0, is a gap too.
"""

from collections.abc import Callable, Mapping
from functools import partial, reduce

import numpy as np
from scipy.special import expit

from foldwise.arrays import Floats
from foldwise.formulas.tree import Name, Node, Number


def _finite(function: np.ufunc, *arguments: Floats) -> Floats:
    result = np.asarray(function(*arguments))
    result[np.isinf(result)] = np.nan
    return result


def _compare(test: np.ufunc, left: Floats, right: Floats) -> Floats:
    result = np.array(test(left, right), dtype=float)
    result[np.isnan(left) | np.isnan(right)] = np.nan
    return result


def _and(left: Floats, right: Floats) -> Floats:
    return np.where((left == 0) | (right == 0), 0.0, left * right)


def _or(left: Floats, right: Floats) -> Floats:
    return np.where((left == 1) | (right == 1), 1.0, left + right)


def _if(condition: Floats, then: Floats, otherwise: Floats) -> Floats:
    certain = ~np.isnan(condition) | (then == otherwise)
    return np.where(certain, np.where(condition == 1, then, otherwise), np.nan)


def _first(*values: Floats) -> Floats:
    return reduce(lambda known, other: np.where(np.isnan(known), other, known), values)


def _round(values: Floats, digits: Floats) -> Floats:
    """Halves go away from zero, as in a spreadsheet, even where a float holds 1.005 as 1.00499…"""
    scale = 10.0**digits
    return np.asarray(np.sign(values) * np.floor(np.round(np.abs(values) * scale, 9) + 0.5) / scale)


def _year(days: Floats) -> Floats:
    dates = np.floor(np.nan_to_num(days)).astype("datetime64[D]")
    return np.where(np.isnan(days), np.nan, dates.astype("datetime64[Y]").astype(float) + 1970)


def _bands(values: Floats, *cuts: Floats) -> Floats:
    """How many of the cuts each value has reached."""
    return np.where(np.isnan(values), np.nan, sum(values >= cut for cut in cuts))


def _switch(values: Floats, *pairs: Floats) -> Floats:
    """The pairs are old, new, old, new. Any other value gives a gap."""
    old, new = np.array([*pairs[::2], np.inf]), np.array([*pairs[1::2], np.nan])
    order = np.argsort(old)
    nearest = order[np.searchsorted(old[order], values).clip(max=len(old) - 1)]
    return np.where(old[nearest] == values, new[nearest], np.nan)


def _within(values: Floats, minimum: Floats, maximum: Floats) -> Floats:
    return np.where((values >= minimum) & (values <= maximum), values, np.nan)


OPERATIONS: dict[str, Callable[..., Floats]] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": partial(_finite, np.divide),
    "^": partial(_finite, np.power),
    "negative": np.negative,
    "==": partial(_compare, np.equal),
    "!=": partial(_compare, np.not_equal),
    "<": partial(_compare, np.less),
    "<=": partial(_compare, np.less_equal),
    ">": partial(_compare, np.greater),
    ">=": partial(_compare, np.greater_equal),
    "and": _and,
    "or": _or,
    "not": lambda condition: 1 - condition,
    "if": _if,
    "missing": lambda values: np.isnan(values).astype(float),
    "first": _first,
    "min": lambda *values: reduce(np.minimum, values),
    "max": lambda *values: reduce(np.maximum, values),
    "log": partial(_finite, np.log),
    "log2": partial(_finite, np.log2),
    "log10": partial(_finite, np.log10),
    "exp": partial(_finite, np.exp),
    "sqrt": np.sqrt,
    "abs": np.abs,
    "floor": np.floor,
    "round": _round,
    "logistic": expit,
    "year": _year,
    "bands": _bands,
    "switch": _switch,
    "within": _within,
}


def evaluate(tree: Node, columns: Mapping[str, Floats], rows: int) -> Floats:
    with np.errstate(all="ignore"):
        values = np.array(np.broadcast_to(_value(tree, columns), rows), dtype=float)
    values[np.isinf(values)] = np.nan
    return values


def _value(node: Node, columns: Mapping[str, Floats]) -> Floats:
    if isinstance(node, Number):
        return np.array(node.value)
    if isinstance(node, Name):
        return columns[node.name]
    return OPERATIONS[node.operation](*(_value(each, columns) for each in node.arguments))

"""How a paper names an outcome, and says how it turned out."""

import numpy as np

from foldwise.arrays import Floats
from foldwise.cohort import Target
from foldwise.data.vocabulary import YES
from foldwise.measures.measure import decimals, number
from foldwise.names import folded
from foldwise.prose import joined
from foldwise.wording import percent


def column_name(target: Target) -> str:
    return f"“{target.title}”"


def event_name(target: Target) -> str:
    """Such as “died” for "died = Yes", but “status” (Relapse)."""
    other, event, *competing = target.classes
    plain = folded(event) in YES and (event != "1" or (not competing and other == "0"))
    return column_name(target) if plain else f"{column_name(target)} ({event})"


def _amounts(y: Floats) -> str:
    digits = decimals(float(y.std()))
    mean, spread = number(float(y.mean()), digits), number(float(y.std(ddof=1)), digits)
    low, high = (number(float(end), 0 if end % 1 == 0 else digits) for end in (y.min(), y.max()))
    return f"the outcome had a mean of {mean} (SD {spread}, range {low} to {high})"


def events_observed(target: Target, y: Floats) -> str:
    return f"{int(y.sum()):,} ({percent(y.sum(), len(y))}) had the outcome"


def _classes(target: Target, y: Floats) -> str:
    counts = np.bincount(y.astype(np.int64), minlength=len(target.classes))
    each = [f"{name} in {count:,} ({percent(count, len(y))})" for name, count in zip(target.classes, counts)]
    return f"the outcome was {joined(each)}"


def observed(target: Target, y: Floats) -> str:
    return _classes(target, y) if target.classes else _amounts(y)

"""Fitted models as JSON values and plain arrays, so that opening a saved one runs no code."""

import math
from dataclasses import fields
from typing import Any

import numpy as np
from numpy.typing import NDArray

from foldwise.cohort import Predictor, Target
from foldwise.errors import InputError

Arrays = dict[str, NDArray[Any]]
DAMAGED = "The saved model is damaged. Open another copy, or run the comparison again."


class Stored:
    """A frozen dataclass of JSON values, tuples, arrays and others of its kind.

    The names of such classes and their fields are part of the saved format.
    """


def _descendants(parent: type) -> list[type]:
    children: list[type] = parent.__subclasses__()
    return [kind for child in children for kind in (child, *_descendants(child))]


def flatten(value: Any, arrays: Arrays) -> Any:
    if isinstance(value, np.ndarray):
        name = f"array{len(arrays)}"
        arrays[name] = value
        return {"array": name}
    if isinstance(value, tuple):
        return [flatten(item, arrays) for item in value]
    if isinstance(value, Stored | Predictor | Target):
        record: Any = value
        parts = {field.name: flatten(getattr(value, field.name), arrays) for field in fields(record)}
        return {"type": type(value).__name__, "fields": parts}
    if isinstance(value, float) and not math.isfinite(value):
        return {"float": str(value)}
    return value.item() if isinstance(value, np.generic) else value


def rebuild(plain: Any, arrays: Arrays) -> Any:
    kinds = {kind.__name__: kind for kind in (Predictor, Target, *_descendants(Stored))}

    def build(value: Any) -> Any:
        match value:
            case list():
                return tuple(build(item) for item in value)
            case {"array": name}:
                return np.array(arrays[name], order="C")
            case {"float": text}:
                return float(text)
            case dict():
                return kinds[value["type"]](**{name: build(part) for name, part in value["fields"].items()})
        return value

    try:
        return build(plain)
    except (KeyError, TypeError, ValueError, AttributeError, IndexError) as fault:
        raise InputError(DAMAGED) from fault

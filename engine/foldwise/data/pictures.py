"""Small pictures of one variable."""

from collections.abc import Sequence

import numpy as np

from foldwise.arrays import Floats, Ints
from foldwise.exhibits import Axis, Bars, Figure, Ink


def class_bars(title: str, index: Floats | Ints, labels: Sequence[str]) -> Figure:
    counts = np.bincount(index.astype(np.int64), minlength=len(labels)).astype(float)
    at = np.arange(len(labels), dtype=float)
    bars = Bars(at - 0.35, at + 0.35, np.zeros_like(at), counts, Ink(0))
    return Figure("outcome", title, Axis(ticks=tuple(zip(at.tolist(), labels))), Axis("Rows"), (bars,))


def bin_edges(values: Floats, bins: int = 20) -> Floats:
    """Equal bins; whole numbers get whole bins, which would otherwise look like a comb."""
    low, high = np.nanmin(values), np.nanmax(values)
    if low == high or np.all(np.isnan(values) | (values == np.rint(values))):
        width = np.ceil((high - low + 1) / bins)
        return np.asarray(low - 0.5 + width * np.arange(np.ceil((high - low + 1) / width) + 1))
    return np.linspace(low, high, bins + 1)

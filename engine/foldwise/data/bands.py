"""Numbers cut into bands, and rounded for reading."""

from collections.abc import Iterable
from itertools import pairwise

import numpy as np

from foldwise.arrays import Floats, Ints
from foldwise.wording import number_text


def bands(values: Floats, count: int, like: Floats | None = None) -> tuple[Ints, tuple[str, ...]]:
    """Up to `count` bands of about equal size, cut at round numbers. Missing values get -1.

    `like` holds other patients' values, whose cuts are to be used.
    """
    known = values[~np.isnan(values)] if like is None else like[~np.isnan(like)]
    quantiles = np.quantile(known, np.arange(1, count) / count, method="lower")
    cuts = np.unique(
        [float(text) for text in rounded(quantiles, np.ptp(np.quantile(known, [0.1, 0.9])) / 3, "")]
    )
    cuts = cuts[(cuts >= known.min()) & (cuts < known.max())]
    if not len(cuts):
        cuts = np.unique(known)[-2:][:1]
    texts = [number_text(cut) for cut in cuts]
    labels = (f"≤ {texts[0]}", *(f"> {low} to {high}" for low, high in pairwise(texts)), f"> {texts[-1]}")
    return np.where(np.isnan(values), -1, np.searchsorted(cuts, values)), labels


def rounded(numbers: Iterable[float], spread: float, thousands: str = ",") -> list[str]:
    """With as many decimals as show two figures of the spread."""
    decimals = max(0, 1 - int(np.floor(np.log10(spread)))) if spread > 0 else 2
    return [f"{number:z{thousands}.{decimals}f}" for number in numbers]

"""Where a scale has its ticks."""

import math

import numpy as np

from foldwise.arrays import Floats


def round_numbers(low: float, high: float, most: float) -> Floats:
    """At most `most` steps, each 1, 2 or 5 times a power of ten."""
    least = (high - low) / max(most, 2)
    power = 10.0 ** math.floor(math.log10(least))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least)
    return step * np.arange(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1, dtype=float)

"""Standardised mean differences, which say how far apart groups are whatever their size."""

from itertools import combinations

import numpy as np

from foldwise.arrays import Floats


def of_numbers(first: Floats, second: Floats) -> float:
    spread = np.sqrt((first.var(ddof=1) + second.var(ddof=1)) / 2)
    return float(abs(first.mean() - second.mean()) / spread)


def of_categories(first: Floats, second: Floats) -> float:
    """Yang and Dalton's: the Mahalanobis distance between the shares of the levels."""
    levels = np.union1d(first, second)[1:]
    shares = [(group[:, None] == levels).mean(axis=0) for group in (first, second)]
    covariance = np.mean([np.diag(share) - np.outer(share, share) for share in shares], axis=0)
    gap = shares[0] - shares[1]
    if not np.isin(first, second).any():
        return np.inf
    return float(np.sqrt(gap @ np.linalg.pinv(covariance) @ gap))


def standardised_difference(groups: list[Floats], categorical: bool) -> float | None:
    """The largest between any two groups, without its sign. None if no two can be compared."""
    between = of_categories if categorical else of_numbers
    with np.errstate(divide="ignore", invalid="ignore"):
        found = [between(*pair) for pair in combinations([each for each in groups if len(each) > 1], 2)]
    largest = np.fmax.reduce(found, initial=np.nan)
    return float(largest) if np.isfinite(largest) else None

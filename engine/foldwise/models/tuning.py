"""Choosing a value from its losses on the inner folds."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from foldwise.arrays import Floats, Ints

BATCHES = 30
FoldLosses = Sequence[tuple[Floats, float]]  # each fold's loss along the grid, and its weight


@dataclass(frozen=True, eq=False)
class Tuning:
    label: str
    log: bool  # the grid is best drawn on a logarithmic axis
    grid: Floats  # from simple to complex
    loss_label: str
    inner_loss: Floats
    inner_se: Floats
    chosen: int
    training_loss: Floats | None = None  # only with `details`
    rival_penalty: float | None = None  # chosen in the same way for a competing event

    @property
    def value(self) -> float:
        return float(self.grid[self.chosen])


def by_fold(losses: Floats, fold: Ints) -> FoldLosses:
    members = [fold == number for number in np.unique(fold)]
    return [(losses[:, held].mean(axis=1), float(held.sum())) for held in members]


def batch_means(losses: Floats, patient: Ints) -> tuple[float, ...]:
    """Their mean is the mean loss. Two models' batches give the standard error of the difference."""
    number = np.unique(patient, return_inverse=True)[1]
    sums = np.bincount(number % BATCHES, losses)
    return tuple((sums * len(sums) / len(losses)).tolist())


def mean_and_se(folds: FoldLosses) -> tuple[Floats, Floats]:
    """As in cv.glmnet."""
    losses, weights = np.array([loss for loss, _ in folds]), np.array([weight for _, weight in folds])
    mean = weights @ losses / weights.sum()
    variance = weights @ np.square(losses - mean) / weights.sum()
    return mean, np.sqrt(variance / max(np.count_nonzero(weights) - 1, 1))


def choose(loss: Floats, se: Floats, rule: str) -> int:
    best = int(loss.argmin())
    return int((loss <= loss[best] + se[best]).argmax()) if rule == "1se" else best

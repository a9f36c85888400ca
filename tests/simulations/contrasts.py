"""Synthetic populations in which one model is truly better than another, by a known amount."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from foldwise.cohort import Cohort, Predictor, Target

TARGET = Target("binary", "y", "y = 1", ("0", "1"))


@dataclass(frozen=True)
class Logistic:
    """Independent normal predictors, and an event in about 30% of patients."""

    effects: tuple[float, ...]
    bend: float = 0.0  # on the square of the last predictor
    kind = "binary"
    rows_each = 1

    @property
    def predictors(self):
        return len(self.effects)

    def draw(self, patients, rng):
        x = rng.normal(size=(patients, self.predictors))
        y = rng.random(patients) < expit(-1 + x @ self.effects + self.bend * (x[:, -1] ** 2 - 1))
        names = tuple(Predictor(f"x{j}") for j in range(self.predictors))
        return Cohort(TARGET, names, x, y.astype(float), np.arange(patients), np.arange(patients))


USUAL = (0.5, 0.4, 0.3, 0.2, 0.1)
MARKER = Logistic((*USUAL, 0.54))  # the last predictor adds 0.044 to the AUC
USELESS_MARKER = Logistic((*USUAL, 0.0))
U_SHAPE = Logistic((*USUAL, 0.0), bend=0.55)
WEAK = Logistic((0.46, 0.37, 0.28, 0.19, 0.1))  # the true risks have an AUC of 0.68
NOISE = Logistic((0.0,) * 5)

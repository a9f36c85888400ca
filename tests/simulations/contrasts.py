"""Populations in which it is known whether a model beats chance, or another model."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit

from foldwise.cohort import Cohort, Predictor, Target
from tests.simulations.real import Real

NEW_PATIENTS = 10_000
TARGET = Target("binary", "y", "y = 1", ("0", "1"))


@dataclass(frozen=True)
class Logistic:
    """Independent normal predictors, and an event in about 30% of patients."""

    label: str
    effects: tuple[float, ...]

    def described(self, patients):
        return f"binary, {patients:,} x {len(self.effects)}, {self.label}"

    def stream(self, patients):
        return [patients, *self.label.encode()]

    def others(self, study, rng):
        return self.draw(NEW_PATIENTS, rng)

    def draw(self, patients, rng):
        x = rng.normal(size=(patients, len(self.effects)))
        y = rng.random(patients) < expit(-1 + x @ self.effects)
        names = tuple(Predictor(f"x{j}") for j in range(len(self.effects)))
        return Cohort(TARGET, names, x, y.astype(float), np.arange(patients), np.arange(patients))


@dataclass(frozen=True)
class Shuffled:
    """Real predictors, with their skew, ties and gaps, beside other patients' outcomes."""

    real: Real

    def described(self, patients):
        return f"{self.real.described(patients)}, outcome shuffled"

    def stream(self, patients):
        return self.real.stream(patients)

    def draw(self, patients, rng):
        return _shuffled(self.real.draw(patients, rng), rng)

    def others(self, study, rng):
        return _shuffled(self.real.others(study, rng), rng)


def _shuffled(cohort, rng):
    return replace(cohort, y=rng.permutation(cohort.y))


USUAL = (0.5, 0.4, 0.3, 0.2, 0.1)
MARKER = Logistic("a marker adds 0.044", (*USUAL, 0.54))  # to the AUC of the true risks
USELESS_MARKER = Logistic("a marker adds nothing", (*USUAL, 0.0))
WEAK = Logistic("true AUC 0.68", (0.46, 0.37, 0.28, 0.19, 0.1))
NOISE = Logistic("no signal", (0.0,) * 5)

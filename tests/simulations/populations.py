"""Synthetic populations whose truth is known, so that any number of new patients can be drawn."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit, ndtri, softmax

from foldwise.cohort import Cohort, Predictor, Target

# The standard deviation of the true linear predictor. For yes/no, the true AUC is about 0.50, 0.68 and 0.83.
SIGNAL = {"none": 0.0, "weak": 0.7, "strong": 1.6}
TRUE_PREDICTORS = 6
CORRELATION = 0.2
WITHIN_PATIENT = 0.8  # the share of variance that a patient's rows have in common
CLASSES = ("a", "b", "c")


@dataclass(frozen=True)
class Population:
    kind: str
    predictors: int
    signal: str
    events: float = 0.3
    rows_each: int = 1
    shared_luck: bool = True  # a patient's rows then mostly share an outcome, as repeated visits do
    skewed: str = ""  # log-normal "predictors" or "outcome", for which a straight line is the wrong model

    @cached_property
    def effects(self):
        """In equal pairs, so that the odd and the even predictors are equally good."""
        effects = np.zeros(self.predictors)
        effects[:TRUE_PREDICTORS] = (3, 3, -2, -2, 1, 1)
        variance = (1 - CORRELATION) * effects @ effects + CORRELATION * effects.sum() ** 2
        return effects * SIGNAL[self.signal] / np.sqrt(variance)

    def draw(self, patients, rng):
        patient = np.repeat(np.arange(patients), self.rows_each)

        def normal(columns):
            common, own = (
                rng.normal(size=(patients, columns))[patient],
                rng.normal(size=(len(patient), columns)),
            )
            return np.sqrt(WITHIN_PATIENT) * common + np.sqrt(1 - WITHIN_PATIENT) * own

        x = np.sqrt(1 - CORRELATION) * normal(self.predictors) + np.sqrt(CORRELATION) * normal(1)
        luck = rng.uniform(1e-9, 1 - 1e-9, patients if self.shared_luck else len(patient))
        luck = luck[patient] if self.shared_luck else luck
        target, y = getattr(self, f"_{self.kind}")(x, luck, rng)
        predictors = tuple(Predictor(f"x{j}") for j in range(self.predictors))
        x = np.exp(x) if self.skewed == "predictors" else x
        y = np.exp(y / 2.7) if self.skewed == "outcome" else y
        return Cohort(target, predictors, x, y, patient, np.arange(len(y)))

    def _intercept(self, risk):
        scores = SIGNAL[self.signal] * ndtri((np.arange(500) + 0.5) / 500)
        return brentq(lambda intercept: risk(intercept + scores).mean() - self.events, -15, 5)

    def _binary(self, x, luck, rng):
        y = luck < expit(self._intercept(expit) + x @ self.effects)
        return Target("binary", "y", "y = 1", ("0", "1")), y.astype(float)

    def _continuous(self, x, luck, rng):
        return Target("continuous", "y", "y"), x @ self.effects + 1.5 * ndtri(luck)

    def _survival(self, x, luck, rng):
        """Proportional hazards; `events` is the risk by time 1, by when a quarter would be censored."""
        scale = 0.7
        intercept = self._intercept(lambda score: -np.expm1(-np.exp(scale * score)))
        event, censoring = (
            -np.log(luck) / np.exp(scale * (intercept + x @ self.effects)),
            rng.uniform(0, 4, len(x)),
        )
        y = np.column_stack([np.minimum(event, censoring), event <= censoring]).astype(float)
        return Target("survival", "y", "y = 1", ("0", "1"), "time", 1.0), y

    def _multiclass(self, x, luck, rng):
        turned = self.effects * np.resize([1, -1], self.predictors)
        risks = softmax(np.column_stack([np.full(len(x), 0.5), x @ self.effects, x @ turned - 0.5]), axis=1)
        y = (luck[:, None] > risks.cumsum(axis=1)[:, :-1]).sum(axis=1)
        return Target("multiclass", "y", "y", CLASSES), y.astype(float)


def with_centres_and_dates(cohort):
    """Three centres and an order of arrival that mean nothing, so that every scheme applies."""
    return replace(cohort, centre=cohort.patient % 3, centre_names=("A", "B", "C"), date=cohort.patient * 1.0)

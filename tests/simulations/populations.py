"""Synthetic populations whose truth is known, so that any number of new patients can be drawn.

To add a kind of outcome, give Population a method `_KIND` that returns its Target and y, and add rows to
`scenarios.py`.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit, logit, ndtri, softmax
from scipy.stats import nbinom

from foldwise.cohort import Cohort, Predictor, Target

# The standard deviation of the true linear predictor. For yes/no, the true AUC is about 0.50, 0.68 and 0.83.
SIGNAL = {"none": 0.0, "weak": 0.7, "strong": 1.6}
TRUE_PREDICTORS = 6
CORRELATION = 0.2
WITHIN_PATIENT = 0.8  # the share of variance that a patient's rows have in common
CLASSES = ("a", "b", "c")
# Standard deviations between centres: of the level of risk, the log strength of effects and the case mix.
BETWEEN_LEVELS, BETWEEN_STRENGTHS, BETWEEN_MEANS = 0.5, 0.2, 0.3
FEWEST_NEW_ROWS, NEW_CENTRES = 6000, 100


@dataclass(frozen=True)
class Population:
    kind: str
    predictors: int
    signal: str
    events: float = 0.3
    rows_each: int = 1
    shared_luck: bool = True  # a patient's rows then mostly share an outcome, as repeated visits do
    skewed: str = ""  # log-normal "predictors" or "outcome", for which a straight line is the wrong model
    centres: int = 0  # drawn from endless others that differ; for a yes/no outcome

    def described(self, patients):
        parts = [self.kind, f"{patients:,} x {self.predictors}"]
        if self.kind in ("binary", "survival", "competing"):
            parts.append(f"{self.events:.0%} events")
        if self.rows_each > 1:
            parts.append(f"{self.rows_each} rows each")
        if self.skewed:
            parts.append(f"skewed {self.skewed}")
        if self.centres:
            parts.append(f"{self.centres} centres")
        return ", ".join([*parts, f"{self.signal} signal".replace("none", "no")])

    def stream(self, patients):
        return [patients, self.predictors]

    def others(self, study, rng):
        population = replace(self, centres=NEW_CENTRES) if self.centres else self
        return population.draw(max(FEWEST_NEW_ROWS, 30 * study.patients) // self.rows_each, rng)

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
        if self.centres:
            return self._in_centres(x, luck, rng)
        target, y = getattr(self, f"_{self.kind}")(x, luck, rng)
        x = np.exp(x) if self.skewed == "predictors" else x
        y = np.exp(y / 2.7) if self.skewed == "outcome" else y
        return Cohort(target, self._predictors, x, y, patient, np.arange(len(y)))

    @property
    def _predictors(self):
        return tuple(Predictor(f"x{j}") for j in range(self.predictors))

    def _in_centres(self, x, luck, rng):
        rows = np.arange(len(x))
        centre, names = rows % self.centres, tuple(map(str, range(self.centres)))
        level, strength = rng.normal(0, [BETWEEN_LEVELS, BETWEEN_STRENGTHS], (self.centres, 2))[centre].T
        x = x + rng.normal(0, BETWEEN_MEANS, (self.centres, self.predictors))[centre]
        y = luck < expit(self._intercept(expit) + level + np.exp(strength) * (x @ self.effects))
        target = Target("binary", "y", "y = 1", ("0", "1"))
        return Cohort(
            target, self._predictors, x, y.astype(float), rows, rows, centre=centre, centre_names=names
        )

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

    def _competing(self, x, luck, rng):
        """As `_survival`, with a commoner rival event that other predictors drive."""
        target, y = self._survival(x, luck, rng)
        rival = rng.exponential(2, len(x)) / np.exp(0.5 * (x @ self.effects[::-1]))
        y[rival < y[:, 0]] = np.column_stack([rival, np.full(len(x), 2)])[rival < y[:, 0]]
        return replace(target, classes=("0", "1", "2")), y

    def _ordinal(self, x, luck, rng):
        """Seven levels, one of them rare."""
        y = np.searchsorted([-2, -1, -0.2, 0, 1, 2.2], x @ self.effects + logit(luck))
        return Target("ordinal", "y", "y", tuple("0123456")), y.astype(float)

    def _count(self, x, luck, rng):
        """Negative binomial, over exposures that differ."""
        exposure = rng.uniform(0.3, 2, len(x))
        count = nbinom.ppf(luck, 2, 2 / (2 + 1.5 * exposure * np.exp(0.4 * x @ self.effects)))
        return Target("count", "y", "y"), np.column_stack([count, exposure])

    def _multiclass(self, x, luck, rng):
        turned = self.effects * np.resize([1, -1], self.predictors)
        risks = softmax(np.column_stack([np.full(len(x), 0.5), x @ self.effects, x @ turned - 0.5]), axis=1)
        y = (luck[:, None] > risks.cumsum(axis=1)[:, :-1]).sum(axis=1)
        return Target("multiclass", "y", "y", CLASSES), y.astype(float)


def with_centres_and_dates(cohort):
    """Three centres and an order of arrival that mean nothing, so that every scheme applies."""
    if cohort.centre is None:
        cohort = replace(cohort, centre=cohort.patient % 3, centre_names=("A", "B", "C"))
    return replace(cohort, date=cohort.patient * 1.0)

"""Whether a Cox model's hazard ratios stay the same over time (Grambsch and Therneau 1994)."""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc

from foldwise.arrays import Floats, Ints
from foldwise.cohort import Cohort
from foldwise.measures.score import Undefined
from foldwise.models.fitted import Fitted
from foldwise.models.regression import SEPARATION
from foldwise.models.terms import Term
from foldwise.models.unpenalised import LARGEST_SCORE, maximise
from foldwise.outcomes.survival.cox import Cause
from foldwise.outcomes.survival.estimators import kaplan_meier
from foldwise.outcomes.survival.family import causes_of
from foldwise.outcomes.survival.learners import FAMILY

SINGULAR = 1e-10


@dataclass(frozen=True)
class Drift:
    """The score test of coefficients that change with time."""

    statistic: float
    df: int

    @property
    def p(self) -> float:
        return float(chdtrc(self.df, self.statistic))


@dataclass(frozen=True, eq=False)
class Proportionality:
    terms: tuple[Term, ...]
    coefficients: Floats
    times: Floats  # of the events
    residuals: Floats  # scaled Schoenfeld residuals by term and event: each estimates the coefficient then
    score: Floats  # of each term's product with time
    variance: Floats  # of those scores, given that the coefficients were estimated

    def test(self, terms: Ints) -> Drift:
        """A term whose events all fall at one time adds nothing, and no degree of freedom."""
        size, direction = np.linalg.eigh(self.variance[np.ix_(terms, terms)])
        real = size > SINGULAR * len(self.times)
        statistic = np.sum((self.score[terms] @ direction[:, real]) ** 2 / size[real])
        return Drift(float(statistic), int(real.sum()))

    def by_predictor(self) -> dict[str, Drift]:
        """A category's indicators, or a spline's terms, are tested together."""
        names = np.array([term.owner for term in self.terms])
        return {str(name): self.test(np.flatnonzero(names == name)) for name in dict.fromkeys(names)}

    @property
    def overall(self) -> Drift:
        return self.test(np.arange(len(self.terms)))


def check_proportionality(fitted: Fitted, cohort: Cohort, cause: int = 0) -> Proportionality:
    """For an unpenalised Cox model and the cohort that it was fitted to. Time is scaled by Kaplan-Meier."""
    used = fitted.model.uses(len(fitted.recipe.terms))
    if SEPARATION in fitted.warnings or not used.any():
        raise Undefined("This model has no finite hazard ratios to check.")
    order, causes = causes_of(cohort.y)
    z = fitted.recipe.apply(cohort.x)
    # Fitted again, because recalibration moves the coefficients off the maximum that the test starts from.
    beta = maximise(FAMILY, z, cohort, np.r_[True, used])[0, cause, 1:][used]
    z, own = z[1:][used][:, order], causes[cause]
    events, _, first, last = own.ties()
    times = own.y[1, events]
    clock = 1 - kaplan_meier(own.y[1], own.y[0]).before(times)
    clock -= clock.mean()
    means, (information, cross, drift) = _moments(
        own, z, np.exp((beta @ z).clip(-LARGEST_SCORE, LARGEST_SCORE)), clock
    )
    running = means.cumsum(axis=1)
    schoenfeld = z[:, events] - (running[:, last] - running[:, first] + means[:, first]) / (last - first + 1)
    inverse, gain = np.linalg.pinv(information), fitted.recipe.gain[used]
    return Proportionality(
        terms=tuple(term for term, kept in zip(fitted.recipe.describe(), used) if kept),
        coefficients=beta * gain,
        times=times,
        residuals=(beta[:, None] + len(events) * inverse @ schoenfeld) * gain[:, None],
        score=schoenfeld @ clock,
        variance=drift - cross @ inverse @ cross,
    )


def _moments(cause: Cause, z: Floats, ratio: Floats, clock: Floats) -> tuple[Floats, Floats]:
    """The mean of each event's risk set; and their covariances summed with weights 1, time and time²."""
    at_risk = cause.efron_sums(ratio)
    means, powers = cause.efron_sums(z * ratio) / at_risk, clock ** np.arange(3)[:, None]
    sums = [
        powers @ (cause.efron_sums(z * (term * ratio)) / at_risk - means * mean).T
        for term, mean in zip(z, means)
    ]
    return means, np.stack(sums, axis=1)

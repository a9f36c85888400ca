"""Censoring weights, which turn time to an event into yes or no at the horizon."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from foldwise.arrays import Flags, Floats, Ints
from foldwise.cohort import Target
from foldwise.measures.sample import Sample
from foldwise.measures.score import Score, Undefined

NOT_FOLLOWED = "None of these patients was followed to the horizon."
STRAY = 0.05  # of the patients who reach the horizon: so few may end on that very day by chance
HAIR = 1e-9  # of the horizon


def horizon_of(target: Target) -> float:
    assert target.horizon is not None
    return target.horizon


def by_horizon(target: Target, y: Floats) -> Flags:
    """Who has the event at or before the horizon."""
    return np.asarray((y[:, 1] == 1) & (y[:, 0] <= horizon_of(target)))


def just_past(horizon: float) -> float:
    return horizon * (1 + HAIR)


def followed_to_horizon(target: Target, y: Floats) -> Floats:
    """With follow-up that ends at the horizon moved just past it: those patients are known to be event-free.

    A few stray ties stay as they are. They count as censored, as in R, and the weights make up for them.
    """
    (time, status), horizon = y.T, horizon_of(target)
    ended = (time == horizon) & (status == 0)
    if np.count_nonzero(ended) <= STRAY * np.count_nonzero(time >= horizon):
        return y
    return np.column_stack([np.where(ended, just_past(horizon), time), status])


def competes(target: Target) -> bool:
    return len(target.classes) > 2


@dataclass(frozen=True, eq=False)
class Censoring:
    """The Kaplan-Meier curve of censoring, G, among a sample's rows. On a shared day events come first.

    Its steps are the distinct times of censoring up to the horizon.
    """

    lost: Floats  # the weight censored at each step
    kept: Floats  # the weight that goes on from it
    passed: Ints  # how many steps each row goes on from
    known: Flags  # the rows whose state at the horizon is known
    weight: Floats

    @classmethod
    def of(cls, sample: Sample) -> "Censoring":
        time, status = sample.y.T
        known = (status > 0) | (time > horizon_of(sample.target))
        steps = np.unique(time[~known])
        passed = steps.searchsorted(time)
        lost = np.bincount(passed, sample.weight * ~known, len(steps) + 1)[:-1].astype(float)
        leaving = np.bincount(passed, sample.weight, len(steps) + 1)
        return cls(lost, leaving[::-1].cumsum()[::-1][1:], passed, known, sample.weight)

    @property
    def inverse(self) -> Floats:
        """1 / G just before each row's time, or at the horizon if that is sooner."""
        growth = np.divide(self.lost, self.kept, out=np.zeros(len(self.lost)), where=self.kept > 0)
        return np.append(1.0, np.cumprod(1 + growth))[self.passed]

    @property
    def weights(self) -> Floats:
        """The known rows stand in for those who were censored before them."""
        if not self.kept.all():
            raise Undefined(NOT_FOLLOWED)
        return self.inverse * self.known

    def estimated(self, given_weights: Floats) -> Floats:
        """Every row's influence, through G too, from that of the known rows with their weights as given."""
        influence = np.zeros(len(self.known))
        influence[self.known] = given_weights
        beyond = np.bincount(self.passed, influence, len(self.lost) + 1)[::-1].cumsum()[::-1][1:]
        if_lost = beyond / (self.kept + self.lost)
        if_kept = np.append(0.0, np.cumsum(if_lost * self.lost / self.kept))
        own = np.append(if_lost, 0.0)[self.passed] * ~self.known
        return np.asarray(influence + self.weight * (own - if_kept[self.passed]))


def as_yes_or_no(sample: Sample, weights: Floats | None = None) -> Sample:
    """The rows whose state at the horizon is known. A competing event counts as no event."""
    weights = Censoring.of(sample).weights if weights is None else weights
    event = by_horizon(sample.target, sample.y).astype(float)
    known = replace(sample, y=event, sampling=sample.sampling * weights).take(np.flatnonzero(weights))
    return replace(known, equal_folds=sample.equal_folds)


def at_horizon(score: Callable[[Sample], Score]) -> Callable[[Sample], Score]:
    """A measure of a yes/no outcome, weighted for censoring."""

    def weighted(sample: Sample) -> Score:
        censoring = Censoring.of(sample)
        found = score(as_yes_or_no(sample, censoring.weights))
        if not isinstance(found.influence, np.ndarray):
            return found
        return replace(found, influence=censoring.estimated(found.influence))

    return weighted

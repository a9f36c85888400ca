"""Estimates that need no model. `status` is 0 for censored, 1 for the event and 2 for a competing event."""

from dataclasses import dataclass

import numpy as np

from foldwise.arrays import Floats


@dataclass(frozen=True, eq=False)
class Steps:
    """A step function of time. `values[0]` holds before the first time, `values[i + 1]` from `times[i]`."""

    times: Floats
    values: Floats

    def at(self, time: Floats | float) -> Floats:
        return self.values[self.times.searchsorted(time, side="right")]

    def before(self, time: Floats | float) -> Floats:
        return self.values[self.times.searchsorted(time, side="left")]


@dataclass(frozen=True, eq=False)
class LifeTable:
    times: Floats  # each distinct one
    at_risk: Floats
    censored: Floats
    events: Floats
    competing: Floats


def life_table(time: Floats, status: Floats) -> LifeTable:
    times, place = np.unique(time, return_inverse=True)
    counts = np.bincount(3 * place + status.astype(np.int64), minlength=3 * len(times)).reshape(-1, 3)
    censored, events, competing = counts.T.astype(float)
    return LifeTable(times, (censored + events + competing)[::-1].cumsum()[::-1], censored, events, competing)


def _remaining(table: LifeTable, lost: Floats, at_risk: Floats) -> Steps:
    return Steps(table.times, np.r_[1.0, np.cumprod(1 - lost / np.maximum(at_risk, 1))])


def kaplan_meier(time: Floats, status: Floats) -> Steps:
    """The chance of being free of every kind of event."""
    table = life_table(time, status)
    return _remaining(table, table.events + table.competing, table.at_risk)


def aalen_johansen(time: Floats, status: Floats) -> Steps:
    """The cumulative incidence of the event, which is 1 - Kaplan-Meier when nothing competes."""
    table = life_table(time, status)
    free = _remaining(table, table.events + table.competing, table.at_risk).values[:-1]
    return Steps(table.times, np.r_[0.0, np.cumsum(free * table.events / table.at_risk)])


def censoring_curve(time: Floats, status: Floats) -> Steps:
    """G, the chance of still being followed. Events come before censorings on a shared day."""
    table = life_table(time, status)
    return _remaining(table, table.censored, table.at_risk - table.events - table.competing)


def censoring_weights(time: Floats, status: Floats, horizon: float) -> Floats:
    """1 / G(T-) after either event by the horizon, 1 / G(horizon) if followed beyond it, and otherwise 0."""
    followed = censoring_curve(time, status)
    chance = np.where(time > horizon, followed.at(horizon), followed.before(time))
    return np.where((time > horizon) | (status > 0), 1 / chance, 0.0)

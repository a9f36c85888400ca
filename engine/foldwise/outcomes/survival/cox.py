"""The partial likelihood of one cause, and cumulative incidence from the models of two."""

from dataclasses import dataclass, replace

import numpy as np

from foldwise.arrays import Flags, Floats, Ints
from foldwise.compiled import kernel
from foldwise.models.likelihoods import BRESLOW, EFRON, JUMP, PARTS, RESIDUAL, SHARE, differentiate
from foldwise.models.links import inside
from foldwise.models.model import Weighted, weighted_sums


def latest_first(time: Floats) -> Ints:
    return np.argsort(-time, kind="stable")


@dataclass(frozen=True, eq=False)
class Cause:
    """One kind of event among patients ordered latest first, as every argument must be."""

    y: Floats  # the event indicator, and the time

    def parts(self, likelihood: int, eta: Floats) -> Floats:
        parts = np.empty((PARTS, 1, len(eta)))
        differentiate(likelihood, np.array(eta, ndmin=2), self.y, parts)
        return parts[:, 0]

    def hazard_steps(self, likelihood: int, eta: Floats) -> Floats:
        """The baseline hazard's step at each patient's time, given once for tied patients."""
        return np.asarray(self.parts(likelihood, eta)[JUMP])

    def martingale_residuals(self) -> Floats:
        return np.asarray(self.parts(BRESLOW, np.zeros(self.y.shape[1]))[RESIDUAL])

    def ties(self) -> tuple[Ints, Ints, Ints, Ints]:
        """The events; for each, the last patient at risk, and the first and last event at the same time."""
        events, time = self.y[0].nonzero()[0], -self.y[1]
        own = time[events]
        last_at_risk = time.searchsorted(own, side="right") - 1
        return events, last_at_risk, own.searchsorted(own), own.searchsorted(own, side="right") - 1

    def efron_sums(self, values: Floats) -> Floats:
        """For each event, the sum over its risk set less the part of the tied events that went before."""
        events, last_at_risk, first, last = self.ties()
        failing = values[..., events].cumsum(axis=-1)
        tied = failing[..., last] - failing[..., first] + values[..., events[first]]
        gone = (np.arange(len(events)) - first) / (last - first + 1)
        return np.asarray(values.cumsum(axis=-1)[..., last_at_risk] - gone * tied)

    def efron_deviance(self, eta: Floats) -> float:
        eta = eta.clip(-300, 300)
        return 2 * float(np.log(self.efron_sums(np.exp(eta))).sum() - eta @ self.y[0])

    def added_deviance(self, eta: Floats, held: Flags) -> Floats:
        """For each row of `eta`, what the held patients add to Breslow's deviance of the others."""
        shares, kept = np.exp(eta.clip(-300, 300)), (~held).nonzero()[0]
        others = Cause(self.y[:, kept])._log_risk_sets(shares.take(kept, axis=1))
        return np.asarray(2 * (self._log_risk_sets(shares) - others - eta @ (self.y[0] * held)))

    def _log_risk_sets(self, shares: Floats) -> Floats:
        """Summed over the events, against the saturated model."""
        _, last_at_risk, first, last = self.ties()
        at_risk = shares.cumsum(axis=-1).take(last_at_risk, axis=-1)
        return np.asarray(np.log(at_risk).sum(axis=1) - np.log(last - first + 1).sum())

    def information_and_scores(self, eta: Floats, z: Floats) -> tuple[Floats, Floats]:
        """Efron's, with a column of score residuals for each patient."""
        events, last_at_risk, first, last = self.ties()
        parts = self.parts(EFRON, eta)
        share, expected = parts[SHARE], self.y[0] - parts[RESIDUAL]
        at_risk = self.efron_sums(share)
        means = self.efron_sums(z * share) / at_risk

        def over_ties(values: Floats) -> Floats:
            totals = values.cumsum(axis=1)
            return np.asarray(totals[:, last] - totals[:, first] + values[:, first])

        gone = (np.arange(len(events)) - first) / (last - first + 1)
        drift = np.zeros_like(z)
        np.add.at(drift.T, last_at_risk, (means / at_risk).T)
        drift = drift[:, ::-1].cumsum(axis=1)[:, ::-1]
        drift[:, events] -= over_ties(means * gone / at_risk)
        scores = z * parts[RESIDUAL] + drift * share
        scores[:, events] -= over_ties(means) / (last - first + 1)
        return (z * expected) @ z.T - means @ means.T, scores


@kernel
def _incidence(ratios: Floats, steps: Floats) -> Floats:
    risk = np.zeros((ratios.shape[0], 1, ratios.shape[2]))
    for g in range(ratios.shape[0]):
        free, taken, ratio, rival = np.ones(ratios.shape[2]), risk[g, 0], ratios[g, 0], ratios[g, 1]
        for t in range(steps.shape[2]):
            step, rival_step = steps[g, 0, t], steps[g, 1, t]
            for i in range(len(free)):
                either = step * ratio[i] + rival_step * rival[i]
                taken[i] += free[i] * step * ratio[i] / max(either, 1.0)
                free[i] *= max(1.0 - either, 0.0)
    return risk


@dataclass(frozen=True, eq=False)
class Incidence(Weighted, tag="cause-specific-cox"):
    """Cause-specific Cox models combined by the product limit. exp(intercept) is a cumulative hazard."""

    times: Floats
    steps: Floats  # the share of that hazard at each time, by grid value, cause and time

    def predict(self, z: Floats) -> Floats:
        return inside(_incidence(np.exp(weighted_sums(self.beta, z).clip(max=300)), self.steps))

    def at(self, index: int) -> "Incidence":
        return replace(self, beta=self.beta[[index]], steps=self.steps[[index]])

    def hazards(self) -> tuple[Floats, Floats]:
        return self.times, self.steps[0]

"""Whether risks at the horizon can be taken at face value."""

import math
from dataclasses import replace

import numpy as np

from foldwise.arrays import Flags, Floats, Ints
from foldwise.compiled import kernel
from foldwise.measures.sample import Sample
from foldwise.measures.score import Score, Undefined, mean, proportion, with_variance
from foldwise.measures.slopes import in_strata, less_biased
from foldwise.models.links import EDGE, LINKS
from foldwise.outcomes.binary import calibration as binary
from foldwise.outcomes.survival.censoring import Censoring, as_yes_or_no, at_horizon, competes, horizon_of

WEIGHTING_GROUPS = 5
NEWTON_STEPS = 100
LARGEST_SCORE = 300  # its exponential is still a number

observed_risk = at_horizon(lambda sample: proportion(sample.y, np.ones(len(sample)), sample))


def observed_to_expected(sample: Sample) -> Score:
    """The weighted share of events is 1 - Kaplan-Meier exactly, or Aalen-Johansen with competing events."""
    observed = observed_risk(sample)
    if observed.value == 0:
        raise Undefined("None of these patients had the event by the horizon.")
    return observed / mean(sample.p, sample.weight).value


def risk_group(sample: Sample, groups: int) -> Ints:
    """Equal groups of rising prediction, from 0 up. Ties stay together, so there may be fewer."""
    breaks = binary.weighted_quantile(sample.p, sample.weight, np.arange(1, groups) / groups)
    # A break at the very top would divide nobody, as for a test that most patients are positive on.
    below_top = sample.p.max(where=sample.p < sample.p.max(), initial=-np.inf)
    return np.unique(np.searchsorted(np.minimum(breaks, below_top), sample.p), return_inverse=True)[1]


def for_smoothing(sample: Sample) -> Sample:
    """Weighted within fifths of risk, so that a curve stays right when censoring depends on risk."""
    group, weights = risk_group(sample, WEIGHTING_GROUPS), np.empty(len(sample))
    try:
        for member in range(group.max() + 1):
            weights[group == member] = Censoring.of(sample.take(group == member)).weights
    except Undefined:
        return as_yes_or_no(sample)
    return as_yes_or_no(sample, weights)


def ici(sample: Sample) -> Score:
    found = binary.ici(for_smoothing(sample))
    influence = np.zeros(len(sample))
    influence[Censoring.of(sample).known] = found.influence
    return replace(found, influence=influence)


def ici_if_calibrated(sample: Sample) -> Score:
    return binary.gap_if_calibrated(for_smoothing(sample))


def calibration_slope(sample: Sample) -> Score:
    if not competes(sample.target):
        return _cox_slope(sample)
    # Cumulative incidence is not a hazard, so a Cox slope would differ from 1 even for the true risks.
    found = at_horizon(binary.calibration_slope)(sample)
    return replace(found, note="With competing events this is the logistic slope at the horizon.")


def _beyond_scale(sample: Sample) -> Flags:
    """Risks that round to 1 have lost their linear predictor. They count only if one proved wrong."""
    certain = (sample.p >= 1 - EDGE) & (sample.scores is None)
    return np.asarray(certain & ~np.any(certain & (sample.y[:, 0] > horizon_of(sample.target))))


def _cox_slope(sample: Sample) -> Score:
    """Cox regression on the complementary log-log of the risk."""
    time, status = sample.y.T
    if not (status == 1).any():
        raise Undefined("None of these patients had the event.")
    lost = _beyond_scale(sample)
    if lost.all():
        raise Undefined(binary.NO_SPREAD)
    kept = replace(sample.take(~lost), equal_folds=sample.equal_folds)
    from_risks = LINKS["cloglog"].score(np.maximum(kept.p, binary.RISK_LIMIT))
    x, stratum = in_strata(from_risks if kept.scores is None else kept.scores, kept)
    order = np.lexsort((-kept.y[:, 0], stratum))
    rows = np.flatnonzero(~lost)[order]
    slope, information, residual = _maximise(
        x[order], time[rows], status[rows] == 1, kept.weight[order], stratum[order]
    )
    influence = np.zeros(len(sample))
    influence[rows] = residual / information
    note = "Patients whose risk rounds to 1 are left out of it." if lost.any() else ""
    return less_biased(with_variance(Score(slope, influence, note=note), 1 / information, sample), sample)


def _maximise(
    x: Floats, time: Floats, event: Flags, weight: Floats, fold: Ints
) -> tuple[float, float, Floats]:
    """Newton's method, kept between the slopes known to be too low and too high."""
    widest = float(np.abs(x).max(initial=0))
    if widest < 1e-8:
        raise Undefined(binary.NO_SPREAD)
    slope, low, high = 0.0, -math.inf, math.inf
    for _ in range(NEWTON_STEPS):
        information, residual = _cox_derivatives(slope, x, time, event, weight, fold)
        if not information > 1e-9 * widest**2 or abs(slope) * widest > LARGEST_SCORE:
            break
        step = float(residual.sum()) / information
        if abs(step) * widest < 1e-7:
            return slope + step, information, residual
        low, high = (slope, high) if step > 0 else (low, slope)
        slope += math.copysign(min(abs(step), abs(slope) + 8 / widest), step)
        slope = slope if low < slope < high else (low + high) / 2
    raise Undefined("The risks order the events perfectly, or too few can be compared, for a finite slope.")


@kernel
def _cox_derivatives(
    slope: float, x: Floats, time: Floats, event: Flags, weight: Floats, fold: Ints
) -> tuple[float, Floats]:
    """The information and each row's score, with Efron's ties. Rows come by fold, the latest first."""
    n, information = len(x), 0.0
    ratio, residual = weight * np.exp(slope * x), np.zeros(n)
    hazard, drift = np.zeros(n), np.zeros(n)  # steps of the baseline hazard, and of that times the mean x
    at_risk, failing, first = np.zeros(3), np.zeros(3), 0
    while first < n:
        if first > 0 and fold[first] != fold[first - 1]:
            at_risk[:] = 0
        end, events, mass = first, 0, 0.0
        failing[:] = 0
        while end < n and time[end] == time[first] and fold[end] == fold[first]:
            moment = ratio[end]
            for power in range(3):
                at_risk[power] += moment
                failing[power] += moment * event[end]
                moment *= x[end]
            events, mass, end = events + event[end], mass + weight[end] * event[end], end + 1
        centre, spared, spared_drift = 0.0, 0.0, 0.0
        for earlier in range(events):
            gone = earlier / events
            total = at_risk[0] - gone * failing[0]
            average, step = (at_risk[1] - gone * failing[1]) / total, mass / events / total
            information += mass / events * ((at_risk[2] - gone * failing[2]) / total - average**2)
            hazard[end - 1] += step
            drift[end - 1] += step * average
            centre += average / events
            spared, spared_drift = spared + gone * step, spared_drift + gone * step * average
        for i in range(first, end):
            if event[i]:
                residual[i] = weight[i] * (x[i] - centre) + ratio[i] * (x[i] * spared - spared_drift)
        first = end
    for i in range(n - 1, -1, -1):
        if i + 1 < n and fold[i + 1] == fold[i]:
            hazard[i] += hazard[i + 1]
            drift[i] += drift[i + 1]
        residual[i] -= ratio[i] * (x[i] * hazard[i] - drift[i])
    return information, residual

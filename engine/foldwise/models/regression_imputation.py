"""Filling a gap with what the other predictors lead one to expect. The outcome plays no part.

Every regression follows from one covariance matrix, which is learnt from incomplete rows too, by the EM
algorithm. Arrays have one row a predictor or term.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from foldwise.arrays import Flags, Floats, Ints
from foldwise.compiled import kernel
from foldwise.models.terms import NUMBER, Terms, make_terms

ROUNDS = 5  # of filling, for a patient with several gaps
MOST_TERMS = 60  # the work grows with their cube
FEWEST_PATIENTS = 5  # behind any average that a model keeps, since models are shared
EM_STEPS, EM_TOLERANCE = 30, 3e-3  # of a correlation
PRIOR_ROWS = 1.0  # for each term: imaginary patients in whom the terms are unrelated

Levels = dict[int, Ints]  # those seen of each category, the first being its reference


@dataclass(frozen=True, eq=False)
class Regressions:
    """A missing term starts at its mean. Then, ROUNDS times over, each missing term in turn becomes its
    regression on all the terms as they stand, kept between `low` and `high`."""

    terms: Terms  # numbers as they are, and an indicator for each level but the reference
    mean: Floats
    covariance: Floats
    low: Floats
    high: Floats

    @cached_property
    def coefficients(self) -> Floats:
        """A row for each term: the intercept, then the slopes, which are 0 within its own predictor."""
        deviation = np.sqrt(self.covariance.diagonal())
        precision = np.linalg.inv(self.covariance / np.outer(deviation, deviation))
        own = self.terms.source[:, None] == self.terms.source
        slopes = -np.linalg.solve(precision * own, precision * ~own) * deviation[:, None] / deviation
        return np.column_stack([self.mean - slopes @ self.mean, slopes])

    def filled(self, raw: Floats) -> Floats:
        """The terms of patients whose predictors are `raw`. A missing level is a chance of each."""
        values = term_values(self.terms, raw)
        _fill(values, self.coefficients, self.mean, self.low, self.high)
        return values

    def among(self, predictors: list[int]) -> "Regressions":
        """The regressions of these predictors on each other alone."""
        kept = np.isin(self.terms.source, predictors)
        if kept.all():
            return self
        return replace(
            self,
            terms=Terms(self.terms.source[kept], self.terms.level[kept]),
            mean=self.mean[kept],
            covariance=self.covariance[np.ix_(kept, kept)],
            low=self.low[kept],
            high=self.high[kept],
        )


@kernel
def _fill(values: Floats, coefficients: Floats, mean: Floats, low: Floats, high: Floats) -> None:
    """In place, a patient at a time, so that equal patients get equal values."""
    terms, gaps = len(values), np.empty(len(values), dtype=np.int64)
    for i in range(values.shape[1]):
        count = 0
        for t in range(terms):
            if np.isnan(values[t, i]):
                values[t, i], gaps[count] = mean[t], t
                count += 1
        for _ in range(ROUNDS if count > 1 else 1):
            for t in gaps[:count]:
                expected = coefficients[t, 0]
                for other in range(terms):
                    expected += coefficients[t, 1 + other] * values[other, i]
                values[t, i] = min(max(expected, low[t]), high[t])


def term_values(terms: Terms, raw: Floats) -> Floats:
    """NaN for every term of a missing predictor."""
    values = terms.expand(raw)[1:]
    if (indicators := terms.level != NUMBER).any():
        values[indicators] = np.where(np.isnan(raw[terms.source[indicators]]), np.nan, values[indicators])
    return values


def recorded_means(raw: Floats) -> Floats:
    """0 where nothing is recorded."""
    gaps = np.isnan(raw)
    return np.asarray(np.where(gaps, 0, raw).sum(axis=1) / np.maximum(raw.shape[1] - gaps.sum(axis=1), 1))


def unit_deviations(values: Floats) -> Floats:
    """Centred rows of length 1 with 0 in the gaps, whose products are roughly correlations."""
    centred = np.nan_to_num(values - recorded_means(values)[:, None])
    return np.asarray(centred / np.maximum(np.linalg.norm(centred, axis=1, keepdims=True), 1e-300))


def taking_part(raw: Floats, levels: Levels, most_terms: int) -> Ints:
    """All the predictors or, of too many, those with most gaps and those most like them."""
    terms = make_terms(np.arange(len(raw)), levels)
    if len(terms) <= most_terms:
        return np.arange(len(raw))
    widths, gaps = np.bincount(terms.source, minlength=len(raw)), np.isnan(raw).sum(axis=1)
    by_gaps = np.argsort(-gaps, kind="stable")
    by_gaps = by_gaps[(gaps[by_gaps] > 0) & (widths[by_gaps] <= most_terms // 2)]
    targets = by_gaps[widths[by_gaps].cumsum() <= 2 * most_terms // 3]
    likeness = np.zeros(len(raw))
    if len(targets):
        unit = unit_deviations(term_values(terms, raw))
        correlations = np.abs(unit @ unit[np.isin(terms.source, targets)].T)
        np.maximum.at(likeness, terms.source, correlations.max(axis=1, initial=0))
    likeness[targets] = np.inf
    ranked = np.argsort(-likeness, kind="stable")
    ranked = ranked[widths[ranked] <= most_terms // 2]
    return np.sort(ranked[widths[ranked].cumsum() <= most_terms])


def learn_regressions(raw: Floats, levels: Levels) -> Regressions:
    terms = make_terms(taking_part(raw, levels, MOST_TERMS), levels)
    values = term_values(terms, raw)
    mean, recorded = recorded_means(values), np.count_nonzero(~np.isnan(values), axis=1)
    ranked, ends = np.sort(values, axis=1), np.arange(FEWEST_PATIENTS)
    lowest = ranked.take(ends, axis=1, mode="clip")
    highest = np.take_along_axis(ranked, np.maximum(recorded[:, None] - 1 - ends, 0), axis=1)
    # A term in which only a few patients stand out would give away their other values.
    related = (lowest[:, -1] < highest[:, -1]) & ~_beside_rare_reference(terms, mean * recorded, recorded)
    covariance, low, high = np.eye(len(terms)), mean.copy(), mean.copy()
    low[related], high[related] = lowest[related].mean(axis=1), highest[related].mean(axis=1)
    if related.any():
        centred = values[related] - mean[related, None]
        deviation = np.sqrt(recorded_means(centred**2))
        shift, correlation = _maximise_likelihood(centred / deviation[:, None])
        mean[related] = np.clip(mean[related] + shift * deviation, low[related], high[related])
        covariance[np.ix_(related, related)] = correlation * np.outer(deviation, deviation)
    return Regressions(terms=terms, mean=mean, covariance=covariance, low=low, high=high)


def _beside_rare_reference(terms: Terms, counts: Floats, recorded: Ints) -> Flags:
    """The next rarest level where the reference is rare: all the others would give it by subtraction."""
    flagged = np.zeros(len(terms), dtype=bool)
    for source in np.unique(terms.source[terms.level != NUMBER]):
        common = np.flatnonzero((terms.source == source) & (counts.round() >= FEWEST_PATIENTS))
        if len(common) and recorded[common[0]] - counts[common].sum().round() < FEWEST_PATIENTS:
            flagged[common[counts[common].argmin()]] = True
    return flagged


def _maximise_likelihood(standardised: Floats) -> tuple[Floats, Floats]:
    """The mean and covariance of a normal model, with the correlations shrunk a little."""
    terms, rows = standardised.shape
    gaps = np.isnan(standardised)
    order = np.lexsort(np.packbits(gaps, axis=0))  # patients with the same gaps share their algebra
    patients, gaps = np.nan_to_num(standardised.T[order]), np.ascontiguousarray(gaps.T[order])
    shrinkage = np.where(np.eye(terms), 1, rows / (rows + PRIOR_ROWS * terms))
    mean, covariance = np.zeros(terms), patients.T @ patients / rows * shrinkage
    np.fill_diagonal(covariance, 1)
    for _ in range(EM_STEPS if gaps.any() else 0):
        unexplained = _expect(patients, gaps, mean, np.linalg.inv(covariance))
        mean, before = np.ones(rows) @ patients / rows, covariance
        covariance = ((patients.T @ patients + unexplained) / rows - np.outer(mean, mean)) * shrinkage
        if np.abs(covariance - before).max() < EM_TOLERANCE:
            break
    return mean, covariance


@kernel
def _expect(patients: Floats, gaps: Flags, mean: Floats, precision: Floats) -> Floats:
    """Puts each gap's expectation in place. Returns the sum of the covariances about those."""
    terms = len(mean)
    unexplained, spread = np.zeros((terms, terms)), np.empty((terms, terms))
    missing, pull = np.empty(terms, dtype=np.int64), np.empty(terms)
    for i in range(len(patients)):
        count, alike = 0, i > 0
        for t in range(terms):
            alike = alike and gaps[i, t] == gaps[i - 1, t]
            missing[count] = t
            count += gaps[i, t]
        if not alike:
            _invert_part(precision, missing[:count], spread)
        for a in range(count):
            total = 0.0
            for t in range(terms):
                total += precision[missing[a], t] * (patients[i, t] - mean[t])
            pull[a] = total
        for a in range(count):
            gap = np.uint64(missing[a])  # unsigned, so that numba does not check for a negative index
            expected = patients[i, gap]
            for b in range(count):
                expected -= spread[a, b] * pull[b]
                unexplained[gap, np.uint64(missing[b])] += spread[a, b]
            patients[i, gap] = expected
    return unexplained


@kernel
def _invert_part(matrix: Floats, part: Ints, inverse: Floats) -> None:
    """Gauss-Jordan elimination into the corner of `inverse`: LAPACK is slow on so small a matrix."""
    count = len(part)
    for a in range(count):
        for b in range(count):
            inverse[a, b] = matrix[part[a], part[b]]
    for pivot in range(count):
        scale, inverse[pivot, pivot] = 1 / inverse[pivot, pivot], 1.0
        for b in range(count):
            inverse[pivot, b] *= scale
        for a in range(count):
            if a != pivot:
                factor, inverse[a, pivot] = inverse[a, pivot], 0.0
                for b in range(count):
                    inverse[a, b] -= factor * inverse[pivot, b]

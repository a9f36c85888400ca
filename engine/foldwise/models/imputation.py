"""Filling gaps from the training patients alone. Arrays have one row a predictor."""

from dataclasses import dataclass, replace

import numpy as np

from foldwise.arrays import Flags, Floats, Ints
from foldwise.models.model import weighted_sums
from foldwise.models.terms import NUMBER, Terms, make_terms, standardise
from foldwise.stopping import checkpoint

ROUNDS = 5
HELPERS = 15  # the most correlated terms, from which a predictor is regressed


@dataclass(frozen=True, eq=False)
class Guess:
    """A ridge regression of one predictor, or of each of its levels, on others."""

    target: int
    helpers: Terms
    beta: Floats
    values: Floats  # a category's levels, or the range of a number

    def fill(self, complete: Floats, gaps: Flags) -> None:
        sums = weighted_sums(self.beta, self.helpers.expand(complete[:, gaps]))[0]
        guessed = self.values[sums.argmax(axis=0)] if len(sums) > 1 else sums[0].clip(*self.values)
        complete[self.target, gaps] = guessed


@dataclass(frozen=True, eq=False)
class Imputer:
    fill: Floats  # each predictor's median or commonest level
    categories: Ints
    seen: Flags  # by category and level, with a last column for all that lies beyond
    guesses: tuple[Guess, ...] = ()

    def complete(self, raw: Floats) -> Flags:
        """Fills `raw` in place, and says where. A level unseen in training counts as a gap."""
        gaps: Flags = ~np.isfinite(raw)
        if len(self.categories):
            level = np.fmin(raw[self.categories], self.seen.shape[1] - 1).astype(np.int64)
            gaps[self.categories] = ~self.seen[np.arange(len(level))[:, None], np.maximum(level, -1)]
        if gaps.any():
            np.copyto(raw, self.fill[:, None], where=gaps)
            needed = [guess for guess in self.guesses if gaps[guess.target].any()]
            for guess in needed * ROUNDS:
                guess.fill(raw, gaps[guess.target])
        return gaps

    def levels(self) -> dict[int, Ints]:
        return {j: seen.nonzero()[0] for j, seen in zip(self.categories.tolist(), self.seen)}


def medians(raw: Floats) -> Floats:
    """Of the values present; 0 where there are none."""
    n = raw.shape[1]
    if not np.isnan(raw).any():  # selecting is quicker than sorting
        halves = np.partition(raw, n // 2, axis=1)
        return np.asarray((halves[:, : (n + 1) // 2].max(axis=1) + halves[:, n // 2]) / 2)
    ordered, rows, present = np.sort(raw, axis=1), np.arange(len(raw)), n - np.isnan(raw).sum(axis=1)
    ordered[present == 0] = 0
    return np.asarray((ordered[rows, (present - 1) // 2] + ordered[rows, present // 2]) / 2)


def learn_simple(raw: Floats, level_counts: Ints, *, numbers_needed: bool) -> Imputer:
    fill = medians(raw) if numbers_needed else np.zeros(len(raw))
    categories = level_counts.nonzero()[0]
    if not len(categories):
        return Imputer(fill, categories, np.zeros((0, 1), dtype=bool))
    width = int(level_counts.max()) + 1
    cells = np.fmin(raw[categories], width - 1).astype(np.int64) + width * np.arange(len(categories))[:, None]
    counts = np.bincount(cells.ravel(), minlength=width * len(categories)).reshape(-1, width)
    counts[:, -1] = 0
    fill[categories] = counts.argmax(axis=1)
    return Imputer(fill, categories, counts > 0)


def learn_iterative(raw: Floats, simple: Imputer) -> Imputer:
    """Chained regressions that never see the outcome, so new patients are filled in the same way."""
    complete, levels = raw.copy(), simple.levels()
    gaps = simple.complete(complete)
    terms = make_terms(np.arange(len(raw)), levels)
    guesses: dict[int, Guess] = {}
    gapped = np.flatnonzero(gaps.any(axis=1)).tolist()
    for targets in [gapped] * (ROUNDS - 1) + [range(len(raw))]:
        z = terms.expand(complete)
        centre, gain = standardise(z)
        for j in targets:
            checkpoint()
            own, present = terms.source == j, ~gaps[j]
            if not gain[own].any():
                continue
            likeness = np.abs(z[1:] @ (z[1:][own] * present).T).max(axis=1)
            others = (~own & (gain > 0)).nonzero()[0]
            helpers = np.sort(others[np.argsort(-likeness[others], kind="stable")[:HELPERS]])
            known = complete[j, present]
            values = levels[j].astype(float) if j in levels else np.array([known.min(), known.max()])
            wanted = known == values[:, None] if j in levels else known[None]
            beta = _ridge(z[np.r_[0, 1 + helpers]][:, present], wanted.astype(float))
            guesses[j] = Guess(
                j,
                Terms(terms.source[helpers], terms.level[helpers]),
                in_original_units(beta, centre[helpers], gain[helpers])[None],
                values,
            )
            guesses[j].fill(complete, gaps[j])
            level = terms.level[own, None]
            filled = np.where(level == NUMBER, complete[j], complete[j] == level)
            z[1:][own] = (filled - centre[own, None]) * gain[own, None]
    return replace(simple, guesses=tuple(guesses[j] for j in sorted(guesses)))


def _ridge(z: Floats, wanted: Floats) -> Floats:
    penalty = np.diag(np.r_[0.0, np.full(len(z) - 1, len(z) - 1.0)])
    return np.asarray(np.linalg.solve(z @ z.T + penalty, z @ wanted.T).T)


def in_original_units(beta: Floats, centre: Floats, gain: Floats) -> Floats:
    """Coefficients of standardised terms, intercept first along the last axis, for the terms as they were."""
    original = beta.copy()
    original[..., 1:] *= gain
    original[..., 0] -= original[..., 1:] @ centre
    return original

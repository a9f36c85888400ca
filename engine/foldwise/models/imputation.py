"""Filling gaps from the training patients alone. Arrays have one row a predictor."""

from dataclasses import dataclass, replace

import numpy as np

from foldwise.arrays import Flags, Floats, Ints
from foldwise.models.model import weighted_sums
from foldwise.models.regression_imputation import ROUNDS, Regressions
from foldwise.models.terms import NUMBER, Chances, Terms


@dataclass(frozen=True, eq=False)
class Guess:
    """A regression of one predictor, or of each of its levels, on others. Only format 1 files hold these."""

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
    fill: Floats  # each predictor's commonest level, or its median; beside regressions, its mean
    categories: Ints
    seen: Flags  # by category and level, with a last column for all that lies beyond
    guesses: tuple[Guess, ...] = ()
    regressions: Regressions | None = None

    def regressing(self, means: Floats, regressions: Regressions) -> "Imputer":
        fill, numbers = means.copy(), regressions.terms.level == NUMBER
        fill[regressions.terms.source[numbers]] = regressions.mean[numbers]
        fill[self.categories] = self.fill[self.categories]
        return replace(self, fill=fill, regressions=regressions)

    def complete(self, raw: Floats) -> Chances:
        """Fills `raw` in place. A level unseen in training becomes the commonest."""
        missing: Flags = ~np.isfinite(raw)
        gaps = missing.copy()
        if len(self.categories):
            level = np.fmin(raw[self.categories], self.seen.shape[1] - 1).astype(np.int64)
            gaps[self.categories] = ~self.seen[np.arange(len(level))[:, None], np.maximum(level, -1)]
        if not gaps.any():
            return {}
        np.copyto(raw, self.fill[:, None], where=gaps)
        for guess in [guess for guess in self.guesses if gaps[guess.target].any()] * ROUNDS:
            guess.fill(raw, gaps[guess.target])
        if self.regressions is None:
            return {}
        terms, values = self.regressions.terms, self.regressions.filled(np.where(missing, np.nan, raw))
        numbers = terms.level == NUMBER
        raw[terms.source[numbers]] = values[numbers]
        return {(terms.source[at], terms.level[at]): values[at] for at in np.flatnonzero(~numbers)}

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


def in_original_units(beta: Floats, centre: Floats, gain: Floats) -> Floats:
    """Coefficients of standardised terms, intercept first along the last axis, for the terms as they were."""
    original = beta.copy()
    original[..., 1:] *= gain
    original[..., 0] -= original[..., 1:] @ centre
    return original

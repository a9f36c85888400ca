"""Naive Bayes and the linear discriminant, which model the predictors within each class."""

from dataclasses import dataclass

import numpy as np

from foldwise import references
from foldwise.arrays import Floats
from foldwise.models.family import Family
from foldwise.models.learner import UNTUNED_STEPS, Learner, Problem, Solution
from foldwise.models.links import LINKS
from foldwise.models.model import Linear, Model
from foldwise.models.terms import NUMBER
from foldwise.prose import Cited


@dataclass(frozen=True, eq=False)
class Quadratic(Model, tag="quadratic"):
    linear: Linear  # of the terms, and then their squares

    def predict(self, z: Floats) -> Floats:
        return self.linear.predict(np.concatenate([z, z[1:] * z[1:]]))

    def scores(self, z: Floats, link: str) -> Floats:
        return self.linear.scores(np.concatenate([z, z[1:] * z[1:]]), link)

    def at(self, index: int) -> "Quadratic":
        return self


def _members(problem: Problem) -> Floats:
    """One row a class."""
    labels = problem.family.labels(problem.training)
    return labels if len(labels) > 1 else np.concatenate([1 - labels, labels])


def _linear(problem: Problem, members: Floats, intercepts: Floats, slopes: Floats) -> Linear:
    """From each class's log density."""
    beta = np.column_stack([intercepts + np.log(np.maximum(members.sum(axis=1), 1e-6)), slopes])
    link = problem.family.link
    return Linear(link, (beta if LINKS[link].relative else beta[1:] - beta[0])[None])


def _solve_bayes(problem: Problem, grid: Floats) -> Solution:
    """Each class gets one imaginary average patient, so that no variance or frequency is zero."""
    members, z, recipe = _members(problem), problem.z[1:], problem.recipe
    sizes = members.sum(axis=1, keepdims=True) + 1
    means = members @ z.T / sizes
    variances = (members @ (z * z).T + 1) / sizes - means**2
    slopes, bends = means / variances, -0.5 / variances
    constants = -0.5 * (means**2 / variances + np.log(variances))
    # Indicators, and numbers with only two values, are counted instead.
    low, high = z.min(axis=1), z.max(axis=1)
    at_an_end = (z == low[:, None]) | (z == high[:, None])
    filled = np.isnan(problem.training.x[:, recipe.columns[recipe.terms.source]]).T
    at_an_end[: len(filled)] |= filled  # a filled gap lies between the two
    two_valued = (low < high) & at_an_end.all(axis=1)
    group = np.arange(len(z)) + len(recipe.predictors)
    group[: len(recipe.terms.source)][recipe.terms.level != NUMBER] = recipe.terms.source[
        recipe.terms.level != NUMBER
    ]
    for number in np.unique(group[two_valued]):
        own = two_valued & (group == number)
        span = high[own] - low[own]
        shares = (means[:, own] - low[own]) / span
        reference = 1 - shares.sum(axis=1, keepdims=True)
        slopes[:, own], bends[:, own] = np.log(shares / reference) / span, 0
        constants[:, own] = np.log(reference) / len(span) - slopes[:, own] * low[own]
    varies = low < high
    slopes = np.concatenate([slopes * varies, bends * varies], axis=1)
    return Solution(Quadratic(_linear(problem, members, constants @ varies, slopes)))


def _solve_discriminant(problem: Problem, grid: Floats) -> Solution:
    """The pooled covariance is shrunk by the oracle approximating rule of Chen and others (2010)."""
    members, z = _members(problem), problem.z[1:]
    n, p = z.shape[1], max(int(np.count_nonzero(problem.recipe.gain)), 1)
    means = members @ z.T / np.maximum(members.sum(axis=1, keepdims=True), 1)
    eigenvectors, singular_values, _ = np.linalg.svd(z - means.T @ members, full_matrices=False)
    eigenvalues = singular_values**2 / n
    mean_variance, mean_square = max(eigenvalues.sum() / p, 1e-6), eigenvalues @ eigenvalues / p**2
    dispersion = max((n + 1) * (mean_square - mean_variance**2 / p), 1e-300)
    shrinkage = min((mean_square + mean_variance**2) / dispersion, 1)
    # The covariance is (1 - shrinkage) S + ridge I. Its inverse is I / ridge, but for S's eigenvectors.
    ridge = shrinkage * mean_variance
    correction = 1 / ((1 - shrinkage) * eigenvalues + ridge) - 1 / ridge
    slopes = means / ridge + (means @ eigenvectors * correction) @ eigenvectors.T
    slopes *= problem.recipe.gain > 0
    return Solution(_linear(problem, members, -0.5 * np.vecdot(slopes, means), slopes))


def _bayes_seconds(rows: int, terms: int) -> float:
    """One pass over the table, and the recalibration."""
    return 7e-4 + rows * (2e-7 + 3.5e-8 * terms)


def _discriminant_seconds(rows: int, terms: int) -> float:
    """A pass over the table, its singular value decomposition, and the recalibration."""
    return 7e-4 + rows * (2e-7 + terms * (7e-8 + 2e-9 * min(rows, terms)))


def generative(family: Family) -> tuple[Learner, ...]:
    return (
        Learner(
            key="naive-bayes",
            methods=Cited(
                "taking the predictors as independent within each outcome", (references.HASTIE_2009,)
            ),
            label="Naive Bayes",
            sentence="Combines the evidence of each predictor as if they were unrelated.",
            family=family,
            solve=_solve_bayes,
            seconds=_bayes_seconds,
            steps=UNTUNED_STEPS - {"splines"},
            needs_calibration=True,
        ),
        Learner(
            key="lda",
            methods=Cited("with one covariance matrix for all outcomes", (references.HASTIE_2009,)),
            label="Linear discriminant",
            sentence="Finds the weighted sum of predictors that best tells the outcomes apart.",
            family=family,
            solve=_solve_discriminant,
            seconds=_discriminant_seconds,
            needs_calibration=True,
        ),
    )

"""The support vector machine with a radial kernel, fitted by scikit-learn and kept as plain arrays."""

from dataclasses import dataclass, replace

import numpy as np

from foldwise import references
from foldwise.arrays import Floats
from foldwise.models.family import Family
from foldwise.models.learner import TUNED_STEPS, Hyperparameter, Learner, Problem, Solution
from foldwise.models.links import LINKS
from foldwise.models.model import Model, weighted_sums, with_ones
from foldwise.prose import Cited
from foldwise.stopping import checkpoint

COSTS = np.array([1 / 16, 1 / 4, 1, 4, 16])
ROWS_AT_ONCE = 500


@dataclass(frozen=True, eq=False)
class SupportVectors(Model, tag="support-vectors"):
    link: str
    points: Floats  # one row a support vector
    beta: Floats  # by cost and output: the intercept, then each point's weight
    gamma: float

    def scores(self, z: Floats, link: str) -> Floats:
        from scipy.spatial.distance import cdist

        scores = np.empty((*self.beta.shape[:2], z.shape[1]))
        for start in range(0, z.shape[1], ROWS_AT_ONCE):
            checkpoint()
            block = slice(start, start + ROWS_AT_ONCE)
            similarity = np.exp(-self.gamma * cdist(self.points, z[:, block].T, "sqeuclidean"))
            scores[..., block] = weighted_sums(self.beta, with_ones(similarity))
        return scores

    def predict(self, z: Floats) -> Floats:
        return LINKS[self.link].prediction(self.scores(z, self.link))

    def at(self, index: int) -> "SupportVectors":
        needed = self.beta[index, :, 1:].any(axis=0)
        beta = np.ascontiguousarray(self.beta[[index]][..., np.r_[True, needed]])
        return replace(self, points=self.points[needed], beta=beta)


def _solve(problem: Problem, grid: Floats) -> Solution:
    from sklearn.svm import SVC, SVR

    family, training, points = problem.family, problem.training, np.ascontiguousarray(problem.z.T)
    gamma, labels = 1 / max(int(np.count_nonzero(problem.recipe.gain)), 1), family.labels(training)
    beta = np.zeros((len(grid), len(labels), 1 + len(points)))
    classifies = LINKS[family.link].is_risk
    for k, label in enumerate(labels):
        if label.min() == label.max():
            beta[:, k, 0] = 2 * label[0] - 1 if classifies else label[0]
            continue
        for g, cost in enumerate(grid):
            checkpoint()
            centre, unit = (0, 1) if classifies else (label.mean(), label.std())
            machine = SVC(gamma=gamma, random_state=0) if classifies else SVR(gamma=gamma)
            machine.set_params(C=cost).fit(points, (label - centre) / unit)
            beta[g, k, 0] = centre + unit * machine.intercept_[0]
            beta[g, k, 1 + machine.support_] = unit * machine.dual_coef_[0]
    return Solution(SupportVectors(family.link, points, beta, gamma))


def _seconds(rows: int, terms: int) -> float:
    """The kernel between all pairs of rows."""
    return 0.02 + rows * rows * (4e-7 + 5e-9 * terms)


def support_vectors(family: Family) -> Learner:
    return Learner(
        key="svm",
        methods=Cited("with a radial kernel on standardised predictors", (references.CORTES_1995,)),
        label="Support vector machine",
        sentence="Fits a smooth, curved surface that rests on the patients who are hardest to predict.",
        family=family,
        solve=_solve,
        seconds=_seconds,
        hyperparameter=Hyperparameter(
            label="Cost", grid=lambda problem: COSTS, lowest=1e-4, highest=1e4, whole=False
        ),
        steps=TUNED_STEPS,
        memorises=True,
        holds_patient_values=True,
        needs_calibration=True,
        effort=lambda cohort: len(family.average(cohort)),
    )

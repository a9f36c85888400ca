"""Gradient boosting of small trees with Newton steps. One run serves every number of rounds."""

import math
from dataclasses import dataclass, replace

import numpy as np

from foldwise import references
from foldwise.arrays import Floats, Ints
from foldwise.models.family import Family
from foldwise.models.learner import TUNED_STEPS, Hyperparameter, Learner, Problem, Solution
from foldwise.models.links import LINKS
from foldwise.models.model import Model
from foldwise.models.timing import sorting_effort
from foldwise.models.trees import Grower, Trees, as_rows
from foldwise.prose import Cited

ROUNDS = np.array([1.0, 3, 6, 10, 15, 20, 30, 40, 55, 75, 100, 140, 190, 250])
RATE = 0.07
DEPTH = 3
TRIED_POWER = 0.7  # each split tries the number of terms to this power
LEAF_PENALTY = 1  # the ridge penalty on a leaf's value
SMALLEST_LEAF = 5
LARGEST_SAMPLE = 5000  # each round sees half the rows, or this many
TO_THE_LEAF = np.array([1])


@dataclass(frozen=True, eq=False)
class Boosted(Model, tag="boosted-trees"):
    link: str
    start: Floats  # the scores without predictors
    trees: Trees
    rounds: Ints  # ascending

    def predict(self, z: Floats) -> Floats:
        rows, ends = as_rows(z), self.rounds.tolist()
        stages = [self.trees.sums(rows, TO_THE_LEAF, *span) for span in zip([0, *ends], ends)]
        return LINKS[self.link].prediction(self.start + np.concatenate(stages).cumsum(axis=0))

    def at(self, index: int) -> "Boosted":
        return replace(self, rounds=self.rounds[[index]])


def _solve(problem: Problem, grid: Floats) -> Solution:
    family, training = problem.family, problem.training
    link, labels, weights = LINKS[family.label_link], family.labels(training), family.weights(training)
    start, unit = link.score(family.average(training)[:, None]), family.spread(training)
    tried = math.ceil(max(len(problem.z) - 1, 1) ** TRIED_POWER)
    grower = Grower(
        problem.z, len(labels), problem.seed, tried=tried, smallest_leaf=SMALLEST_LEAF, depth=DEPTH
    )
    rng, known = np.random.default_rng(problem.seed), weights.nonzero()[0]
    scores, grown, values = np.repeat(start, len(training), axis=1), [], []
    for _ in range(int(grid[-1])):
        sample = rng.choice(
            known, min(math.ceil(len(known) / 2), LARGEST_SAMPLE), replace=False, shuffle=False
        )
        expected, weight = link.prediction(scores[:, sample]), weights[sample]
        residuals, counted = np.zeros(labels.shape[::-1]), np.zeros(len(training))
        residuals[sample], counted[sample] = (labels[:, sample] - expected).T / unit, weight
        tree = grower.grow(residuals, counted)
        leaf = tree.apply(grower.rows)
        hessian = [np.bincount(leaf[sample], weight * each, tree.node_count) for each in link.slope(expected)]
        gradient = unit * tree.value[:, :, 0] * tree.weighted_n_node_samples[:, None]
        values.append(RATE * gradient / (np.transpose(hessian) + LEAF_PENALTY))
        grown.append(tree)
        scores += values[-1][leaf].T
    return Solution(Boosted(family.label_link, start, Trees.copy_of(grown, values), grid.astype(np.int64)))


def _seconds(rows: int, terms: int) -> float:
    """Each round sorts its sample by the terms tried, and then moves every row's score."""
    return 0.06 + 2e-4 * min(rows / 2, LARGEST_SAMPLE) * math.pow(terms, TRIED_POWER) + 4e-5 * rows


def boosting(family: Family) -> Learner:
    return Learner(
        key="boosting",
        methods=Cited(f"trees of depth {DEPTH}, with a learning rate of {RATE}", (references.FRIEDMAN_2001,)),
        label="Gradient boosting",
        sentence="Adds many small trees, each correcting the errors of those before it.",
        family=family,
        solve=_solve,
        seconds=_seconds,
        hyperparameter=Hyperparameter(label="Rounds", grid=lambda problem: ROUNDS, highest=5000),
        steps=TUNED_STEPS,
        memorises=True,
        effort=sorting_effort,
    )

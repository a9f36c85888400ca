"""The random forest and the single tree. One growth, stopped early, gives every larger node size."""

import math
from dataclasses import dataclass, replace

import numpy as np

from foldwise.arrays import Floats, Ints
from foldwise.models.family import Family
from foldwise.models.learner import TUNED_STEPS, Hyperparameter, Learner, Problem, Solution
from foldwise.models.model import Model
from foldwise.models.timing import sorting_effort
from foldwise.models.trees import Grower, Trees, as_rows, bags

TREES = 200
LARGEST_BAG = 20_000
SMALLEST_LEAF = 5  # of the single tree


@dataclass(frozen=True, eq=False)
class Forest(Model):
    trees: Trees
    sizes: Ints  # descending; a smaller node is not split
    prior: Floats
    prior_weight: float  # imaginary trees that predict the prior

    def predict(self, z: Floats) -> Floats:
        sums = self.trees.sums(as_rows(z), self.sizes) + self.prior_weight * self.prior[:, None]
        return sums / (len(self.trees.roots) + self.prior_weight)

    def at(self, index: int) -> "Forest":
        return replace(self, sizes=self.sizes[[index]])


def _sizes(problem: Problem) -> Floats:
    bag = min(len(problem.training), LARGEST_BAG)
    smallest = max(10, bag // 500)
    return smallest * 2.0 ** np.arange(max(int(math.log2(bag / 2 / smallest)), 0), -1, -1)


def _unit_free(problem: Problem) -> tuple[Floats, Floats, float]:
    """The labels, one row a patient, less a centre and over a unit; then those two.

    scikit-learn takes any variance under 2e-16 for none, and loses a small one beside a large mean.
    """
    labels, unit = problem.family.labels(problem.training), problem.family.spread(problem.training)
    centre = np.sort(labels)[:, labels.shape[1] // 2]
    # Single precision makes the sums exact, so that rounding does not choose between equally good splits.
    return np.array(((labels.T - centre) / unit).astype(np.float32), dtype=float, order="C"), centre, unit


def _solve_forest(problem: Problem, grid: Floats) -> Solution:
    family, training, sizes = problem.family, problem.training, grid.astype(np.int64)
    labels, centre, unit = _unit_free(problem)
    tried = max(round(math.sqrt(len(problem.z) - 1)), 1)
    grower = Grower(problem.z, labels.shape[1], problem.seed, tried=tried, smallest_split=int(sizes[-1]))
    in_bag, grown = np.empty((TREES, len(training)), dtype=bool), []
    drawn = bags(training.patient, family.weights(training), LARGEST_BAG, problem.seed)
    for t in range(TREES):
        in_bag[t], weights = next(drawn)
        grown.append(grower.grow(labels, weights))
    trees = Trees.copy_of(grown, [tree.value[:, :, 0] for tree in grown])
    trees = replace(trees, value=centre + unit * trees.value)
    model = Forest(trees, sizes, family.average(training), family.prior_weight)
    votes = TREES - in_bag.sum(axis=0)
    extra = np.where(votes > 0, family.prior_weight, 1)
    sums = trees.sums(grower.rows, sizes, skip=in_bag) + extra * model.prior[:, None]
    return Solution(model, out_of_bag=sums / (votes + extra))


def _solve_tree(problem: Problem, grid: Floats) -> Solution:
    family, training, sizes = problem.family, problem.training, grid.astype(np.int64)
    labels, centre, unit = _unit_free(problem)
    grower = Grower(
        problem.z, labels.shape[1], problem.seed, smallest_split=int(sizes[-1]), smallest_leaf=SMALLEST_LEAF
    )
    tree = grower.grow(labels, family.weights(training))
    prior, members = family.average(training), tree.n_node_samples[:, None]
    means = centre + unit * tree.value[:, :, 0]
    value = (members * means + family.prior_weight * prior) / (members + family.prior_weight)
    return Solution(Forest(Trees.copy_of([tree], [value]), sizes, prior, 0.0))


def _tree_sizes(problem: Problem) -> Floats:
    """From a size that allows a single split."""
    n = len(problem.training)
    return np.unique(np.geomspace(max(10, n // 500), max(10, 0.75 * n), 12).round())[::-1].copy()


def forest(family: Family) -> Learner:
    return Learner(
        "forest",
        "Random forest",
        "Averages many decision trees, each grown on a random sample of the patients.",
        family,
        _solve_forest,
        lambda n, p: (
            3e-3
            + 9e-6 * min(n, LARGEST_BAG) * math.log2(n / 4 + 1) * math.sqrt(p)
            + 1e-4 * max(n - LARGEST_BAG, 0)
        ),
        Hyperparameter("Smallest node split", _sizes, lowest=2, highest=1e9),
        TUNED_STEPS,
        memorises=True,
        averages=True,
        has_bags=True,
        default=True,
        effort=sorting_effort,
    )


def tree(family: Family) -> Learner:
    return Learner(
        "tree",
        "Decision tree",
        "Sorts patients into groups by a series of yes-or-no questions.",
        family,
        _solve_tree,
        lambda n, p: 2e-3 + 1.7e-7 * n * p * math.log2(n + 1),
        Hyperparameter("Smallest node split", _tree_sizes, lowest=2, highest=1e9),
        TUNED_STEPS,
        memorises=True,
        effort=sorting_effort,
    )

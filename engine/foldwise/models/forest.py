"""The random forest and the single tree. One growth, stopped early, gives every larger node size."""

import math
from dataclasses import dataclass, replace

import numpy as np

from foldwise import references
from foldwise.arrays import Floats, Ints
from foldwise.models.family import Family
from foldwise.models.learner import TUNED_STEPS, Hyperparameter, Learner, Problem, Solution
from foldwise.models.model import Model
from foldwise.models.timing import sorting_effort
from foldwise.models.trees import Grower, Trees, as_rows, bags
from foldwise.prose import Cited

TREES = 200
LARGEST_BAG = 20_000
SMALLEST_LEAF = 5  # of the single tree
SMALLEST_SPLIT = 10  # rows
MOST_NODES = 500  # in large data the smallest node split is the rows over this
STUMP_SHARE = 0.75  # if a node needs this share of the rows to be split, few but the root are
TREE_SIZES = 12  # tried for the single tree


@dataclass(frozen=True, eq=False)
class Forest(Model, tag="forest"):
    trees: Trees
    sizes: Ints  # descending; a smaller node is not split
    prior: Floats
    prior_weight: float  # imaginary trees that predict the prior

    def predict(self, z: Floats) -> Floats:
        sums = self.trees.sums(as_rows(z), self.sizes) + self.prior_weight * self.prior[:, None]
        return sums / (len(self.trees.roots) + self.prior_weight)

    def at(self, index: int) -> "Forest":
        return replace(self, sizes=self.sizes[[index]])


def _smallest_split(rows: int) -> int:
    return max(SMALLEST_SPLIT, rows // MOST_NODES)


def _sizes(problem: Problem) -> Floats:
    bag = min(len(problem.training), LARGEST_BAG)
    smallest = _smallest_split(bag)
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
    rows = len(problem.training)
    largest = max(SMALLEST_SPLIT, STUMP_SHARE * rows)
    return np.unique(np.geomspace(_smallest_split(rows), largest, TREE_SIZES).round())[::-1].copy()


def _forest_seconds(rows: int, terms: int) -> float:
    """Each level of a tree sorts the bag by the terms tried. Rows beyond the bag are only predicted."""
    levels, bag = math.log2(rows / 4 + 1), min(rows, LARGEST_BAG)
    return 3e-3 + 9e-6 * bag * levels * math.sqrt(terms) + 1e-4 * (rows - bag)


def _tree_seconds(rows: int, terms: int) -> float:
    """Each level sorts the rows by every term."""
    return 2e-3 + 1.7e-7 * rows * terms * math.log2(rows + 1)


def forest(family: Family) -> Learner:
    return Learner(
        key="forest",
        methods=Cited(f"{TREES} trees", (references.BREIMAN_2001,)),
        label="Random forest",
        sentence="Averages many decision trees, each grown on a random sample of the patients.",
        family=family,
        solve=_solve_forest,
        seconds=_forest_seconds,
        hyperparameter=Hyperparameter(label="Smallest node split", grid=_sizes, lowest=2, highest=1e9),
        steps=TUNED_STEPS,
        memorises=True,
        averages=True,
        has_bags=True,
        holds_patient_values=True,  # a leaf may hold a single patient
        default=True,
        effort=sorting_effort,
    )


def tree(family: Family) -> Learner:
    return Learner(
        key="tree",
        methods=Cited("a single tree", (references.BREIMAN_1984,)),
        label="Decision tree",
        sentence="Sorts patients into groups by a series of yes-or-no questions.",
        family=family,
        solve=_solve_tree,
        seconds=_tree_seconds,
        hyperparameter=Hyperparameter(label="Smallest node split", grid=_tree_sizes, lowest=2, highest=1e9),
        steps=TUNED_STEPS,
        memorises=True,
        effort=sorting_effort,
    )

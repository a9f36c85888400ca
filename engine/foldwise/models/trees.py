"""Trees grown by scikit-learn, kept as plain arrays, and walked to any node size."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from foldwise.arrays import Flags, Floats, Ints
from foldwise.compiled import kernel
from foldwise.models.storage import Stored
from foldwise.stopping import checkpoint

FEATURE, LEFT, RIGHT, SIZE = range(4)
Singles = NDArray[np.float32]


def as_rows(z: Floats) -> Singles:
    """One row a patient in scikit-learn's precision, without the ones unless there is nothing else."""
    return np.ascontiguousarray(z[min(1, len(z) - 1) :].T.clip(-1e30, 1e30), dtype=np.float32)


class Grower:
    """Grows tree after tree on the same patients, by squared error: on one column a class, the Gini index.

    It drives scikit-learn's builder directly. The checks of `DecisionTreeRegressor.fit` cost a third of a
    small tree, hold the interpreter lock, and change the warning filters, which is unsafe in threads.
    """

    def __init__(
        self,
        z: Floats,
        outputs: int,
        seed: int,
        *,
        tried: int | None = None,
        smallest_split: int = 2,
        smallest_leaf: int = 1,
        depth: int = 10_000,
    ) -> None:
        from sklearn.tree._criterion import MSE
        from sklearn.tree._splitter import BestSplitter
        from sklearn.tree._tree import DepthFirstTreeBuilder, Tree

        self.rows = as_rows(z)
        self._columns = np.asfortranarray(self.rows)
        (n, terms), rng = self.rows.shape, np.random.RandomState(seed % 2**32)
        splitter = BestSplitter(MSE(outputs, n), tried or terms, smallest_leaf, 0.0, rng, None)
        smallest_split = max(smallest_split, 2 * smallest_leaf)
        self._builder = DepthFirstTreeBuilder(splitter, smallest_split, smallest_leaf, 0.0, depth, 0.0)
        self._sapling = partial(Tree, terms, np.ones(outputs, dtype=np.intp), outputs)

    def grow(self, labels: Floats, weights: Floats) -> Any:
        """`labels` has one row a patient."""
        checkpoint()
        tree = self._sapling()
        self._builder.build(tree, self._columns, labels, weights, None)
        return tree


@kernel
def _walk(
    rows: Singles, roots: Ints, nodes: Ints, threshold: Floats, value: Floats, sizes: Ints, skip: Flags
) -> Floats:
    sums = np.zeros((len(rows), len(sizes), value.shape[1]))
    for t in range(len(roots)):
        root = roots[t]
        for i in range(len(rows)):
            if len(skip) and skip[t, i]:
                continue
            at = root
            for g in range(len(sizes)):
                while nodes[at, SIZE] >= sizes[g]:
                    at = root + nodes[at, LEFT + (rows[i, nodes[at, FEATURE]] > threshold[at])]
                for k in range(value.shape[1]):
                    sums[i, g, k] += value[at, k]
    return sums


@dataclass(frozen=True, eq=False)
class Trees(Stored):
    roots: Ints
    nodes: Ints  # FEATURE, LEFT and RIGHT (counted from the root), and SIZE, which is 0 in a leaf
    threshold: Floats
    value: Floats  # by node and output

    @classmethod
    def copy_of(cls, grown: Sequence[Any], values: Sequence[Floats]) -> "Trees":
        names = ("feature", "children_left", "children_right", "n_node_samples")
        nodes = np.column_stack([np.concatenate([getattr(tree, name) for tree in grown]) for name in names])
        nodes[nodes[:, LEFT] < 0] = 0
        roots = np.cumsum([0] + [tree.node_count for tree in grown[:-1]], dtype=np.int64)
        threshold = np.concatenate([tree.threshold for tree in grown])
        return cls(roots, nodes.astype(np.int64, copy=False), threshold, np.concatenate(values))

    def sums(
        self, rows: Singles, sizes: Ints, which: slice = slice(None), skip: Flags | None = None
    ) -> Floats:
        """Over trees, by size, output and patient: the value of the first node smaller than that size."""
        skip = np.zeros((0, 0), dtype=bool) if skip is None else skip
        sums = _walk(rows, self.roots[which], self.nodes, self.threshold, self.value, sizes, skip)
        return np.ascontiguousarray(sums.transpose(1, 2, 0))


class Bags:
    """Draws patients, not rows, so that a patient's visits or bootstrap copies are in or out together."""

    def __init__(self, patient: Ints, weights: Floats, seed: int) -> None:
        self._number = np.unique(patient, return_inverse=True)[1]
        self._weights, self._rng = weights, np.random.default_rng(seed)
        self._patients = int(self._number.max()) + 1

    def draw(self, most_rows: int) -> Floats:
        """How often each row is in a bootstrap sample of patients, of about `most_rows` rows at most."""
        draws = max(round(self._patients * min(1, most_rows / len(self._number))), 1)
        while True:
            drawn = self._rng.integers(self._patients, size=draws)
            counts = np.bincount(drawn, minlength=self._patients)[self._number].astype(float)
            if counts @ self._weights > 0:  # a tree needs a patient whose outcome is known
                return counts

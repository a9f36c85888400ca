"""Trees grown by scikit-learn, kept as plain arrays, and walked to any node size."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from foldwise.arrays import Flags, Floats, Ints
from foldwise.compiled import kernel
from foldwise.stopping import checkpoint

FEATURE, LEFT, RIGHT, SIZE = range(4)
LANES = 16  # patients walked down a tree side by side, which hides the wait for each node
ROWS_AT_ONCE = 10_000
COUNTS_AT_ONCE = 100_000
Singles = NDArray[np.float32]


def as_rows(z: Floats) -> Singles:
    """One row a patient in scikit-learn's precision, without the ones unless there is nothing else."""
    rows = z[min(1, len(z) - 1) :].T
    return rows.clip(-1e30, 1e30, out=np.empty(rows.shape, dtype=np.float32))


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
def _ancestors(nodes: Ints, sizes: Ints) -> Ints:
    """For each node of one tree and each size, the first node smaller than that on the way to it."""
    found = np.zeros((len(nodes), len(sizes)), np.int64)
    for at in range(len(nodes)):
        if nodes[at, SIZE] >= sizes[-1]:
            for side in (LEFT, RIGHT):
                child = nodes[at, side]
                for g in range(len(sizes)):
                    found[child, g] = child if nodes[at, SIZE] >= sizes[g] else found[at, g]
    return found


@kernel
def _walk(
    rows: Singles, bounds: Ints, nodes: Ints, threshold: Floats, value: Floats, sizes: Ints, skip: Flags
) -> Floats:
    sums = np.zeros((len(rows), len(sizes), value.shape[1]))
    wanted, reached, smallest = np.empty(len(rows), np.uint64), np.empty(LANES, np.uint64), sizes[-1]
    for t in range(len(bounds) - 1):
        tree, cut, own = nodes[bounds[t] : bounds[t + 1]], threshold[bounds[t] :], value[bounds[t] :]
        ancestors, count = _ancestors(tree, sizes), 0
        for i in range(len(rows)):
            wanted[count] = i
            count += len(skip) == 0 or not skip[t, i]
        for start in range(0, count, LANES):
            lanes, moving = min(LANES, count - start), True
            for lane in range(lanes):
                reached[lane] = 0
            while moving:
                moving = False
                for lane in range(lanes):  # without a branch, as nothing could predict one
                    i, at = wanted[np.uint64(start + lane)], reached[lane]
                    child = tree[at, LEFT + (rows[i, np.uint64(tree[at, FEATURE])] > cut[at])]
                    splits = tree[at, SIZE] >= smallest
                    reached[lane] = np.int64(at) + splits * (child - np.int64(at))
                    moving |= splits
            for lane in range(lanes):
                i, at = wanted[start + lane], reached[lane]
                for k in range(value.shape[1]):
                    for g in range(len(sizes)):
                        sums[i, g, k] += own[np.uint64(ancestors[at, g]), k]
    return sums


@dataclass(frozen=True, eq=False)
class Trees:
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
        self, rows: Singles, sizes: Ints, first: int = 0, end: int | None = None, skip: Flags | None = None
    ) -> Floats:
        """Over trees, by size, output and patient: the value of the first node smaller than that size."""
        skip = np.zeros((0, 0), dtype=bool) if skip is None else skip
        bounds = np.append(self.roots, len(self.nodes))[first : None if end is None else end + 1]
        sums = np.empty((len(sizes), self.value.shape[1], len(rows)))
        for start in range(0, len(rows), ROWS_AT_ONCE):
            checkpoint()
            block = slice(start, start + ROWS_AT_ONCE)
            skipped = np.ascontiguousarray(skip[:, block])
            found = _walk(rows[block], bounds, self.nodes, self.threshold, self.value, sizes, skipped)
            sums[..., block] = found.transpose(1, 2, 0)
        return sums


def bags(patient: Ints, weights: Floats, most_rows: int, seed: int) -> Iterator[tuple[Flags, Floats]]:
    """Endless bootstrap samples of about `most_rows` rows at most: the rows in each, and their weights.

    It draws patients, not rows, so that a patient's visits or bootstrap copies are in or out together.
    """
    number, rng = np.unique(patient, return_inverse=True)[1], np.random.default_rng(seed)
    patients, batch = int(number.max()) + 1, min(max(COUNTS_AT_ONCE // len(number), 1), 100)
    draws = max(round(patients * min(1, most_rows / len(number))), 1)
    while True:
        drawn = rng.integers(patients, size=(batch, draws)) + patients * np.arange(batch)[:, None]
        counts = np.bincount(drawn.ravel(), minlength=batch * patients).reshape(batch, -1).take(number, 1)
        weighted = counts * weights
        known = weighted.any(axis=1)  # a tree needs a patient whose outcome is known
        yield from zip(counts[known] > 0, weighted[known])

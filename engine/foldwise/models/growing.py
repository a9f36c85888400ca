"""Grows one regression tree from histograms. On one label a class, its squared error is the Gini index.

No library suits, as docs/models.md explains. Indices are cast to unsigned in the inner loops, which spares
numba a check for negative ones.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from foldwise.arrays import Floats, Ints
from foldwise.compiled import kernel
from foldwise.models.trees import FEATURE, LEFT, RIGHT, SIZE, Singles, Trees
from foldwise.stopping import checkpoint

FEWEST_BINS, MOST_BINS = 64, 256
ROWS_PER_BIN = 8
ROWS_AT_ONCE = 100_000  # in all the trees grown between two chances to stop
ROWS, WEIGHT, SUMS = range(3)  # a histogram's totals in each bin; those of the labels start at SUMS
ROUNDING = 1e-10  # a split must beat the best so far by this share of the node's squared error


class Bins(NamedTuple):
    """Each term's values in ordered groups of about equal size. A tree can split only between groups."""

    code: NDArray[np.uint8]  # by term and row
    lowest: Floats  # by term and bin
    highest: Floats
    used: Ints  # how many bins each term has


class Limits(NamedTuple):
    tried: int  # terms, drawn afresh at each split
    smallest_split: int = 2  # rows
    smallest_leaf: int = 1
    depth: int = 10_000


class Room(NamedTuple):
    """Empty arrays that trees are written to, one after another, as in `Trees`."""

    counts: Ints  # of each tree's nodes
    nodes: Ints
    threshold: Floats
    value: Floats


def in_batches(fill: Callable[[slice, Room], None], trees: int, rows: int, outputs: int) -> Trees:
    """`fill` grows each batch of trees, on at most `rows` rows each, in one call that needs no Python."""
    batch, grown = max(ROWS_AT_ONCE // rows, 1), []
    most = 2 * rows * min(batch, trees)
    nodes, threshold, value = np.empty((most, 4), np.int64), np.empty(most), np.empty((most, outputs))
    for first in range(0, trees, batch):
        checkpoint()
        counts = np.zeros(min(batch, trees - first), np.int64)
        fill(slice(first, first + batch), Room(counts, nodes, threshold, value))
        roots, end = counts.cumsum() - counts, counts.sum()
        grown.append(Trees(roots, nodes[:end].copy(), threshold[:end].copy(), value[:end].copy()))
    return Trees.joined(grown)


def binned(rows: Singles, bins: int | None = None) -> Bins:
    columns = np.ascontiguousarray(rows.T)
    bins = bins or min(max(len(rows) // ROWS_PER_BIN, FEWEST_BINS), MOST_BINS)
    return Bins(*_bin(columns, np.sort(columns), bins))


@kernel
def _bin(columns: Singles, ordered: Singles, bins: int) -> tuple[NDArray[np.uint8], Floats, Floats, Ints]:
    terms, n = columns.shape
    code, counts = np.zeros((terms, n), np.uint8), np.empty(terms, np.int64)
    lowest, highest = np.full((terms, MOST_BINS), np.inf), np.zeros((terms, bins))
    for term in range(terms):
        values, distinct = ordered[term], 1
        for i in range(1, n):
            distinct += values[i] > values[i - 1]
        used = start = 0
        for i in range(n):
            if i == n - 1 or values[i + 1] > values[i]:
                distinct -= 1
                # A bin ends when it has its share of the rows left, or if each value left can have its own.
                if (i + 1 - start) * (bins - used) >= n - start or distinct < bins - used:
                    lowest[term, used], highest[term, used] = values[start], values[i]
                    used, start = used + 1, i + 1
        counts[term], step = used, MOST_BINS // 2
        while step:  # a binary search, for all rows side by side
            for i in range(n if step < used else 0):
                code[term, i] += step * (columns[term, i] >= lowest[term, np.uint64(code[term, i] + step)])
            step //= 2
    return code, lowest, highest, counts


@kernel
def _best_cut(
    code: NDArray[np.uint8],
    members: Ints,
    own: Floats,
    weight: float,
    margin: float,
    smallest_leaf: int,
    histogram: Floats,
    occupied: Ints,
    squares: Floats,
) -> tuple[float, int, int]:
    """For one term: the fall in squared error, and the bins either side of the best cut.

    `own` is each member's weight and centred, weighted labels. The last three arguments are room to work in.
    """
    if len(histogram) == 2:  # adding to one bin in memory, each row would wait for the row before
        low_rows, low_weight, low_sum = 0, 0.0, 0.0
        for i in range(len(members)):
            is_low = code[np.uint64(members[i])] == 0
            low_rows += is_low
            low_weight += is_low * own[WEIGHT, i]
            low_sum += is_low * own[SUMS, i]
        histogram[0, ROWS], histogram[0, WEIGHT], histogram[0, SUMS] = low_rows, low_weight, low_sum
        histogram[1, ROWS] = len(members) - low_rows  # it is never left of a cut, so needs no sums
    else:
        for i in range(len(members)):
            at = code[np.uint64(members[i])]
            histogram[at, ROWS] += 1.0
            histogram[at, WEIGHT] += own[WEIGHT, i]
            histogram[at, SUMS] += own[SUMS, i]
    for k in range(SUMS + 1, len(own)):
        for i in range(len(members)):
            histogram[code[np.uint64(members[i])], k] += own[k, i]
    used = 0
    for at in range(len(histogram)):
        occupied[np.uint64(used)] = at
        used += histogram[at, ROWS] > 0
    for k in range(SUMS, len(own)):
        left = 0.0
        for b in range(used):
            at = np.uint64(occupied[b])
            left += histogram[at, k]
            squares[b] = left * left + (squares[b] if k > SUMS else 0.0)
            histogram[at, k] = 0.0
    best, cut, rows, left = 0.0, 0, 0.0, 0.0
    for b in range(used):
        at = np.uint64(occupied[b])
        rows += histogram[at, ROWS]
        left += histogram[at, WEIGHT]
        histogram[at, ROWS] = histogram[at, WEIGHT] = 0.0
        # The labels sum to zero, so what lies to the right is minus what lies to the left.
        gain = squares[b] * weight / (left * (weight - left))
        if (gain > best + margin) & (rows >= smallest_leaf) & (len(members) - rows >= smallest_leaf):
            best, cut = gain, b
    return best, occupied[cut], occupied[cut + 1]


@kernel
def _centre(labels: Floats, weights: Floats, members: Ints, mean: Floats, own: Floats) -> tuple[float, float]:
    """Fills in a node's `mean` and `own`. Returns its weight, and about its squared error."""
    weight, error = 0.0, 0.0
    for i in range(len(members)):
        own[WEIGHT, i] = weights[np.uint64(members[i])]
        weight += own[WEIGHT, i]
    for k in range(len(labels)):
        first, total = labels[k, members[0]], 0.0  # counted from the first, a large mean costs no digits
        for i in range(len(members)):
            own[SUMS + k, i] = own[WEIGHT, i] * (labels[k, np.uint64(members[i])] - first)
            total += own[SUMS + k, i]
        shift = total / weight
        for i in range(len(members)):
            own[SUMS + k, i] -= own[WEIGHT, i] * shift
            error += own[SUMS + k, i] ** 2
        mean[k] = first + shift
    return weight, error


@kernel
def _partition(code: NDArray[np.uint8], cut: int, members: Ints, spare: Ints) -> int:
    """Moves those up to the cut to the front, keeping their order, and counts them."""
    left = 0
    for i in range(len(members)):
        row = members[i]
        members[np.uint64(left)] = spare[np.uint64(i - left)] = row
        left += code[np.uint64(row)] <= cut
    for i in range(len(members) - left):
        members[left + i] = spare[i]
    return left


@kernel
def grow(
    bins: Bins,
    labels: Floats,
    weights: Floats,
    sample: Ints,
    limits: Limits,
    rng: Generator,
    room: Room,
    number: int,
) -> tuple[int, Ints]:
    """Writes a batch's tree of that number. Returns its root, and each node's start and end in `sample`.

    `labels` is by output and row. The rows in `sample`, which is reordered, must have positive weights.
    """
    root = room.counts[:number].sum()
    nodes, threshold, mean = room.nodes[root:], room.threshold[root:], room.value[root:]
    terms, spare = np.arange(len(bins.code)), np.empty_like(sample)
    own = np.empty((SUMS + len(labels), len(sample)))
    histogram = np.zeros((bins.highest.shape[1], len(own)))
    occupied, squares = np.zeros(MOST_BINS + 1, np.int64), np.empty(MOST_BINS)
    spans = np.empty((2 * len(sample), 3), np.int64)  # start, end and depth
    spans[0, 0], spans[0, 1], spans[0, 2] = 0, len(sample), 0
    at, count = 0, 1
    while at < count:
        start, end, depth = spans[at, 0], spans[at, 1], spans[at, 2]
        members = sample[start:end]
        weight, error = _centre(labels, weights, members, mean[at], own)
        margin = ROUNDING * error
        splits = error > 0 and depth < limits.depth and len(members) >= limits.smallest_split
        best, term, below, above = 0.0, 0, 0, 0
        for j in range(len(terms) if splits else 0):
            if j >= limits.tried and best > 0:  # as in scikit-learn, more are tried until one can split
                break
            drawn = j + int(rng.random() * (len(terms) - j))
            terms[j], terms[drawn] = terms[drawn], terms[j]
            gain, low, high = _best_cut(
                bins.code[terms[j]],
                members,
                own,
                weight,
                margin,
                limits.smallest_leaf,
                histogram[: bins.used[terms[j]]],
                occupied,
                squares,
            )
            if gain > best + margin:
                best, term, below, above = gain, terms[j], low, high
        nodes[at, FEATURE] = nodes[at, LEFT] = nodes[at, RIGHT] = nodes[at, SIZE] = threshold[at] = 0
        if best > 0:
            nodes[at, FEATURE], nodes[at, SIZE] = term, len(members)
            threshold[at] = (bins.highest[term, below] + bins.lowest[term, above]) / 2
            middle = start + _partition(bins.code[term], below, members, spare)
            for side, first, last in ((LEFT, start, middle), (RIGHT, middle, end)):
                nodes[at, side] = count
                spans[count, 0], spans[count, 1], spans[count, 2] = first, last, depth + 1
                count += 1
        at += 1
    room.counts[number] = count
    return root, spans[:count]

"""Nearest neighbours: one search serves every k."""

import math
from dataclasses import dataclass, replace

import numpy as np

from foldwise import references
from foldwise.arrays import Floats, Ints
from foldwise.compiled import kernel
from foldwise.models.family import Family
from foldwise.models.learner import TUNED_STEPS, Hyperparameter, Learner, Problem, Solution
from foldwise.models.model import Model
from foldwise.models.trees import Singles
from foldwise.prose import Cited
from foldwise.stopping import checkpoint

SIZES = np.array([250.0, 160, 100, 65, 40, 25, 15, 9, 5, 3, 1])
PAIRS_AT_ONCE = 2_500_000
MOST_QUERIES = 64  # at once
GROUPS_EACH = 16  # groups of training patients for each neighbour wanted
LEAST_VOTE = 0.01  # of the average patient during tuning, so that no loss is infinite
FAR = 1e6  # standard deviations; keeps single precision from overflowing
NEVER = 1e30  # the rough distance of the padding that fills the groups


@kernel
def _shortlist(
    rough: Singles, nearest: Singles, limit: Singles, points: Floats, queries: Floats
) -> tuple[Ints, Floats]:
    """Each query's candidates and their squared distances, padded with infinite ones."""
    (_, members, groups), widest = rough.shape, 0
    found, close = np.empty((len(rough), members * groups + 1), np.uint32), np.empty(groups + 1, np.uint64)
    counts = np.empty(len(rough), np.int64)
    for q in range(len(rough)):
        searched, count = 0, 0
        for g in range(groups):
            close[searched] = g
            searched += nearest[q, g] <= limit[q]
        for m in range(members):
            for s in range(searched):
                found[q, count] = m * groups + np.int64(close[s])
                count += rough[q, m, close[s]] <= limit[q]
        counts[q], widest = count, max(widest, count)
    near, distance = np.zeros((len(rough), widest), np.int64), np.zeros((len(rough), widest))
    for q in range(len(rough)):
        own, total = found[q], distance[q]
        for j in range(1, points.shape[1]):  # term by term, so that many patients are fetched at once
            value = queries[q, j]
            for c in range(counts[q]):
                total[c] += (points[own[c], j] - value) ** 2
        for c in range(widest):
            if c < counts[q]:
                near[q, c] = own[c]
            else:
                total[c] = np.inf
    return near, distance


@kernel
def _sums(labels: Floats, near: Ints, distance: Floats, order: Ints, sizes: Ints) -> Floats:
    """Sums of the k nearest labels. Patients tied for the last places share them equally."""
    sums, width = np.zeros((len(sizes), len(labels), len(near))), near.shape[1]
    for q in range(len(near)):
        for k in range(len(labels)):
            start, before, g = 0, 0.0, len(sizes) - 1
            while g >= 0 and start < width:
                end, tied, reach = start, 0.0, distance[q, order[q, start]] * (1 + 1e-9)
                while end < width and not distance[q, order[q, end]] > reach:
                    tied += labels[k, near[q, order[q, end]]]
                    end += 1
                while g >= 0 and sizes[g] <= end:
                    sums[g, k, q] = before + tied * (sizes[g] - start) / (end - start)
                    g -= 1
                start, before = end, before + tied
    return sums


@dataclass(frozen=True, eq=False)
class Neighbours(Model, tag="neighbours"):
    points: Floats  # one row a training patient
    labels: Floats
    sizes: Ints  # descending
    prior: Floats
    prior_weights: Floats  # for each size

    def predict(self, z: Floats) -> Floats:
        """A quick, rough product finds the candidates; exact distances then rank them.

        The k-th nearest patient is no further than the k-th nearest group, and groups are far fewer.
        """
        queries, (n, terms), k = z.T, self.points.shape, self.sizes[0]
        members = max(min(n // (GROUPS_EACH * k), math.isqrt(n // k)), 1)
        groups = -(-n // members)
        # Against a query's leading 1, the first row adds each point's squared length.
        table = np.zeros((terms, members * groups), dtype=np.float32)
        np.multiply(self.points.T, -2, out=table[:, :n])
        table[0, n:] = NEVER
        table[0, :n] = np.vecdot(self.points[:, 1:], self.points[:, 1:])
        sums = np.empty((len(self.sizes), len(self.labels), len(queries)))
        step = max(min(PAIRS_AT_ONCE // n, MOST_QUERIES), 1)
        room = np.empty((step, members * groups), dtype=np.float32)
        for start in range(0, len(queries), step):
            checkpoint()
            block = np.ascontiguousarray(queries[start : start + step]).clip(-FAR, FAR)
            rough = np.matmul(block.astype(np.float32), table, out=room[: len(block)])
            rough = rough.reshape(len(block), members, groups)
            nearest = rough.min(axis=1)
            edge = np.partition(nearest, k - 1, axis=1)[:, k - 1]
            limit = (edge + 1e-4 * (np.abs(edge) + 2 * np.vecdot(block, block))).astype(np.float32)
            near, distance = _shortlist(rough, nearest, limit, self.points, block)
            sums[..., start : start + step] = _sums(
                self.labels, near, distance, distance.argsort(), self.sizes
            )
        weight = self.prior_weights[:, None, None]
        return np.asarray((sums + weight * self.prior[:, None]) / (self.sizes[:, None, None] + weight))

    def at(self, index: int) -> "Neighbours":
        return replace(self, sizes=self.sizes[[index]], prior_weights=self.prior_weights[[index]])


def _solve(problem: Problem, grid: Floats) -> Solution:
    family, training = problem.family, problem.training
    sizes = np.minimum(grid, len(training)).astype(np.int64)
    # The average patient's vote fades as k falls, so that a fixed k = 1 repeats its training set exactly.
    weights = family.prior_weight * np.maximum(1 - 1 / sizes, LEAST_VOTE if len(grid) > 1 else 0)
    model = Neighbours(
        points=np.ascontiguousarray(problem.z.T),
        labels=family.labels(training),
        sizes=sizes,
        prior=family.average(training),
        prior_weights=weights,
    )
    if grid[0] > len(training):
        return Solution(
            model, (f"There were fewer than {grid[0]:,.0f} training rows, so all were neighbours.",)
        )
    return Solution(model)


def _sizes(problem: Problem) -> Floats:
    return SIZES[max(len(problem.training) / 2, 1) >= SIZES]


def _seconds(rows: int, terms: int) -> float:
    """Exact distances to each row's shortlist, after rough ones between all pairs of rows."""
    return 5e-4 + rows * (4e-6 + 8e-8 * terms) + rows * rows * (6e-10 + 2.8e-11 * terms)


def neighbours(family: Family) -> Learner:
    return Learner(
        key="knn",
        methods=Cited("by Euclidean distance between standardised predictors", (references.COVER_1967,)),
        label="Nearest neighbours",
        sentence="Predicts from what happened to the most similar patients.",
        family=family,
        solve=_solve,
        seconds=_seconds,
        hyperparameter=Hyperparameter(label="Neighbours (k)", grid=_sizes),
        steps=TUNED_STEPS,
        memorises=True,
        averages=True,
        holds_patient_values=True,
    )

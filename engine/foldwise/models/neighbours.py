"""Nearest neighbours: one search serves every k."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from foldwise.arrays import Floats, Ints
from foldwise.compiled import kernel
from foldwise.models.family import Family
from foldwise.models.learner import TUNED_STEPS, Knob, Learner, Problem, Solution
from foldwise.models.model import Model
from foldwise.stopping import checkpoint

SIZES = np.array([250.0, 160, 100, 65, 40, 25, 15, 9, 5, 3, 1])
PAIRS_AT_ONCE = 4_000_000
FAR = 1e6  # standard deviations; keeps single precision from overflowing


@kernel
def _shortlist(rough: NDArray[np.float32], limit: Floats) -> tuple[Ints, Ints]:
    """The candidates of all queries in one array, and where each query's candidates end."""
    ends, total = np.empty(len(rough), np.int64), 0
    for q in range(len(rough)):
        bar = np.float32(limit[q])
        for i in range(rough.shape[1]):
            total += rough[q, i] <= bar
        ends[q] = total
    found, total = np.empty(total + 1, np.int64), 0
    for q in range(len(rough)):
        bar = np.float32(limit[q])
        for i in range(rough.shape[1]):
            found[total] = i
            total += rough[q, i] <= bar
    return found, ends


@kernel
def _sums(points: Floats, labels: Floats, queries: Floats, found: Ints, ends: Ints, sizes: Ints) -> Floats:
    """Sums of the k nearest labels. Patients tied for the last places share them equally."""
    sums = np.zeros((len(sizes), len(labels), len(queries)))
    for q in range(len(queries)):
        near = found[ends[q - 1] if q else 0 : ends[q]]
        distance = np.empty(len(near))
        for c in range(len(near)):
            total, i = 0.0, near[c]
            for j in range(points.shape[1]):
                total += (points[i, j] - queries[q, j]) ** 2
            distance[c] = total
        order = np.argsort(distance)
        for k in range(len(labels)):
            start, before, g = 0, 0.0, len(sizes) - 1
            while g >= 0 and start < len(near):
                end, tied = start, 0.0
                while end < len(near) and distance[order[end]] <= distance[order[start]] * (1 + 1e-9):
                    tied += labels[k, near[order[end]]]
                    end += 1
                while g >= 0 and sizes[g] <= end:
                    sums[g, k, q] = before + tied * (sizes[g] - start) / (end - start)
                    g -= 1
                start, before = end, before + tied
    return sums


@dataclass(frozen=True, eq=False)
class Neighbours(Model):
    points: Floats  # one row a training patient
    labels: Floats
    sizes: Ints  # descending
    prior: Floats
    prior_weights: Floats  # for each size

    def predict(self, z: Floats) -> Floats:
        queries = np.ascontiguousarray(z.T).clip(-FAR, FAR)
        # Against a query's leading 1, the first row adds each point's squared length.
        table = (-2 * self.points.T).astype(np.float32)
        table[0] = np.vecdot(self.points[:, 1:], self.points[:, 1:])
        sums = np.empty((len(self.sizes), len(self.labels), len(queries)))
        step, last = max(PAIRS_AT_ONCE // len(self.points), 1), int(self.sizes[0]) - 1
        for start in range(0, len(queries), step):
            checkpoint()
            block = queries[start : start + step]
            # A quick, rough product finds the candidates; exact distances then rank them.
            rough = block.astype(np.float32) @ table
            edge = np.partition(rough, last, axis=1)[:, last]
            limit = edge + 1e-4 * (np.abs(edge) + 2 * np.vecdot(block, block))
            found, ends = _shortlist(rough, limit)
            sums[..., start : start + step] = _sums(self.points, self.labels, block, found, ends, self.sizes)
        weight = self.prior_weights[:, None, None]
        return np.asarray((sums + weight * self.prior[:, None]) / (self.sizes[:, None, None] + weight))

    def at(self, index: int) -> "Neighbours":
        return replace(self, sizes=self.sizes[[index]], prior_weights=self.prior_weights[[index]])


def _solve(problem: Problem, grid: Floats) -> Solution:
    family, training = problem.family, problem.training
    sizes = np.minimum(grid, len(training)).astype(np.int64)
    # The average patient's vote fades as k falls, so that a fixed k = 1 repeats its training set exactly.
    weights = family.prior_weight * np.maximum(1 - 1 / sizes, 0.01 if len(grid) > 1 else 0)
    model = Neighbours(
        np.ascontiguousarray(problem.z.T), family.labels(training), sizes, family.average(training), weights
    )
    if grid[0] > len(training):
        return Solution(
            model, (f"There were fewer than {grid[0]:,.0f} training rows, so all were neighbours.",)
        )
    return Solution(model)


def neighbours(family: Family) -> Learner:
    return Learner(
        "knn",
        "Nearest neighbours",
        "Predicts from what happened to the most similar patients.",
        family,
        _solve,
        lambda n, p: 2e-3 + n * (1e-5 + 7e-8 * p) + n * n * (2.3e-9 + 2e-11 * p),
        Knob("Neighbours (k)", lambda problem: SIZES[max(len(problem.training) / 2, 1) >= SIZES]),
        TUNED_STEPS,
        memorises=True,
        holds_patient_values=True,
        default=True,
    )

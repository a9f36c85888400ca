"""The penalised quadratic problem inside each Newton step."""

import math

import numpy as np

from foldwise.arrays import Floats, Ints
from foldwise.compiled import kernel

SWEEPS = 10_000
SINGULAR = 1e-11


@kernel
def factorise(matrix: Floats, singular: float) -> None:
    """Cholesky's upper factor, in place. A row that depends on earlier ones gets a zero diagonal."""
    m = len(matrix)
    limit = np.empty(m)
    for a in range(m):
        limit[a] = max(singular * matrix[a, a], 1e-300)
    for a in range(m):
        scale = 1.0 / math.sqrt(matrix[a, a]) if matrix[a, a] > limit[a] else 0.0
        for c in range(a, m):
            matrix[a, c] *= scale
        for b in range(a + 1, m):
            factor = matrix[a, b]
            for d in range(np.uint64(b), np.uint64(m)):  # unsigned, so that the loop is vectorised
                matrix[b, d] -= factor * matrix[a, d]


@kernel
def _leap(gram: Floats, slope: Floats, beta: Floats, term: Ints, l1: float, l2: float) -> None:
    """Solves exactly for the coefficients in use, going only as far as the first change of sign."""
    active = np.empty(len(beta), np.int64)
    m = 0
    for a in range(len(beta)):
        if beta[a] != 0 or l1 == 0 or term[a] == 0:
            active[m] = a
            m += 1
    factor, step = np.empty((m, m)), np.empty(m)
    for a in range(m):
        at = active[a]
        for b in range(m):
            factor[a, b] = gram[at, active[b]]
        step[a] = slope[at]
        if term[at] > 0:
            factor[a, a] += l2
            step[a] -= l2 * beta[at] + math.copysign(l1, beta[at])
    factorise(factor, SINGULAR)
    for a in range(m):
        step[a] = step[a] / factor[a, a] if factor[a, a] > 0 else 0.0
        for b in range(a + 1, m):
            step[b] -= factor[a, b] * step[a]
    reach = 1.0
    for a in range(m - 1, -1, -1):
        rest = step[a]
        for b in range(a + 1, m):
            rest -= factor[a, b] * step[b]
        step[a] = rest / factor[a, a] if factor[a, a] > 0 else 0.0
        now = beta[active[a]]
        if l1 > 0 and term[active[a]] > 0 and now * (now + step[a]) < 0:
            reach = min(reach, -now / step[a])
    for a in range(m):
        at, change = active[a], reach * step[a]
        beta[at] += change
        for b in range(len(beta)):
            slope[b] -= change * gram[at, b]


@kernel
def descend(
    gram: Floats, slope: Floats, beta: Floats, term: Ints, l1: float, l2: float, tolerance: float
) -> None:
    """Coordinate descent, keeping `slope` (minus the quadratic's gradient at `beta`) up to date.

    Correlated columns make it crawl, so it leaps whenever it has spent what a leap costs.
    """
    m = len(beta)
    period = 4 + m // 6
    for sweep in range(SWEEPS):
        if l1 + l2 == 0 or sweep % period == period - 1:
            _leap(gram, slope, beta, term, l1, l2)
            if l1 + l2 == 0:
                return
        largest = 0.0
        for a in range(m):
            pull, stiffness = slope[a] + gram[a, a] * beta[a], gram[a, a]
            if term[a] > 0:
                pull = math.copysign(max(abs(pull) - l1, 0.0), pull)
                stiffness += l2
            if (pull == 0 and beta[a] == 0) or stiffness < 1e-14:
                continue
            change = pull / stiffness - beta[a]
            beta[a] += change
            largest = max(largest, stiffness * change * change)
            for b in range(m):
                slope[b] -= change * gram[a, b]
        if largest < tolerance:
            return

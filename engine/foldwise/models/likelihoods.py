"""Compiled derivatives of each likelihood, for the path solver. Patients run along the last axis."""

import math

import numpy as np

from foldwise.arrays import Floats, Ints
from foldwise.compiled import kernel

GAUSSIAN, BINOMIAL, MULTINOMIAL, BRESLOW, EFRON = range(5)

# What `differentiate` leaves for each output and patient. The last two belong to Cox models.
RESIDUAL, WEIGHT, SHARE, COUPLING, JUMP = range(5)
PARTS = 5

BLOCK = 512  # patients whose weighted columns stay in the processor's cache


@kernel
def differentiate(likelihood: int, eta: Floats, y: Floats, parts: Floats) -> None:
    outputs, n = eta.shape
    if likelihood == GAUSSIAN:
        for i in range(n):
            parts[RESIDUAL, 0, i] = y[0, i] - eta[0, i]
            parts[WEIGHT, 0, i] = 1.0
    elif likelihood == BINOMIAL:
        for i in range(n):
            parts[SHARE, 0, i] = math.exp(-eta[0, i])
        for i in range(n):
            risk = 1.0 / (1.0 + parts[SHARE, 0, i])
            parts[RESIDUAL, 0, i] = y[0, i] - risk
            parts[WEIGHT, 0, i] = risk * (1.0 - risk)
    elif likelihood == MULTINOMIAL:
        for i in range(n):
            top, total = eta[0, i], 0.0
            for k in range(outputs):
                top = max(top, eta[k, i])
            for k in range(outputs):
                parts[SHARE, k, i] = math.exp(eta[k, i] - top)
                total += parts[SHARE, k, i]
            for k in range(outputs):
                risk = parts[SHARE, k, i] / total
                parts[RESIDUAL, k, i] = y[k, i] - risk
                parts[WEIGHT, k, i] = parts[SHARE, k, i] = risk
    else:
        _differentiate_cox(likelihood == EFRON, eta, y, parts)


@kernel
def _differentiate_cox(efron: bool, eta: Floats, y: Floats, parts: Floats) -> None:
    """`y` holds the event indicator and the time, latest first. JUMP is the baseline hazard's step."""
    n = eta.shape[1]
    at_risk, start = 0.0, 0
    while start < n:
        end, events, failing = start, 0.0, 0.0
        while end < n and y[1, end] == y[1, start]:
            share = math.exp(min(max(eta[0, end], -300.0), 300.0))
            parts[SHARE, 0, end] = share
            parts[COUPLING, 0, end] = parts[JUMP, 0, end] = 0.0
            at_risk += share
            events += y[0, end]
            failing += y[0, end] * share
            end += 1
        jump, spared = 0.0, 0.0
        for earlier in range(int(events)):
            gone = earlier / events if efron else 0.0
            step = 1.0 / (at_risk - gone * failing)
            jump += step
            spared += gone * step
        parts[JUMP, 0, end - 1] = jump
        parts[COUPLING, 0, end - 1] = math.sqrt(jump / at_risk)
        for i in range(start, end):
            parts[RESIDUAL, 0, i] = y[0, i] * (1.0 + parts[SHARE, 0, i] * spared)
        start = end
    hazard = 0.0
    for i in range(n - 1, -1, -1):
        hazard += parts[JUMP, 0, i]
        parts[WEIGHT, 0, i] = parts[SHARE, 0, i] * hazard
        parts[RESIDUAL, 0, i] -= parts[WEIGHT, 0, i]


@kernel
def curvature(likelihood: int, z: Floats, parts: Floats, output: Ints, term: Ints) -> Floats:
    """The Hessian a patient, for the coefficients (output, term). With Efron's ties it is only near."""
    m, n = len(term), z.shape[1]
    gram = np.zeros((m, m))
    running = np.zeros(m)
    for start in range(0, n, BLOCK):
        width = min(BLOCK, n - start)
        root = np.empty((parts.shape[1], width))
        for k in range(parts.shape[1]):
            weight = parts[WEIGHT, k, start:]
            for i in range(width):
                root[k, i] = math.sqrt(weight[i] / n)
        block = np.empty((m, width))
        for a in range(m):
            column, k = z[term[a], start:], output[a]
            for i in range(width):
                block[a, i] = column[i] * root[k, i]
        product = np.dot(block, block.T)
        for a in range(m):
            for b in range(m):
                gram[a, b] += product[a, b] if output[a] == output[b] else 0.0
        if likelihood <= BINOMIAL:
            continue
        # Classes compete for one patient, and the patients of a risk set for one event.
        for a in range(m):
            column, share = z[term[a], start:], parts[SHARE, output[a], start:]
            for i in range(width):
                block[a, i] = column[i] * share[i]
            if likelihood != MULTINOMIAL:
                total, coupling = running[a], parts[COUPLING, 0, start:]
                for i in range(width):
                    total += block[a, i]
                    block[a, i] = total * coupling[i]
                running[a] = total
        product = np.dot(block, block.T)
        for a in range(m):
            for b in range(m):
                gram[a, b] -= product[a, b] / n
    return gram

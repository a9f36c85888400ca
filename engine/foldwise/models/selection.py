"""Choosing predictors with the outcome in view, which is why it happens inside every fold."""

import numpy as np

from foldwise.arrays import Flags, Floats, Ints
from foldwise.cohort import Cohort
from foldwise.models.family import Family
from foldwise.models.model import with_ones
from foldwise.models.terms import Pairs, standardise
from foldwise.models.unpenalised import estimable, maximise, maximise_or_steady, steady
from foldwise.stopping import checkpoint


def screen(complete: Floats, levels: dict[int, Ints], residuals: Floats, keep: int) -> Ints:
    """The `keep` predictors with the smallest P values in score tests of one predictor at a time."""
    n = complete.shape[1]
    variances, directions = np.linalg.eigh(residuals @ residuals.T / n)
    real = variances > 1e-10 * variances[-1]
    white = (directions[:, real] / np.sqrt(variances[real])).T @ residuals
    z = with_ones(complete)
    standardise(z)
    chi_squared = np.square(z[1:] @ white.T).sum(axis=1) / n
    df = np.full(len(complete), float(max(len(white), 1)))
    for j, seen in levels.items():
        members = complete[j] == seen[:, None]
        chi_squared[j] = (np.square(white @ members.T) / members.sum(axis=1)).sum()
        df[j] *= max(len(seen) - 1, 1)
    # Wilson and Hilferty's normal deviate orders the P values where they would underflow.
    variance = 2 / (9 * df)
    deviate = (np.cbrt(chi_squared / df) - 1 + variance) / np.sqrt(variance)
    deviate[~z[1:].any(axis=1)] = -np.inf
    return np.sort(np.argsort(-deviate, kind="stable")[:keep])


def eliminate(
    family: Family, z: Floats, owners: list[tuple[int, ...]], training: Cohort
) -> tuple[Ints, Pairs]:
    """Backward selection by AIC. A predictor's terms leave together, and after its interactions."""
    rows = {owner: np.array([False, *(each == owner for each in owners)]) for owner in dict.fromkeys(owners)}

    def aic(included: Flags, separated: bool) -> float:
        checkpoint()
        part = z[included]
        usable = estimable(family, part, training)
        beta = (steady if separated else maximise)(family, part, training, usable)[0]
        parameters = np.count_nonzero(beta)
        return family.deviance(beta @ part, training) + 2 * int(parameters)

    included = np.ones(len(z), dtype=bool)
    separated = True
    while rows:
        # Proving separation is slow, so it is done once a step. Without it, no smaller model has it.
        if separated:
            usable = estimable(family, z[included], training)
            separated = maximise_or_steady(family, z[included], training, usable)[1]
            best = aic(included, separated)
        needed = {(j,) for owner in rows if len(owner) == 2 for j in owner}
        trials = {
            owner: aic(included & ~its, separated) for owner, its in rows.items() if owner not in needed
        }
        weakest = min(trials, key=trials.__getitem__)
        if trials[weakest] > best + 1e-7:
            break
        best = trials[weakest]
        included &= ~rows.pop(weakest)
    chosen = np.array([owner[0] for owner in rows if len(owner) == 1], dtype=np.int64)
    return chosen, tuple((owner[0], owner[1]) for owner in rows if len(owner) == 2)

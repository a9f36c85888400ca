"""Dealing patients into folds, for outer and inner validation alike."""

from collections.abc import Sequence

import numpy as np

from foldwise.arrays import Floats, Ints


def patient_strata(strata: Ints, patient: Ints) -> tuple[Ints, Ints]:
    """Each row's patient, numbered without gaps, and each patient's stratum: the rarest among their rows."""
    present = np.bincount(patient) > 0
    number = (np.cumsum(present) - 1)[patient]
    by_rarity = np.argsort(np.bincount(strata), kind="stable")
    rarest = np.full(np.count_nonzero(present), len(by_rarity))
    np.minimum.at(rarest, number, np.argsort(by_rarity)[strata])
    return number, by_rarity[rarest]


def assign_folds(strata: Ints, patient: Ints, folds: int, rng: np.random.Generator) -> Ints:
    """A fold for each row, with every stratum spread evenly and a patient's rows together."""
    number, stratum = patient_strata(strata, patient)
    shuffled = rng.permutation(len(stratum))
    fold = np.empty(len(stratum), dtype=np.int64)
    fold[shuffled[np.argsort(stratum[shuffled], kind="stable")]] = np.arange(len(stratum)) % folds
    return fold[number]


def in_row_order(pieces: Sequence[Floats], fold: Ints) -> Floats:
    """Joins one piece for each fold, from the lowest up. Rows run along the last axis."""
    return np.concatenate(pieces, axis=-1).take(np.argsort(np.argsort(fold, kind="stable")), axis=-1)

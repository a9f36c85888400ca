"""Which rows a model is fitted to and which it is scored on."""

from dataclasses import dataclass, field
from enum import StrEnum

import numpy as np

from foldwise.arrays import Ints
from foldwise.errors import Notice
from foldwise.folding import assign_folds, patient_strata

NO_ROWS: Ints = np.empty(0, dtype=np.int64)


class SplitRole(StrEnum):
    FINAL = "final"  # all patients: the apparent figures, the external ones and the model to use
    TEST = "test"
    BALANCED = "balanced"  # leave-one-out with the outcomes of the training set held level
    SELECTION = "selection"  # the validation set, on which a model is chosen
    LEARNING = "learning"


@dataclass(frozen=True, eq=False)
class Split:
    role: SplitRole
    number: int  # from 0 within its role
    test: Ints
    train: Ints | None = None  # None is every row but those in `test` and `unused`
    unused: Ints = field(default_factory=lambda: NO_ROWS)
    probe: Ints = field(default_factory=lambda: NO_ROWS)  # training rows that are predicted too
    level: int = 0  # the repeat, or the step of the learning curve

    @property
    def is_resample(self) -> bool:
        """A bootstrap sample: only there is a tested model scored on its own training rows too."""
        return self.role is SplitRole.TEST and len(self.probe) > 0

    def training_size(self, rows: int) -> int:
        return rows - len(np.union1d(self.test, self.unused)) if self.train is None else len(self.train)

    def training(self, rows: int) -> Ints:
        if self.train is not None:
            return self.train
        kept = np.ones(rows, dtype=bool)
        kept[self.test] = kept[self.unused] = False
        return np.flatnonzero(kept)


@dataclass(frozen=True)
class Design:
    """A scheme as applied to one cohort."""

    splits: tuple[Split, ...]
    description: str  # completes "validated by ..."
    folds: int | None = None
    notices: tuple[Notice, ...] = ()


def fold_splits(fold: Ints, repeat: int = 0) -> list[Split]:
    folds = int(fold.max()) + 1
    return [
        Split(SplitRole.TEST, repeat * folds + k, np.flatnonzero(fold == k), level=repeat)
        for k in range(folds)
    ]


def k_fold(strata: Ints, patient: Ints, folds: int, repeats: int, rng: np.random.Generator) -> list[Split]:
    return [
        split
        for repeat in range(repeats)
        for split in fold_splits(assign_folds(strata, patient, folds, rng), repeat)
    ]


def queue_position(strata: Ints, patient: Ints, rng: np.random.Generator) -> np.ndarray:
    """A random place from 0 to 1 for each row's patient, such that any stretch keeps the mix of strata."""
    number, stratum = patient_strata(strata, patient)
    position = np.empty(len(stratum))
    for value in np.unique(stratum):
        members = np.flatnonzero(stratum == value)
        position[members] = (rng.permutation(len(members)) + 0.5) / len(members)
    return position[number]


def resample(number: int, drawn: Ints, patient: Ints) -> Split:
    """The bootstrap sample made of the patients in `drawn`; the others are its test set."""
    copies = np.bincount(drawn, minlength=patient.max() + 1)[patient]
    missed, held = (copies == 0).nonzero()[0], (copies > 0).nonzero()[0]
    return Split(SplitRole.TEST, number, missed, held.repeat(copies[held]), probe=held)


def resamples(patient: Ints, count: int, rng: np.random.Generator) -> list[Split]:
    patients = np.unique(patient)
    return [
        resample(b, patients[rng.integers(len(patients), size=len(patients))], patient) for b in range(count)
    ]

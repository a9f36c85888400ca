"""Predictions beside what happened."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, wraps
from typing import TypeVar
from weakref import WeakKeyDictionary

import numpy as np

from foldwise.arrays import Flags, Floats, Ints
from foldwise.cohort import Target

Found = TypeVar("Found")

MOST_PAIRS = 250_000


@dataclass(frozen=True, eq=False)
class Sample:
    """A row that was predicted several times, as in repeated cross-validation, stands here that often."""

    target: Target
    y: Floats
    p: Floats
    rows: Ints  # positions in the cohort
    patient: Ints
    fold: Ints  # which fitted model made the prediction, from 0 up
    share: Floats  # 1 / the times the row stands here: repeats are not extra patients
    sampling: Floats  # how many patients of the population a row stands for; 1 unless cases were over-sampled
    centre: Ints | None = None
    limits: Floats | None = None  # the lower and upper end of each prediction's range, for an amount
    scores: Floats | None = None  # the linear predictor, where a risk can round to 1 and so lose it
    equal_folds: bool = True  # False where folds are centres, or parts of folds, and not random draws
    is_part: bool = False  # taken from a larger sample, as a subgroup or a tenth of risk is
    on_fitting_data: bool = False
    robust: bool = False  # a model-based variance may only widen an interval, as it does over several folds
    value_only: bool = False  # no interval will be made, so a measure need not work out its influences

    @classmethod
    def of(cls, target: Target, y: Floats, p: Floats) -> "Sample":
        """One model's predictions for independent patients."""
        rows, ones = np.arange(len(y)), np.ones(len(y))
        return cls(target, y, p, rows=rows, patient=rows, fold=np.zeros_like(rows), share=ones, sampling=ones)

    def __len__(self) -> int:
        return len(self.y)

    @cached_property
    def weight(self) -> Floats:
        return self.share * self.sampling

    @cached_property
    def order(self) -> Ints:
        """From the lowest prediction to the highest."""
        return self.p.argsort()

    @cached_property
    def folds(self) -> int:
        return int(self.fold.max()) + 1

    @cached_property
    def patients(self) -> int:
        return int(np.count_nonzero(np.bincount(self.patient)))

    @cached_property
    def visits(self) -> Ints | None:
        """Numbers each patient within each fold, if any has several rows there and there are several folds.

        Pairs of one patient's rows are rare in a population but common in a small fold, so ranks skip them.
        """
        if self.folds == 1 or self.patients >= round(float(self.share.sum())):
            return None
        return np.unique(self.fold * (self.patient.max() + 1) + self.patient, return_inverse=True)[1]

    def totals(self, values: Floats) -> Floats:
        """The weighted sum within each fold."""
        if self.folds == 1:
            return np.array([values @ self.weight])
        return np.bincount(self.fold, values * self.weight).astype(float)

    @cached_property
    def fold_weights(self) -> Floats:
        return self.totals(np.ones(len(self)))

    def take(self, index: Ints | Flags) -> "Sample":
        at = np.flatnonzero(index) if index.dtype == bool else index
        return Sample(
            target=self.target,
            y=self.y.take(at, axis=0),
            p=self.p.take(at, axis=0),
            rows=self.rows.take(at),
            patient=self.patient.take(at),
            fold=self.fold.take(at),
            share=self.share.take(at),
            sampling=self.sampling.take(at),
            centre=None if self.centre is None else self.centre[at],
            limits=None if self.limits is None else self.limits[at],
            scores=None if self.scores is None else self.scores[at],
            equal_folds=False,
            is_part=True,
            robust=self.robust,
            value_only=self.value_only,
        )

    def pooled(self) -> "Sample":
        """As if one model had made all the predictions."""
        return replace(self, fold=np.zeros_like(self.fold))

    @cached_property
    def unlinked(self) -> "Sample":
        """Every outcome paired with every prediction, for the no-information rate of the .632+ estimate."""
        _, first, kind = np.unique(self.y, axis=0, return_index=True, return_inverse=True)
        if len(first) * len(self) <= MOST_PAIRS:
            outcome, prediction = np.repeat(first, len(self)), np.tile(np.arange(len(self)), len(first))
            weight = np.repeat(np.bincount(kind, self.weight), len(self)) * self.weight[prediction]
        else:
            outcome, prediction = np.random.default_rng(0).integers(len(self), size=(2, MOST_PAIRS))
            weight = self.weight[outcome] * self.weight[prediction]
        return replace(Sample.of(self.target, self.y[outcome], self.p[prediction]), sampling=weight)


def once_a_sample(work: Callable[[Sample], Found]) -> Callable[[Sample], Found]:
    """For a step that several measures share. Its result lasts as long as the sample does."""
    found: WeakKeyDictionary[Sample, Found] = WeakKeyDictionary()

    @wraps(work)
    def remembered(sample: Sample) -> Found:
        if sample not in found:
            found[sample] = work(sample)
        return found[sample]

    return remembered

"""One model's folds, gathered into samples."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from foldwise.arrays import Floats, Ints
from foldwise.cohort import Cohort
from foldwise.measures.sample import Sample
from foldwise.measures.score import Undefined
from foldwise.models.links import LINKS
from foldwise.outcomes import OUTCOMES
from foldwise.validation.entries import BASELINE, BEST, Entry
from foldwise.validation.folds import Fold
from foldwise.validation.splits import SplitRole

if TYPE_CHECKING:
    from foldwise.validation.plan import Plan

NOT_YET = "It has not been fitted yet."
INSTABILITY_PER_OVERFITTING = 1.5


def sample_of(cohort: Cohort, parts: Sequence[tuple[Ints, Floats]]) -> Sample:
    """Stacks the rows and predictions of several fits."""
    rows = np.concatenate([rows for rows, _ in parts])
    return Sample(
        cohort.target,
        cohort.y[rows],
        np.concatenate([predicted for _, predicted in parts]),
        rows,
        cohort.patient[rows],
        np.repeat(np.arange(len(parts)), [len(rows) for rows, _ in parts]),
        1 / np.bincount(rows)[rows],
        OUTCOMES[cohort.target.kind].sampling(cohort.target, cohort.y)[rows],
        None if cohort.centre is None else cohort.centre[rows],
    )


def whole_sample(cohort: Cohort, predicted: Floats) -> Sample:
    return sample_of(cohort, [(np.arange(len(cohort)), predicted)])


def _excess_kurtosis(values: Floats) -> float:
    if not np.ptp(values):
        return 0.0
    squares = ((values - values.mean()) / np.ptp(values)) ** 2
    return float(np.mean(squares**2) / squares.mean() ** 2) - 3


@dataclass(frozen=True, eq=False)
class Evidence:
    """Whatever cannot be had raises Undefined, with the reason."""

    plan: Plan
    model: Entry
    all_folds: Sequence[Fold]
    chosen: bool = True  # False for a model that lost on the validation set, and so stays off the test set
    memo: dict[object, object] = field(default_factory=dict)  # for estimators that share work

    def folds(self, role: SplitRole) -> list[Fold]:
        """A model is never averaged over the folds that it survived."""
        folds = [fold for fold in self.all_folds if self.plan.splits[fold.split].role is role]
        failed = [fold for fold in folds if fold.failure]
        if failed:
            where = f" in {len(failed)} of {len(folds)} training sets" if len(folds) > 1 else ""
            raise Undefined(f"It could not be fitted{where}. {failed[0].failure}")
        if not folds:
            raise Undefined(NOT_YET)
        return folds

    @property
    def memorises(self) -> bool:
        models = self.plan.candidates if self.model.key == BEST else (self.model,)
        return any(model.learner and model.learner.memorises for model in models)

    @cached_property
    def apparent(self) -> Sample:
        if self.model.score:
            raise Undefined("An existing score is not fitted to these patients.")
        return replace(
            whole_sample(self.plan.cohort, self.folds(SplitRole.FINAL)[0].in_sample), on_fitting_data=True
        )

    @cached_property
    def external(self) -> Sample:
        cohort = self.plan.external
        assert cohort is not None
        predicted = (
            cohort.scores.get(self.model.score)
            if self.model.score
            else self.folds(SplitRole.FINAL)[0].external
        )
        if predicted is None:
            raise Undefined("The external file does not have this score.")
        return whole_sample(cohort, predicted)

    def held_out(self, role: SplitRole = SplitRole.TEST) -> Sample:
        if role not in self.memo:
            self.memo[role] = self._given(role) if self.model.score else self._predicted(role)
        sample = self.memo[role]
        assert isinstance(sample, Sample)
        return sample

    def _predicted(self, role: SplitRole) -> Sample:
        parts = [(self.plan.splits[fold.split].test, fold.held_out) for fold in self.folds(role)]
        return sample_of(self.plan.cohort, parts)

    def _given(self, role: SplitRole) -> Sample:
        """An existing score, on the patients on whom the models are tested."""
        assert self.model.score
        cohort, tested = self.plan.cohort, np.zeros(len(self.plan.cohort), dtype=bool)
        for split in self.plan.splits:
            tested[split.test] |= split.role is role
        rows = np.flatnonzero(tested | (not self.plan.splits))
        return sample_of(cohort, [(rows, cohort.scores[self.model.score][rows])])

    @cached_property
    def overfitting(self) -> float:
        """The share of the apparent lead over chance that is lost on held-out patients, from 0 to 1."""
        if not self.model.is_candidate and self.model.key != BEST:
            return 0.0
        lead = self.plan.outcome.lead
        assert lead.chance is not None
        try:
            apparent = lead.score(self.apparent).value
            held_out = lead.score(self.plan.scheme.estimators[0].sample(self, lead)).value
        except Undefined:
            return 1.0
        if held_out <= lead.chance:
            return 1.0
        return max(0.0, (apparent - held_out) / (apparent - lead.chance)) if apparent > lead.chance else 0.0

    @cached_property
    def tails(self) -> float:
        """How far out new patients may fall, judged by the final model's scores and by a numeric outcome."""
        try:
            predicted = self.apparent.p
        except Undefined:
            return 0.0
        link = self.plan.outcome.learners[BASELINE].family.link
        observed = _excess_kurtosis(self.plan.cohort.y) if link == "identity" else 0.0
        return max(0.0, observed, _excess_kurtosis(LINKS[link].score(np.atleast_2d(predicted.T))))

    @cached_property
    def instability(self) -> float:
        """The variance of a patient's prediction from one data set to another, over that between patients.

        It is read from the repeats. Without any, it is guessed from the overfitting, on the high side.
        """
        if self.model.score or self.model.key == BASELINE:
            return 0.0
        sample = self.held_out()
        times = np.bincount(sample.rows)
        spare = len(sample) - np.count_nonzero(times)
        if spare < np.count_nonzero(times) / 2:
            return INSTABILITY_PER_OVERFITTING * self.overfitting
        columns = (sample.p - sample.p.mean(axis=0)).reshape(len(sample), -1).T
        own = [np.bincount(sample.rows, column) / np.maximum(times, 1) for column in columns]
        within = float(sum(np.sum((column - means[sample.rows]) ** 2) for column, means in zip(columns, own)))
        between = float(np.sum(columns**2))
        # Two training sets of K-fold differ 1/K as much as two data sets do; two bootstrap samples, fully.
        return (self.plan.design.folds or 1) * (within / spare) / (between / len(sample)) if between else 0.0

"""One model's folds, gathered into samples."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np

from foldwise.arrays import Floats, Ints
from foldwise.cohort import Cohort
from foldwise.measures.intervals import Assessment
from foldwise.measures.measure import Measure
from foldwise.measures.sample import Sample
from foldwise.measures.score import Reason, Undefined
from foldwise.models.links import LINKS
from foldwise.models.model import Linear
from foldwise.models.ranges import Range
from foldwise.outcomes import OUTCOMES
from foldwise.outcomes.outcome import Outcome
from foldwise.validation.entries import BASELINE, Entry
from foldwise.validation.folds import Fold
from foldwise.validation.splits import Split, SplitRole
from foldwise.validation.tails import excess_kurtosis, of_straight_lines

INSTABILITY_PER_OVERFITTING = 1.5


def sample_of(cohort: Cohort, parts: Sequence[tuple[Ints, Floats]]) -> Sample:
    """Stacks the rows and predictions of several fits."""
    rows = np.concatenate([rows for rows, _ in parts])
    return Sample(
        target=cohort.target,
        y=cohort.y[rows],
        p=np.concatenate([predicted for _, predicted in parts]),
        rows=rows,
        patient=cohort.patient[rows],
        fold=np.repeat(np.arange(len(parts)), [len(rows) for rows, _ in parts]),
        share=1 / np.bincount(rows)[rows],
        sampling=OUTCOMES[cohort.target.kind].sampling(cohort.target, cohort.y)[rows],
        centre=None if cohort.centre is None else cohort.centre[rows],
    )


def whole_sample(cohort: Cohort, predicted: Floats) -> Sample:
    return sample_of(cohort, [(np.arange(len(cohort)), predicted)])


def instability_over_repeats(rows: Ints, predicted: Floats, k: int) -> float | None:
    """None unless most rows were predicted more than once."""
    times = np.bincount(rows)
    spare = len(rows) - np.count_nonzero(times)
    if spare < np.count_nonzero(times) / 2:
        return None
    columns = (predicted - predicted.mean(axis=0)).reshape(len(rows), -1).T
    own = [np.bincount(rows, column) / np.maximum(times, 1) for column in columns]
    within = float(sum(np.sum((column - means[rows]) ** 2) for column, means in zip(columns, own)))
    between = float(np.sum(columns**2))
    # Two training sets of K-fold differ 1/K as much as two data sets do; two bootstrap samples, fully.
    return float(k * (within / spare) / (between / len(rows))) if between else 0.0


def with_limits(sample: Sample, cohort: Cohort, learnt: Sequence[Range | None]) -> Sample:
    """Each prediction's range, if every one of the fits that made them learnt one."""
    ranges = [each for each in learnt if each]
    if len(ranges) < len(learnt):
        return sample
    expected = sample.p * OUTCOMES[cohort.target.kind].family.weights(cohort)[sample.rows]
    parts = np.split(expected, np.bincount(sample.fold, minlength=len(ranges)).cumsum()[:-1])
    return replace(sample, limits=np.concatenate([each.limits(part) for each, part in zip(ranges, parts)]))


@dataclass(frozen=True, eq=False, kw_only=True)
class Evidence:
    """Whatever cannot be had raises Undefined, with the reason."""

    model: Entry
    all_folds: Sequence[Fold]
    cohort: Cohort
    external_cohort: Cohort | None
    splits: Sequence[Split]
    k: int  # of K-fold; 1 for any other design
    scarcest: int  # patients with the rarer outcome
    memorises: bool
    final: Entry  # itself or, for "Best of these", the model that it hands over
    meets_test_set: bool  # False for a model that lost on the validation set
    validated: Callable[["Evidence", Measure], Sample]  # the predictions behind the scheme's headline
    # The bootstrap's columns share their first steps.
    optimism: dict[Measure, float] = field(default_factory=dict, init=False, repr=False)
    assessments: WeakKeyDictionary[Sample, dict[Measure, Assessment]] = field(
        default_factory=WeakKeyDictionary, init=False, repr=False
    )
    _held_out: dict[SplitRole, Sample] = field(default_factory=dict, init=False, repr=False)

    @property
    def outcome(self) -> Outcome:
        return OUTCOMES[self.cohort.target.kind]

    def role_of(self, fold: Fold) -> SplitRole:
        return self.splits[fold.split].role

    @cached_property
    def _by_role(self) -> dict[SplitRole, list[Fold]]:
        found: dict[SplitRole, list[Fold]] = {role: [] for role in SplitRole}
        for fold in self.all_folds:
            found[self.role_of(fold)].append(fold)
        return found

    def folds(self, role: SplitRole) -> Sequence[Fold]:
        """A model is never averaged over the folds that it survived."""
        folds = self._by_role[role]
        failed = [fold for fold in folds if fold.failure]
        if failed:
            where = f" in {len(failed)} of {len(folds)} training sets" if len(folds) > 1 else ""
            raise Undefined(f"It could not be fitted{where}. {failed[0].failure}")
        if not folds:
            raise Undefined(Reason.NOT_YET)
        return folds

    @cached_property
    def apparent(self) -> Sample:
        if self.model.score:
            raise Undefined("An existing score is not fitted to these patients.")
        return replace(
            self._of_final(self.cohort, self.folds(SplitRole.FINAL)[0].in_sample), on_fitting_data=True
        )

    @cached_property
    def external(self) -> Sample:
        cohort = self.external_cohort
        assert cohort is not None
        if not self.model.score:
            predicted = self.folds(SplitRole.FINAL)[0].external
            assert predicted is not None
            return self._of_final(cohort, predicted)
        if self.model.score not in cohort.scores:
            raise Undefined("The external file does not have this score.")
        return whole_sample(cohort, cohort.scores[self.model.score])

    def _of_final(self, cohort: Cohort, predicted: Floats) -> Sample:
        final = self.folds(SplitRole.FINAL)
        sample, fitted = (
            with_limits(whole_sample(cohort, predicted), cohort, [final[0].range]),
            final[0].fitted,
        )
        if (
            fitted
            and isinstance(fitted.model, Linear)
            and LINKS[fitted.link].baseline_hazard
            and not fitted.adjustments
        ):
            return replace(
                sample, scores=fitted.model.scores(fitted.recipe.apply(cohort.x), fitted.link)[0, 0]
            )
        return sample

    def held_out(self, role: SplitRole = SplitRole.TEST) -> Sample:
        if role not in self._held_out:
            self._held_out[role] = self._given(role) if self.model.score else self._predicted(role)
        return self._held_out[role]

    def resampled(self) -> Iterator[tuple[Sample, Sample]]:
        """Each bootstrap resample's model, on its own resample and on the original patients.

        They are made one at a time: for 100,000 patients, all of them would take gigabytes.
        """
        original = replace(self.apparent, scores=None, on_fitting_data=False, value_only=True)
        for fold in self.folds(SplitRole.TEST):
            split = self.splits[fold.split]
            predicted = np.empty_like(original.p)
            predicted[split.test], predicted[split.probe] = fold.held_out, fold.in_sample
            everyone = replace(original, p=predicted)
            yield everyone.take(split.training(len(original))), everyone

    def _predicted(self, role: SplitRole) -> Sample:
        parts = [(self.splits[fold.split].test, fold.held_out) for fold in self.folds(role)]
        return with_limits(
            sample_of(self.cohort, parts), self.cohort, [fold.range for fold in self.folds(role)]
        )

    def _given(self, role: SplitRole) -> Sample:
        """An existing score, on the patients on whom the models are tested, or else on them all."""
        assert self.model.score
        cohort, tested = self.cohort, np.zeros(len(self.cohort), dtype=bool)
        for split in self.splits:
            tested[split.test] |= split.role is role
        rows = np.flatnonzero(tested | (not tested.any()))
        sample = sample_of(cohort, [(rows, cohort.scores[self.model.score][rows])])
        return with_limits(sample, cohort, [self.model.range])

    @cached_property
    def overfitting(self) -> float:
        """The share of the apparent lead over chance that is lost on held-out patients, from 0 to 1."""
        if self.model.score or self.model.key == BASELINE:
            return 0.0
        lead = self.outcome.lead
        assert lead.chance is not None
        try:
            apparent = lead.score(self.apparent).value
            held_out = lead.score(self.validated(self, lead)).value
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
        link = self.outcome.family.link
        judged = [LINKS[link].score(np.atleast_2d(predicted.T))]
        if not self.outcome.predicts_risk:
            judged.append(self.outcome.family.labels(self.cohort))
        return max(0.0, *(float(excess_kurtosis(values.reshape(-1, 1))[0]) for values in judged))

    @cached_property
    def slope_tails(self) -> float:
        """One new patient's wild prediction can decide a slope, so the predictors count too."""
        return max(self.tails, of_straight_lines(self.final, self.cohort))

    @cached_property
    def instability(self) -> float:
        """The variance of a patient's prediction from one data set to another, over that between patients.

        It is read from the repeats. Without any, it is guessed from the overfitting, on the high side.
        """
        if self.model.score or self.model.key == BASELINE:
            return 0.0
        sample = self.held_out()
        found = instability_over_repeats(sample.rows, sample.p, self.k)
        return INSTABILITY_PER_OVERFITTING * self.overfitting if found is None else found

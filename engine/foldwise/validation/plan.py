"""Everything that a run will do, fixed before it starts."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from foldwise.cohort import Cohort, Predictor
from foldwise.errors import InputError, Notice
from foldwise.intake import Prepared
from foldwise.models.learner import INNER_FOLDS
from foldwise.models.timing import fit_timer
from foldwise.names import folded
from foldwise.outcomes import OUTCOMES
from foldwise.outcomes.outcome import Outcome
from foldwise.study import Study
from foldwise.validation.entries import BASELINE, BEST, Entry
from foldwise.validation.estimators import SELECTION_SET, held_out
from foldwise.validation.evidence import Evidence
from foldwise.validation.folds import Fold, Task
from foldwise.validation.schemes import Scheme
from foldwise.validation.splits import Design, Split, SplitRole

LONG_RUN = 15 * 60  # seconds; beyond this the user is told before it starts
ENOUGH_PATIENTS, ENOUGH_EVENTS = 5_000, 500  # held out within a training set


@dataclass(frozen=True, eq=False)
class Plan:
    study: Study
    cohort: Cohort
    external: Cohort | None
    scheme: Scheme
    design: Design
    models: tuple[Entry, ...]
    splits: tuple[Split, ...]  # in the order of fitting
    notices: tuple[Notice, ...] = ()
    prepared: Prepared | None = None  # None for a cohort that was not read from a table

    @property
    def outcome(self) -> Outcome:
        return OUTCOMES[self.cohort.target.kind]

    @cached_property
    def scarcest(self) -> int:
        return self.outcome.scarcest(self.cohort)

    @property
    def candidates(self) -> tuple[Entry, ...]:
        return tuple(model for model in self.models if model.is_candidate)

    @property
    def contenders(self) -> tuple[Entry, ...]:
        return tuple(model for model in self.models if model.is_contender)

    @property
    def measured(self) -> tuple[Entry, ...]:
        """The contenders that get figures. An existing score has no apparent ones to set beside a model's."""
        apparent_only = self.candidates and not self.design.splits and self.external is None
        return self.candidates if apparent_only else self.contenders

    @cached_property
    def predictors(self) -> tuple[Predictor, ...]:
        """Those that some model is given. The others only describe the patients."""
        given = [model.spec.predictors for model in self.models if model.spec and model.key != BASELINE]
        names = {name for own in given for name in own or ()}
        return tuple(each for each in self.cohort.predictors if None in given or each.name in names)

    @property
    def chosen_predictors(self) -> tuple[Predictor, ...]:
        """Those that the user switched on. An update adds one of its own, for the published score."""
        updates = [model.spec for model in self.models if model.spec and model.spec.score]
        scores = {name for spec in updates for name in spec.predictors or ()}
        return tuple(each for each in self.cohort.predictors if each.name not in scores)

    @property
    def candidate_predictors(self) -> tuple[Predictor, ...]:
        """As a paper counts them: the score of a published model is one only if there is no other."""
        chosen = set(self.chosen_predictors)
        return tuple(each for each in self.predictors if each in chosen) or self.predictors

    @property
    def markers(self) -> tuple[Predictor, ...]:
        """The predictors whose added value the study asks about."""
        wanted = set(map(folded, self.study.added_value))
        return tuple(each for each in self.cohort.predictors if folded(each.name) in wanted)

    @property
    def description(self) -> str:
        """Completes "validated by ..."."""
        tuned = len(self.candidates) > 1 or any(
            model.learner.tuned or model.spec.selects
            for model in self.candidates
            if model.learner and model.spec
        )
        nested = ", with all tuning and selection nested inside" if tuned and self.design.splits else ""
        return self.design.description + nested

    @property
    def has_selection_set(self) -> bool:
        return SELECTION_SET in self.scheme.estimators

    def evidence(self, model: Entry, folds: Sequence[Fold], meets_test_set: bool = True) -> Evidence:
        final = next((f.model for f in folds if self.splits[f.split].role is SplitRole.FINAL), model.key)
        # Only a final model that memorises spoils the apparent figure. Harrell's method rests on every fit.
        every_choice = model.key == BEST and not self.scheme.adjustments
        stands_for = self.candidates if every_choice else (self.model(final),)
        return Evidence(
            model=model,
            all_folds=folds,
            cohort=self.cohort,
            external_cohort=self.external,
            splits=self.splits,
            k=self.design.folds or 1,
            scarcest=self.scarcest,
            memorises=any(each.learner and each.learner.memorises for each in stands_for),
            final=self.model(final),
            meets_test_set=meets_test_set,
            validated=self.scheme.estimators[0].sample if self.scheme.estimators else held_out,
        )

    def model(self, key: str) -> Entry:
        for model in self.models:
            if model.key == key:
                return model
        raise InputError(
            f"There is no model '{key}' here. Choose from {', '.join(m.key for m in self.models)}."
        )

    def _scored_folds(self, split: Split) -> int | None:
        """In a large study, a few inner folds settle the tuning and the choice. A final model takes all."""
        if split.role is SplitRole.FINAL or self.study.methods == "standard":
            return None
        rows = len(split.probe) if split.is_resample else split.training_size(len(self.cohort))
        share_needed = max(ENOUGH_PATIENTS / self.cohort.patients, ENOUGH_EVENTS / max(self.scarcest, 1))
        folds = math.ceil(INNER_FOLDS * share_needed * len(self.cohort) / max(rows, 1))
        return folds if folds < INNER_FOLDS else None

    @cached_property
    def tasks(self) -> tuple[Task, ...]:
        choosing = len(self.candidates) > 1
        return tuple(
            Task(
                model=model.key,
                spec=model.spec,
                position=position,
                split=split,
                inner_loss=choosing and model.is_candidate and split.role is not SplitRole.LEARNING,
                scored_folds=self._scored_folds(split),
            )
            for position, split in enumerate(self.splits)
            for model in self.models
            if model.spec and (model.is_candidate or split.role is not SplitRole.LEARNING)
        )

    @cached_property
    def costs(self) -> dict[tuple[str, int], float]:
        """Rough seconds on one core for each task, by model and split."""
        timers = {
            m.key: fit_timer(m.learner, m.spec, self.cohort) for m in self.models if m.learner and m.spec
        }
        costs = {}
        for task in self.tasks:
            rows = task.split.training_size(len(self.cohort))
            held_out = task.inner_loss or (task.with_range and not self.outcome.predicts_risk)
            costs[task.model, task.position] = timers[task.model](rows, held_out, task.scored_folds)
        return costs

    def seconds(self, jobs: int) -> float:
        return sum(self.costs.values()) / jobs

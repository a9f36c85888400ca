"""Fitting one model to one split."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from foldwise.arrays import Floats
from foldwise.cohort import Cohort
from foldwise.errors import FitError
from foldwise.models.filling import Shared
from foldwise.models.fitting import Fitted, fit
from foldwise.models.learner import Learner
from foldwise.models.ranges import Range
from foldwise.models.resampling import Resampler, resampler_for
from foldwise.outcomes import OUTCOMES
from foldwise.stopping import checkpoint
from foldwise.study import ModelSpec
from foldwise.validation.splits import Split, SplitRole

MOST_KEPT_MODELS = 10
SHARING_SPLITS = 4  # the latest, whose imputations are kept for the models still to be fitted
# Each role's stream of random numbers. Changing one would change the figures of every repeated study.
STREAMS = {
    SplitRole.FINAL: 0,
    SplitRole.TEST: 1,
    SplitRole.BALANCED: 2,
    SplitRole.SELECTION: 3,
    SplitRole.LEARNING: 4,
}


@dataclass(frozen=True, eq=False)
class Fold:
    """The predictions of one model for one split, or why there are none."""

    model: str
    split: int  # its position in the plan
    failure: str = ""
    held_out: Floats = field(default_factory=lambda: np.empty(0))  # for `Split.test`
    in_sample: Floats = field(default_factory=lambda: np.empty(0))  # for `Split.probe`
    external: Floats | None = None
    inner_loss: float | None = None
    kept: tuple[str, ...] | None = None  # the predictors left, for a model that can drop some
    warnings: tuple[str, ...] = ()
    fitted: Fitted | None = None  # for the final model and the first folds, which views use again
    range: Range | None = None
    inner_batches: tuple[float, ...] = ()
    has_equation: bool = False


@dataclass(frozen=True, eq=False)
class Patients:
    """What every fit of a run shares."""

    cohort: Cohort
    external: Cohort | None
    seed: int
    imputed: dict[int, Shared] = field(default_factory=dict)  # by split
    resamplers: dict[str, Resampler | None] = field(default_factory=dict)  # by model

    def shared(self, position: int) -> Shared:
        for earlier in list(self.imputed):
            if earlier < position - SHARING_SPLITS:
                self.imputed.pop(earlier, None)
        return self.imputed.setdefault(position, {})

    @cached_property
    def have_gaps(self) -> bool:
        return not np.isfinite(self.cohort.x).all()


@dataclass(frozen=True, eq=False)
class Task:
    model: str
    spec: ModelSpec
    position: int
    split: Split
    inner_loss: bool = False
    scored_folds: int | None = None  # of the inner ones, where fewer than all are enough

    @property
    def with_range(self) -> bool:
        return self.split.role not in (SplitRole.LEARNING, SplitRole.BALANCED)


def seed_of(study_seed: int, split: Split) -> int:
    return int(np.random.SeedSequence([study_seed, STREAMS[split.role], split.number]).generate_state(1)[0])


def fit_folds(patients: Patients, tasks: Sequence[Task]) -> list[Fold]:
    folds = []
    for task in tasks:
        checkpoint()
        folds.append(fit_fold(patients, task))
    return folds


def _resampled(patients: Patients, task: Task, learner: Learner) -> Fold | None:
    if task.model not in patients.resamplers:
        patients.resamplers[task.model] = resampler_for(learner, task.spec, patients.cohort)
    resampler, split = patients.resamplers[task.model], task.split
    predicted = resampler.predict(split.training(len(patients.cohort))) if resampler else None
    if predicted is None:
        return None
    held_out, in_sample = predicted[split.test], predicted[split.probe]
    return Fold(task.model, task.position, held_out=held_out, in_sample=in_sample, has_equation=True)


def fit_fold(patients: Patients, task: Task) -> Fold:
    cohort, split = patients.cohort, task.split
    learner, final = OUTCOMES[cohort.target.kind].learners[task.spec.learner], split.role is SplitRole.FINAL
    early = split.role is SplitRole.TEST and split.number < MOST_KEPT_MODELS
    keep = final or (early and "predictors" in learner.steps)  # no view asks what drives the baseline
    if split.is_resample and not (keep or task.inner_loss) and (fold := _resampled(patients, task, learner)):
        return fold
    training, seed = cohort.take(split.training(len(cohort))), seed_of(patients.seed, split)
    gaps = final or patients.have_gaps  # only a final model meets new patients
    try:
        fitted = fit(
            learner,
            task.spec,
            training,
            seed,
            inner_loss=task.inner_loss,
            scored_folds=task.scored_folds,
            with_range=task.with_range,
            details=final,
            gaps_possible=gaps,
            shared=patients.shared(task.position),
        )
        predicted = fitted.predict(cohort.x[np.concatenate([split.test, split.probe])])
        external = fitted.predict(patients.external.x) if final and patients.external is not None else None
        if not all(np.isfinite(values).all() for values in (predicted, external) if values is not None):
            raise FitError("Some of its predictions were not finite numbers.")
    except FitError as reason:
        return Fold(task.model, task.position, failure=str(reason))
    drops = learner.penalised or learner.gives_points or task.spec.selects
    return Fold(
        task.model,
        task.position,
        held_out=predicted[: len(split.test)],
        in_sample=predicted[len(split.test) :],
        external=external,
        inner_loss=fitted.inner_loss,
        kept=fitted.kept if drops else None,
        warnings=fitted.warnings,
        fitted=replace(fitted, inner_batches=()) if keep else None,  # a model file must not have them
        inner_batches=fitted.inner_batches,
        has_equation=fitted.has_equation,
        range=fitted.range,
    )

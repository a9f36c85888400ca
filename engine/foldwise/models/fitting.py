"""The one function that fits. Test patients are not among its arguments, so nothing can leak from them."""

import math
from collections.abc import Callable
from contextlib import nullcontext, suppress
from dataclasses import replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from foldwise.arrays import Floats, Ints
from foldwise.cohort import Cohort
from foldwise.errors import FitError
from foldwise.folding import assign_folds, in_row_order
from foldwise.models.calibration import cross_calibrated, recalibration, shift
from foldwise.models.checks import check_spec
from foldwise.models.filling import Shared
from foldwise.models.fitted import Adjustments, Fitted, Path, absorbed
from foldwise.models.learner import INNER_FOLDS, Learner, Problem, Solution
from foldwise.models.links import LINKS
from foldwise.models.pooling import Pooling
from foldwise.models.ranges import Range, floor_of, learn_range
from foldwise.models.recipe import RecipeBuilder
from foldwise.models.rubin import Pooled
from foldwise.models.tuning import FoldLosses, Tuning, batch_means, by_fold, choose, mean_and_se
from foldwise.models.updating import update_intercept
from foldwise.stopping import checkpoint
from foldwise.study import ModelSpec

__all__ = ["Fitted", "Path", "fit", "fit_path"]

UNTUNED = np.array([np.nan])
Value = TypeVar("Value")


class _once(cached_property[Value]):
    """In Python 3.11 all instances share a cached property's lock, so the workers would fit in turns."""

    def __init__(self, work: Callable[[Any], Value]) -> None:
        super().__init__(work)
        self.lock = nullcontext()


class _Fit:
    """One learner on one training set. The inner folds are fitted only if something needs them."""

    def __init__(
        self,
        learner: Learner,
        spec: ModelSpec,
        training: Cohort,
        seed: int,
        *,
        grid: Floats | None,
        folds: Ints | None = None,
        scored_folds: int | None = None,
        details: bool = False,
        gaps_possible: bool = True,
        shared: Shared | None = None,
    ) -> None:
        check_spec(learner, spec, training)
        if spec.how == "intercept":
            learner = replace(learner, solve=update_intercept)
        self.learner, self.spec, self.training, self.seed = learner, spec, training, seed
        self.family, self.given_folds, self.scored_folds = learner.family, folds, scored_folds
        self.family.check(training)
        self.calibrates = spec.recalibrate or learner.needs_calibration
        own = spec if "predictors" in learner.steps else replace(spec, predictors=())
        self.builder = RecipeBuilder(self.family, own, training, shared, shaping=learner.shaping)
        self.recipe, z = self.builder.learn(training, gaps_possible=gaps_possible)
        rival = self._rival_penalty(gaps_possible, shared)
        problem = Problem(
            family=self.family,
            recipe=self.recipe,
            z=z,
            training=training,
            seed=seed,
            details=details,
            rival_penalty=rival,
            items=spec.items,
        )
        if learner.hyperparameter is None:
            self.grid = UNTUNED
        elif grid is not None:
            self.grid = np.array(grid, dtype=float)
        else:
            self.grid = (
                learner.hyperparameter.grid(problem) if spec.fixed is None else np.array([float(spec.fixed)])
            )
        self.solution = learner.solve(replace(problem, may_stop=grid is None), self.grid)
        self.grid = self.grid[: self.solution.stopped_after]
        self.problem = replace(problem, z=np.empty((len(z), 0)))  # the inner folds need that memory

    def _rival_penalty(self, gaps_possible: bool, shared: Shared | None) -> float | None:
        """Under one penalty for both, a common competing event would decide how the event is shrunk."""
        if not self.learner.penalised or self.spec.fixed is not None:
            return None
        for rival in self.family.causes(self.training)[1:]:
            with suppress(FitError):  # none comes before the horizon, so its model changes no risk
                spec = replace(self.spec, recalibrate=False)
                own = _Fit(
                    self.learner,
                    spec,
                    rival,
                    self.seed,
                    grid=None,
                    folds=self.fold,
                    scored_folds=self.scored_folds,
                    gaps_possible=gaps_possible,
                    shared=shared,
                )
                tuning = own.tune(details=False)
                return tuning.value if tuning else None
        return None

    @_once
    def fold(self) -> Ints:
        if self.given_folds is not None:
            return self.given_folds
        if self.training.patients < 2:
            raise FitError("A model cannot be tuned on a single patient. Use more patients.")
        strata, rng = self.family.strata(self.training), np.random.default_rng(self.seed)
        return assign_folds(strata, self.training.patient, INNER_FOLDS, rng)

    @property
    def out_of_bag(self) -> Floats | None:
        return None if self.spec.selects else self.solution.out_of_bag  # selection has seen those patients

    @_once
    def tested(self) -> tuple[Cohort, Ints]:
        """The rows that get held-out predictions, and their folds."""
        needs_all = self.calibrates or self.spec.rule == "1se"
        if self.scored_folds is None or needs_all or self.out_of_bag is not None:
            return self.training, self.fold
        rows = np.flatnonzero(self.fold < self.scored_folds)
        return self.training.take(rows), self.fold[rows]

    @_once
    def inner(self) -> tuple[Floats, FoldLosses]:
        """Held-out predictions (scores, if they are to be recalibrated), and the family's own criterion."""
        family, training, free = self.family, self.training, self.out_of_bag
        if free is not None:
            return LINKS[family.link].score(free) if self.calibrates else free, []
        gaps_possible = bool(np.isnan(training.x).any())
        own_criterion = family.criterion_label and self.learner.penalised and not self.calibrates
        pieces, criteria, fold = [], [], self.tested[1]
        same = replace(self.problem, details=False, separated=self.solution.separated)
        for number in np.unique(fold):
            checkpoint()
            held = self.fold == number
            rest = training.take((~held).nonzero()[0])
            recipe, z = self.builder.learn(rest, gaps_possible=gaps_possible)
            problem = replace(same, recipe=recipe, z=z, training=rest)
            model = self.learner.solve(problem, self.grid).model
            z = recipe.apply(training.x[held])
            pieces.append(model.scores(z, family.link) if self.calibrates else model.predict(z))
            if own_criterion:
                criteria.append(family.criterion(model, recipe.apply(training.x), training, held))
            del rest, problem, model  # the next fold would otherwise be built beside this one
        return in_row_order(pieces, fold), criteria

    @_once
    def held_out(self) -> Floats:
        if self.calibrates:
            return cross_calibrated(self.family, self.inner[0], self.training, self.fold)
        return self.inner[0]

    @_once
    def losses(self) -> Floats:
        return self.family.losses(self.tested[0], self.held_out)

    def settled(self, index: int) -> tuple[Solution, Pooled | None]:
        """At one value of the grid, with only such standard errors as are valid."""
        solution, filling = replace(self.solution, model=self.solution.model.at(index)), self.builder.filling
        if self.spec.selects or self.calibrates:
            step = "predictors are selected" if self.spec.selects else "recalibration"
            solution = replace(solution, covariance=None, withheld=f"They are not valid after {step}.")
        multiple = filling.handling == "multiple"
        if not (filling.regresses and filling.gaps.any() and (multiple or solution.covariance is not None)):
            return solution, None
        pooling = Pooling(self.learner, self.problem, self.grid[[index]], self.builder.imputations(self.seed))
        return pooling.apply(solution, multiple=multiple)

    def adjustments(self, index: int) -> Adjustments:
        family, training = self.family, self.training
        steps = [recalibration(family, self.inner[0][index], training)] if self.calibrates else []
        if offset := family.offset(training):
            steps.append(shift(family.link, offset))
        return tuple(steps)

    def path(self, *, for_population: bool = True) -> Path:
        wanted = None if for_population else int(self.calibrates)
        adjustments = tuple(self.adjustments(index)[:wanted] for index in range(len(self.grid)))
        return Path(
            grid=self.grid,
            recipe=self.recipe,
            model=self.solution.model,
            link=self.family.link,
            adjustments=adjustments,
        )

    def tune(self, details: bool) -> Tuning | None:
        hyperparameter, family = self.learner.hyperparameter, self.family
        if hyperparameter is None or self.spec.fixed is not None:
            return None
        criteria = self.inner[1]
        loss, se = mean_and_se(criteria or by_fold(self.losses, self.tested[1]))
        label = family.criterion_label if criteria else family.loss_label
        apparent = self.training_loss() if details else None
        return Tuning(
            label=hyperparameter.label,
            log=hyperparameter.log,
            grid=self.grid,
            loss_label=label,
            inner_loss=loss,
            inner_se=se,
            chosen=choose(loss, se, self.spec.rule),
            training_loss=apparent,
            rival_penalty=self.problem.rival_penalty,
        )

    def training_loss(self) -> Floats:
        z = self.recipe.apply(self.training.x)
        if not self.inner[1]:
            predicted = self.path(for_population=False).predict_terms(z)
            return np.asarray(self.family.losses(self.training, predicted).mean(axis=1))
        folds = [self.fold == number for number in np.unique(self.fold)]
        model = self.solution.model
        return mean_and_se([self.family.criterion(model, z, self.training, held) for held in folds])[0]

    def standing(self, index: int) -> tuple[float, tuple[float, ...]]:
        """The mean held-out loss and its batches, on rows that are the same for every learner."""
        try:
            tested, fold = self.tested
            if self.scored_folds is None:
                losses = self.losses[index]
            else:
                rows = np.flatnonzero(fold < self.scored_folds)
                tested = tested.take(rows)
                losses = self.family.losses(tested, self.held_out[index][:, rows])
        except FitError:  # it fits the training set but not four fifths of it, so it is never the best
            return math.inf, ()
        return float(losses.mean()), batch_means(losses, tested.patient)

    def range(self, index: int) -> Range | None:
        if LINKS[self.family.link].is_risk:
            return None
        try:
            return learn_range(self.family, self.tested[0], self.held_out[index, 0])
        except FitError:
            return None

    def warnings(self) -> tuple[str, ...]:
        straight = [self.recipe.predictors[c.source].title for c in self.recipe.terms.curves if not c.knots]
        return self.solution.warnings + tuple(
            f"“{name}” has too few different values for a spline, so it enters as a straight line."
            for name in straight
            if name in self.spec.splines
        )


def fit(
    learner: Learner,
    spec: ModelSpec,
    training: Cohort,
    seed: int,
    *,
    inner_loss: bool = False,
    with_range: bool = False,
    details: bool = False,
    gaps_possible: bool = True,
    grid: Floats | None = None,
    inner_folds: Ints | None = None,
    scored_folds: int | None = None,
    shared: Shared | None = None,
) -> Fitted:
    """Raises FitError. `seed` belongs to the split, so every learner gets the same inner folds.

    `details` adds what only a final model needs: standard errors, and the training loss along the grid.
    Without `gaps_possible` no time goes into imputation, and the model suits complete rows only.
    Fits to the same training set with the same seed may pass one `shared`, and so impute only once.
    With `scored_folds`, only so many of the inner folds are used to tune and compare.
    """
    work = _Fit(
        learner,
        spec,
        training,
        seed,
        grid=grid,
        folds=inner_folds,
        scored_folds=scored_folds,
        details=details,
        gaps_possible=gaps_possible,
        shared=shared,
    )
    tuning = work.tune(details)
    index = tuning.chosen if tuning else 0
    solution, pooled = work.settled(index)
    model, adjustments = absorbed(solution.model, work.adjustments(index))
    loss, batches = work.standing(index) if inner_loss or tuning else (None, ())
    return Fitted(
        target=training.target,
        recipe=work.recipe.needing_only(model.uses(len(work.recipe.terms)) & (work.recipe.gain > 0)),
        model=model,
        link=learner.family.link,
        adjustments=adjustments,
        inner_loss=loss,
        inner_batches=batches if inner_loss else (),
        warnings=work.warnings(),
        tuning=tuning,
        covariance=solution.covariance,
        withheld=solution.withheld,
        pooled=pooled,
        floor=floor_of(learner.family, training) if LINKS[learner.family.link].signed else -math.inf,
        range=work.range(index) if with_range else None,
        clustered=training.patients < len(training),
        from_points=learner.gives_points,
    )


def fit_path(
    learner: Learner, spec: ModelSpec, training: Cohort, seed: int, grid: Floats | None = None
) -> Path:
    """The learner at every value of `grid` (simple to complex; by default its own), without choosing one."""
    return _Fit(learner, spec, training, seed, grid=grid).path()

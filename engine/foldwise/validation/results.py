"""What a run has found so far. Figures are worked out when first asked for."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from functools import cached_property

from foldwise.arrays import Flags
from foldwise.errors import InputError, Notice
from foldwise.measures.intervals import ALPHA, Assessment, estimate, interval
from foldwise.measures.measure import Estimate, Measure
from foldwise.measures.sample import Sample
from foldwise.measures.score import Undefined
from foldwise.models.fitting import Fitted
from foldwise.validation import bootstrap
from foldwise.validation.entries import BASELINE, BEST, Entry
from foldwise.validation.estimators import (
    ACROSS_CENTRES,
    APPARENT,
    EXTERNAL,
    SELECTION_SET,
    VALIDATED,
    Estimator,
)
from foldwise.validation.evidence import NOT_YET, Evidence
from foldwise.validation.folds import Fold
from foldwise.validation.plan import Plan
from foldwise.validation.splits import SplitRole

# Two good models differ mostly in the noise they fitted, the part of the variance that counts twice.
DIFFERENCE_INFLATION = 2.0


@dataclass(frozen=True, eq=False)
class Results:
    plan: Plan
    folds: tuple[Fold, ...]  # in the order of the plan, however they finished
    seconds: float = 0.0
    known: dict[tuple[str, str, str], Estimate] = field(default_factory=dict)  # model, column, measure
    _leading: dict[tuple[str, str], Assessment] = field(default_factory=dict, repr=False)

    @property
    def complete(self) -> bool:
        return len(self.folds) == len(self.plan.tasks)

    @cached_property
    def progress(self) -> float:
        costs = self.plan.costs
        return (
            1.0 if self.complete else sum(costs[f.model, f.split] for f in self.folds) / sum(costs.values())
        )

    @property
    def seconds_left(self) -> float | None:
        """None until enough is done to tell."""
        return self.seconds * (1 / self.progress - 1) if self.progress > 0.02 else None

    @cached_property
    def columns(self) -> dict[str, Estimator]:
        """Apparent, validated and external, as far as this run has them; then the scheme's further ones."""
        own = self.plan.scheme.estimators
        apparent = (APPARENT,) if self.plan.candidates else ()
        external = (EXTERNAL,) if self.plan.external is not None else ()
        return {column.key: column for column in (*apparent, *own[:1], *external, *own[1:])}

    @property
    def main_columns(self) -> tuple[Estimator, ...]:
        main = (APPARENT.key, SELECTION_SET.key, VALIDATED, EXTERNAL.key)
        return tuple(self.columns[key] for key in main if key in self.columns)

    @property
    def headline(self) -> str:
        """The column that the verdict and the pictures start from."""
        return next(key for key in (VALIDATED, EXTERNAL.key, APPARENT.key) if key in self.columns)

    @cached_property
    def evidence(self) -> dict[str, Evidence]:
        by_model = defaultdict(list)
        for fold in self.folds:
            by_model[fold.model].append(fold)
        by_model[BEST] = self._best_folds()
        losers = set() if self._selected is None else {m.key for m in self.plan.candidates} - {self._selected}
        return {
            model.key: Evidence(self.plan, model, by_model[model.key], model.key not in losers)
            for model in self.plan.models
        }

    @cached_property
    def _selected(self) -> str | None:
        """The winner on the validation set: "" until it is known, None if there is no such set."""
        if SELECTION_SET.key not in self.columns:
            return None
        losses = {}
        for model in self.plan.candidates:
            evidence = Evidence(self.plan, model, [fold for fold in self.folds if fold.model == model.key])
            try:
                losses[model.key] = self.plan.outcome.loss.score(evidence.held_out(SplitRole.SELECTION)).value
            except Undefined as reason:
                if str(reason) == NOT_YET:
                    return ""
        return min(losses, key=losses.__getitem__, default="")

    def _best_folds(self) -> list[Fold]:
        """In each split, the fold of the model that did best without seeing that split's test patients."""
        if self._selected is not None:
            return [fold for fold in self.folds if fold.model == self._selected]
        candidates = {model.key for model in self.plan.candidates}
        rivals = defaultdict(list)
        for fold in self.folds:
            if fold.model in candidates and self.plan.splits[fold.split].role is not SplitRole.LEARNING:
                rivals[fold.split].append(fold)
        return [
            min(folds, key=lambda fold: (bool(fold.failure), fold.inner_loss is None, fold.inner_loss or 0))
            for folds in rivals.values()
            if len(folds) == len(candidates)
        ]

    @property
    def chosen(self) -> Entry | None:
        """The final model that "Best of these" stands for, or the only one fitted."""
        if len(self.plan.candidates) < 2:
            return next(iter(self.plan.candidates), None)
        try:
            return self.plan.model(self.evidence[BEST].folds(SplitRole.FINAL)[0].model)
        except Undefined:
            return None

    def pictured(self, column: str) -> str:
        """The column to quote beside a picture: a corrected figure has no predictions of its own."""
        corrected = column == VALIDATED and bootstrap.OUT_OF_BAG.key in self.columns
        return bootstrap.OUT_OF_BAG.key if corrected else column

    def final(self, model: str) -> Fitted:
        """The model refitted on all patients."""
        entry = self.plan.model(model)
        if entry.score:
            raise InputError(f"{entry.label} is an existing score, so there is no model to use.")
        try:
            fitted = self.evidence[model].folds(SplitRole.FINAL)[0].fitted
        except Undefined as reason:
            raise InputError(f"{entry.label} has no final model. {reason}") from None
        assert fitted is not None
        return fitted

    def sample(self, model: str, column: str, measure: Measure | None = None) -> Sample:
        """The predictions behind a column. Raises Undefined."""
        return self._column(column).sample(
            self.evidence[self.plan.model(model).key], measure or self.plan.outcome.lead
        )

    def estimate(
        self, model: str, column: str, measure: Measure | str, among: Flags | None = None
    ) -> Estimate:
        """`among` flags the rows of a subgroup, in the cohort that the column is about."""
        measure = self.plan.outcome.measure(measure) if isinstance(measure, str) else measure
        key, listed = (model, column, measure.key), among is None and measure in self.plan.outcome.measures
        if listed and key in self.known:
            return self.known[key]
        try:
            found = estimate(measure, self.assess(model, column, measure, among))
        except Undefined as reason:
            found = Estimate(None, note=str(reason))
        if listed:
            self.known[key] = found
        return found

    def assess(self, model: str, column: str, measure: Measure, among: Flags | None = None) -> Assessment:
        """Raises Undefined."""
        if self.plan.model(model).is_marker and not measure.ranks_only:
            raise Undefined("This score is not a risk, so only its ranking of patients can be measured.")
        if model == BASELINE and measure.needs_spread:
            raise Undefined("The baseline predicts the same for everyone.")
        estimator, evidence = self._column(column), self.evidence[model]
        if among is not None:
            sample = estimator.sample(evidence, measure)
            if not among[sample.rows].any():
                raise Undefined("None of these patients was tested.")
            part = sample.take(among[sample.rows])
            if measure.needs_spread and estimator is not ACROSS_CENTRES:
                part = part.pooled()  # a subgroup has too few patients for an intercept in every fold
            return estimator.assess(evidence, measure, part)
        if measure is not self.plan.outcome.lead:
            return estimator.assess(evidence, measure)
        if (model, column) not in self._leading:
            self._leading[model, column] = estimator.assess(evidence, measure)
        return self._leading[model, column]

    def difference(
        self, model: str, other: str, column: str, measure: Measure | str, comparisons: int = 1
    ) -> Estimate:
        """`model` minus `other`, paired by patient; Bonferroni's rule widens it for several `comparisons`."""
        measure = self.plan.outcome.measure(measure) if isinstance(measure, str) else measure
        if self.pictured(column) != column and any(
            bootstrap.distrust(self.evidence[self.plan.model(key).key]) for key in (model, other)
        ):
            column = self.pictured(column)  # like with like
        try:
            first, second = (self.assess(key, column, measure) for key in (model, other))
        except Undefined as reason:
            return Estimate(None, note=str(reason))
        refitted = min(first.df, second.df) < float("inf")
        # Each model's instability adds to the variance of the difference.
        inflation = max(DIFFERENCE_INFLATION, first.inflation + second.inflation - 1) if refitted else 1
        return interval(first.minus(second, inflation), "linear", ALPHA / comparisons)

    def _column(self, key: str) -> Estimator:
        if key not in self.columns:
            raise InputError(f"This run has no '{key}' figures. Choose from {', '.join(self.columns)}.")
        return self.columns[key]

    @cached_property
    def notices(self) -> tuple[Notice, ...]:
        found = list(self.plan.notices)
        for model in self.plan.models:
            found += self._notices_on(self.evidence[model.key])
        return tuple(dict.fromkeys(found))

    def _notices_on(self, evidence: Evidence) -> list[Notice]:
        model, found = evidence.model, []
        folds = [f for f in evidence.all_folds if self.plan.splits[f.split].role is not SplitRole.LEARNING]
        if failed := [fold for fold in folds if fold.failure]:
            count = f"{len(failed)} of {len(folds)} fits"
            return [Notice("warning", f"{model.label} failed in {count}. {failed[0].failure}")]
        if model.is_candidate:
            warned = Counter(warning for fold in folds for warning in fold.warnings).most_common(2)
            found += [
                Notice("warning", f"{model.label}, in {n} of {len(folds)} fits: {text}") for text, n in warned
            ]
        bootstrapped = bootstrap.OUT_OF_BAG.key in self.columns and self.complete
        if bootstrapped and not model.score and (reason := bootstrap.distrust(evidence)):
            found.append(
                Notice("info", f"{model.label}: the validated figures are out of bag, because {reason}.")
            )
        return found

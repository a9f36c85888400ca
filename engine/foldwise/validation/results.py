"""What a run has found. Its record speaks first; the rest is worked out from the folds when asked for."""

from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from functools import cached_property

from foldwise.arrays import Flags
from foldwise.errors import InputError, Notice
from foldwise.intake import Prepared
from foldwise.measures.intervals import Assessment, estimate, interval
from foldwise.measures.measure import Estimate, Measure
from foldwise.measures.sample import Sample
from foldwise.measures.score import Undefined
from foldwise.names import tidy
from foldwise.validation import bootstrap
from foldwise.validation.choice import best_by_split
from foldwise.validation.differences import Reading, paired, reading
from foldwise.validation.entries import BASELINE, BEST, Entry
from foldwise.validation.estimators import (
    APPARENT,
    EXTERNAL,
    SELECTION_SET,
    VALIDATED,
    Estimator,
)
from foldwise.validation.evidence import Evidence
from foldwise.validation.final import Final
from foldwise.validation.folds import Fold
from foldwise.validation.notices import on_assumption, on_fits, on_revised_methods
from foldwise.validation.plan import Plan
from foldwise.validation.record import Differences, Estimates, Record, software
from foldwise.validation.splits import SplitRole

PROGRESS_TO_FORECAST = 0.02


@dataclass(frozen=True, eq=False)
class Cache:
    """Work that need not be done twice. Emptying it changes no figure."""

    evidence: dict[str, Evidence] = field(default_factory=dict)  # by model
    estimates: Estimates = field(default_factory=dict)
    differences: Differences = field(default_factory=dict)
    leading: dict[tuple[str, str], Assessment] = field(default_factory=dict)  # by model and column
    tests: dict[str, float] = field(default_factory=dict)  # P values that take permutations
    refits: dict[Hashable, object] = field(default_factory=dict)  # of the views that take further fits


@dataclass(frozen=True, eq=False)
class Results:
    plan: Plan
    folds: tuple[Fold, ...]  # in the order of the plan, however they finished
    seconds: float = 0.0
    record: Record | None = None  # None until the run ends
    revised: bool = False  # the methods have changed since, so whatever the record lacks is marked as afresh
    picked: str | None = None  # the model that the user prefers to the chosen one; no part of the record
    name: str = ""  # the user's own, for the list of runs
    cache: Cache = field(default_factory=Cache, init=False, repr=False)

    @property
    def data(self) -> Prepared:
        """Only for a run that was read from a table."""
        assert self.plan.prepared is not None
        return self.plan.prepared

    @property
    def software(self) -> str:
        """What fitted it, which need not be what has opened it."""
        return self.record.software if self.record else software()

    @property
    def complete(self) -> bool:
        return len(self.folds) == len(self.plan.tasks)

    @cached_property
    def progress(self) -> float:
        if self.complete:
            return 1.0
        costs = self.plan.costs
        return sum(costs[f.model, f.split] for f in self.folds) / sum(costs.values())

    @property
    def seconds_left(self) -> float | None:
        """None until enough is done to tell."""
        return self.seconds * (1 / self.progress - 1) if self.progress > PROGRESS_TO_FORECAST else None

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
    def best(self) -> dict[int, str]:
        """By split, the model that "Best of these" takes."""
        return self.record.best if self.record else best_by_split(self.plan, self.folds)

    @property
    def evidence(self) -> dict[str, Evidence]:
        if not self.cache.evidence:
            self.cache.evidence.update(self._gathered())
        return self.cache.evidence

    def _gathered(self) -> dict[str, Evidence]:
        by_model = defaultdict(list)
        for fold in self.folds:
            by_model[fold.model].append(fold)
            if self.best.get(fold.split) == fold.model:
                by_model[BEST].append(fold)
        losers = set(self.plan.candidates) if self.plan.has_selection_set else set()
        losers -= set(map(self.plan.model, set(self.best.values())))
        return {
            model.key: self.plan.evidence(model, by_model[model.key], meets_test_set=model not in losers)
            for model in self.plan.models
        }

    @cached_property
    def finals(self) -> dict[str, Final]:
        """The models as fitted to all patients, less any whose fit failed or is still to come.

        The one handed over comes first, so that whatever lists them opens on it.
        """
        first = self.picked or (self.chosen and self.chosen.key)
        fitted = {f.model: f.fitted for f in self.folds if self.plan.splits[f.split].role is SplitRole.FINAL}
        return {
            model.key: Final.of(model, own)
            for model in sorted(self.plan.candidates, key=lambda model: model.key != first)
            if (own := fitted.get(model.key))
        }

    @property
    def chosen(self) -> Entry | None:
        """The final model that "Best of these" stands for, or the only one fitted."""
        if len(self.plan.candidates) < 2:
            return next(iter(self.plan.candidates), None)
        try:
            return self.plan.model(self.evidence[BEST].folds(SplitRole.FINAL)[0].model)
        except Undefined:
            return None

    def falls_with_risk(self, model: Entry, column: str) -> bool:
        """Whether it is a marker, such as albumin, whose low values are beyond doubt the bad ones."""
        if not model.is_marker:
            return False
        lead = self.plan.outcome.lead
        upper = self.estimate(model.key, column, lead).upper
        return upper is not None and upper < (lead.chance or 0)

    def pictured(self, column: str) -> str:
        """The column to quote beside a picture: a corrected figure has no predictions of its own."""
        corrected = column == VALIDATED and bootstrap.OUT_OF_BAG.key in self.columns
        return bootstrap.OUT_OF_BAG.key if corrected else column

    @property
    def handed_over(self) -> Final | None:
        """ "Your model": the one that the user picked, or else the chosen one."""
        return self.final(self.picked) if self.picked else next(iter(self.finals.values()), None)

    @cached_property
    def quoted(self) -> Entry | None:
        """The row whose figures stand for the model handed over.

        For a model that was chosen from several, that is "Best of these" under the model's name: its own
        folds would flatter it, since it was chosen for doing well on the same patients.
        """
        if (final := self.handed_over) is None:
            return None
        if self.picked or len(self.plan.candidates) < 2:
            return final.entry
        return replace(self.plan.model(BEST), label=final.label, ink=final.ink)

    @cached_property
    def lineup(self) -> tuple[Entry, ...]:
        """Each contender once. First is the one that the verdict is about: of scores alone, the highest."""
        contenders = self.plan.contenders
        if self.quoted and self.handed_over:
            return self.quoted, *(model for model in contenders if model is not self.handed_over.entry)
        if self.plan.candidates:
            return contenders
        values = {m: self.estimate(m.key, self.headline, self.plan.outcome.lead).value for m in contenders}
        scored = {model: value for model, value in values.items() if value is not None}
        first = max(scored, key=scored.__getitem__, default=contenders[0])
        return first, *(model for model in contenders if model is not first)

    def picking(self, model: str | None) -> "Results":
        """The same run with this model handed over. None goes back to the chosen one."""
        picked = None if model is None else self.final(model).key
        if self.chosen and picked == self.chosen.key:
            picked = None
        if picked == self.picked:
            return self
        return self._with_cache(replace(self, picked=picked))

    def named(self, name: str) -> "Results":
        return self if tidy(name) == self.name else self._with_cache(replace(self, name=tidy(name)))

    def recorded(self, record: Record) -> "Results":
        """With the record that was made from these very results."""
        return self._with_cache(replace(self, record=record))

    def _with_cache(self, other: "Results") -> "Results":
        object.__setattr__(other, "cache", self.cache)  # the pick, name and record change nothing in it
        return other

    def final(self, model: str | None = None) -> Final:
        """The one way to a model refitted on all patients. Without a key, the one handed over."""
        if model is None:
            if self.handed_over is None:
                raise InputError(
                    "No model was fitted in this run, so there is none to use. Run a comparison first."
                )
            return self.handed_over
        entry = self.plan.model(model)
        if entry.score:
            raise InputError(f"{entry.label} is an existing score, so there is no model to use.")
        try:
            fold = self.evidence[model].folds(SplitRole.FINAL)[0]
        except Undefined as reason:
            raise InputError(f"{entry.label} has no final model. {reason}") from None
        assert fold.fitted is not None
        return self.finals.get(fold.model) or Final.of(entry, fold.fitted)  # the baseline is no candidate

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
        if not listed:
            return self._estimate(model, column, measure, among)
        if self.record and key in self.record.estimates:
            return self.record.estimates[key]
        if key not in self.cache.estimates:
            self.cache.estimates[key] = self._estimate(model, column, measure, None)
        return self.cache.estimates[key]

    def _estimate(self, model: str, column: str, measure: Measure, among: Flags | None) -> Estimate:
        try:
            return replace(estimate(measure, self.assess(model, column, measure, among)), afresh=self.revised)
        except Undefined as reason:
            return Estimate(None, note=str(reason))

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
            if measure.needs_spread and not estimator.across_centres:
                part = part.pooled()  # a subgroup has too few patients for an intercept in every fold
            return estimator.assess(evidence, measure, part)
        if measure is not self.plan.outcome.lead:
            return estimator.assess(evidence, measure)
        if (model, column) not in self.cache.leading:
            self.cache.leading[model, column] = estimator.assess(evidence, measure)
        return self.cache.leading[model, column]

    def difference(self, model: str, other: str, column: str, measure: Measure | str) -> Estimate:
        """`model` minus `other`, paired by patient."""
        measure = self.plan.outcome.measure(measure) if isinstance(measure, str) else measure
        key = (model, other, column, measure.key)
        if measure not in self.plan.outcome.measures:
            return self._difference(model, other, column, measure)
        if self.record and key in self.record.differences:
            return self.record.differences[key]
        if key not in self.cache.differences:
            self.cache.differences[key] = self._difference(model, other, column, measure)
        return self.cache.differences[key]

    def reading(
        self, model: str, other: str, column: str | None = None, measure: Measure | None = None
    ) -> Reading | None:
        """How `model` does against `other`: by default in the headline figure."""
        column, measure = column or self.headline, measure or self.plan.outcome.lead
        if any(self.falls_with_risk(self.plan.model(key), column) for key in (model, other)):
            return None  # anything would beat a score that is read upside down
        difference = self.difference(model, other, column, measure)
        return reading(difference, measure, self.estimate(other, column, measure))

    def _difference(self, model: str, other: str, column: str, measure: Measure) -> Estimate:
        """Where "Best of these" took the other model in some folds, they differ by nothing there.

        That shrinks the difference and its variance, so the interval also holds the chosen model's own.
        """
        if measure.ranks_only and self._rank_alike(model, other, column, measure):
            return Estimate(None, note="A new intercept or slope changes no patient's rank.")
        found, pair = self._paired(model, other, column, measure), (model, other)
        if BEST not in pair or BASELINE in pair or not self.chosen or self.chosen.key in pair:
            return found
        first, second = (self.chosen.key if key == BEST else key for key in pair)
        return found.holding(self._paired(first, second, column, measure))

    def _rank_alike(self, model: str, other: str, column: str, measure: Measure) -> bool:
        """Both are one published model, as given or recalibrated. Only the folds would tell them apart."""
        pair = [self.evidence[key].final for key in (model, other)]
        first, second = (each.spec.score if each.spec else each.score for each in pair)
        source = next((each for each in self.plan.measured if each.score and each.score == first), None)
        if source is None or first != second:
            return False
        lower = self.estimate(
            source.key, column, measure
        ).lower  # a negative slope would turn the ranks round
        return lower is not None and lower > (measure.chance or 0)

    def _paired(self, model: str, other: str, column: str, measure: Measure) -> Estimate:
        if self.pictured(column) != column and any(
            bootstrap.distrust(self.evidence[self.plan.model(key).key]) for key in (model, other)
        ):
            column = self.pictured(column)  # like with like
        try:
            first, second = (self.assess(key, column, measure) for key in (model, other))
        except Undefined as reason:
            return Estimate(None, note=str(reason))
        difference = paired(first, second, (self.evidence[model], self.evidence[other]), measure)
        return replace(interval(difference, "linear"), afresh=self.revised)

    def _column(self, key: str) -> Estimator:
        if key not in self.columns:
            raise InputError(f"This run has no '{key}' figures. Choose from {', '.join(self.columns)}.")
        return self.columns[key]

    @cached_property
    def notices(self) -> tuple[Notice, ...]:
        if self.record is None:
            return self.notices_from_folds()
        return (
            (on_revised_methods(self.record), *self.record.notices) if self.revised else self.record.notices
        )

    def notices_from_folds(self) -> tuple[Notice, ...]:
        found, bootstrapped = list(self.plan.notices), bootstrap.OUT_OF_BAG.key in self.columns
        for evidence in self.evidence.values():
            found += on_fits(evidence)
            if bootstrapped and self.complete:
                found += bootstrap.notices(evidence)
        if self.complete:
            found += on_assumption(self.plan, self.finals.values())
        return tuple(dict.fromkeys(found))

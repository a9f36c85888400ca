"""The figure and tables about one model's cut-offs."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from foldwise.exhibits import Axis, Cell, Figure, Ink, Line, Rule, Tabulation
from foldwise.measures.cutoffs import Rates
from foldwise.measures.measure import Estimate, Measure, count_cell
from foldwise.measures.picture import whole_counts
from foldwise.outcomes.outcome import Decisions
from foldwise.validation.cutoffs import CALLED, Cutoff, estimate_at, given
from foldwise.validation.entries import Entry
from foldwise.validation.results import Results
from foldwise.views.choosing import measure_cell, model_cell, whose
from foldwise.views.threshold import rising_with_risk, weighting_note, written

# The measures that are shown, with their short headings.
SHOWN = {
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "ppv": "PPV",
    "npv": "NPV",
    "positive_lr": "LR+",
    "negative_lr": "LR−",
}
MOST_LISTED = 15  # a score with no more values than this has them all in the table of cut-offs
LISTED_CENTILES = (5, *range(10, 100, 10), 95)
MOST_DRAWN = 500
AS_SEEN = "Events are those seen by the horizon. The risks and ratios also allow for censoring."


@dataclass(frozen=True, eq=False)
class Judge:
    """Of one model's predictions in one column of the results.

    Where low values mean danger, as for albumin, the results and every cut-off are of minus the marker.
    """

    results: Results
    model: Entry
    column: str
    sign: int = 1

    @classmethod
    def of(cls, results: Results, model: Entry, column: str) -> "Judge":
        results, sign = rising_with_risk(results, model)
        return cls(results, model, column, sign)

    @property
    def decisions(self) -> Decisions:
        assert self.results.plan.outcome.decisions is not None
        return self.results.plan.outcome.decisions

    @cached_property
    def measures(self) -> dict[str, Measure]:
        return {each.key: each for each in self.decisions.measures(CALLED, 1) if each.key in SHOWN}

    @cached_property
    def rates(self) -> Rates:
        return self.decisions.rates(self.results.sample(self.model.key, self.column))

    def estimate(self, measure: Measure, cutoff: Cutoff) -> Estimate:
        return estimate_at(self.results, self.model.key, self.column, measure, cutoff)

    def amount(self, value: float) -> str:
        # Only an existing score's own values will meet the cut-off again.
        values = self.rates.cutoffs if self.model.score else np.empty(0)
        return written(value, values, self.sign if self.model.is_marker else None)

    def reaching(self, value: float) -> str:
        return f"{'≥' if self.sign > 0 else '≤'} {self.amount(value)}"

    def positive(self, value: float) -> str:
        """Completes "called positive at ..."."""
        if self.model.is_marker:
            return f"{self.model.label} {self.reaching(value)}"
        return f"a risk of {self.amount(value)} or more"

    def figure(self, cutoff: Cutoff) -> Figure:
        rates = self.rates
        shown = np.unique(np.linspace(0, len(rates.cutoffs) - 1, MOST_DRAWN).round().astype(int))
        scale, unit = (self.sign, self.model.label) if self.model.is_marker else (100, "predicted risk (%)")
        x = scale * np.repeat(rates.cutoffs[shown], 2)[1:]  # each value holds down to the next
        return Figure(
            key="cut-off",
            title=f"Sensitivity and specificity: {self.model.label}",
            x=Axis(f"Cut-off of {unit}"),
            y=Axis("Share of patients", (0, 1)),
            marks=(
                Line(x, np.repeat(rates.sensitivity[shown], 2)[:-1], Ink(0), "Sensitivity"),
                Line(x, np.repeat(rates.specificity[shown], 2)[:-1], Ink(1), "Specificity"),
                Rule(x=scale * cutoff.value, label=self.amount(cutoff.value)),
            ),
            caption=f"Sensitivity and specificity at every cut-off. {whose(self.results, self.column)}",
        )

    def accuracy(self, cutoff: Cutoff) -> Tabulation:
        rows = tuple((measure_cell(m), m.cell(self.estimate(m, cutoff))) for m in self.measures.values())
        header = ("Measure", model_cell(self.model))
        title = f"At {self.positive(cutoff.value)}"
        if cutoff.calls is not cutoff.as_if_given:
            title = f"With the rule that gave {self.positive(cutoff.value)}, applied afresh in each fold"
        return Tabulation("cut-off-accuracy", title, header, rows)

    def three_groups(self, low: Cutoff, high: Cutoff, how: str) -> Tabulation:
        """A group's risk and likelihood ratio are those of a test that is positive for just its members."""
        below, more = ("below", "or more") if self.sign > 0 else ("above", "or less")
        groups = {f"Ruled out: {below} {self.amount(low.value)}": _between(None, low)}
        if high.value > low.value:
            upper = more if math.isinf(high.value) else f"to {below} {self.amount(high.value)}"
            groups[f"Intermediate: {self.amount(low.value)} {upper}"] = _between(low, high)
        else:
            high = low
        if math.isfinite(high.value):
            groups[f"Ruled in: {self.amount(high.value)} {more}"] = _between(high, None)
        else:
            groups[next(reversed(groups))] = _between(low, None)
        shares = np.array([self.decisions.seen(group.calls, CALLED) for group in groups.values()])
        # First the events of each group, then the others.
        events, others = whole_counts(shares[:, [0, 2]].T.ravel() * low.calls.share.sum()).reshape(2, -1)
        measures = self.measures["ppv"], self.measures["positive_lr"]
        rows: tuple[tuple[str | Cell, ...], ...] = tuple(
            (
                name,
                count_cell(int(had + had_not)),
                count_cell(int(had)),
                *(measure.cell(self.estimate(measure, group)) for measure in measures),
            )
            for (name, group), had, had_not in zip(groups.items(), events, others)
        )
        notes = (how, *weighting_note(low.calls), *((AS_SEEN,) if low.calls.target.horizon else ()))
        header = ("Group", "Patients", "Events", "Observed risk", "Likelihood ratio")
        return Tabulation("cut-off-groups", "Ruling out and ruling in", header, rows, notes)

    def table_of_cutoffs(self) -> Tabulation:
        values = self.rates.cutoffs[::-1][1:]  # the lowest calls everyone positive
        if len(values) > MOST_LISTED:
            centiles = np.percentile(self.results.sample(self.model.key, self.column).p, LISTED_CENTILES)
            digits = 1 - math.floor(math.log10(np.ptp(centiles) or np.ptp(values)))
            fine = digits + 1 if len(np.unique(centiles.round(digits))) < len(np.unique(centiles)) else digits
            values = np.unique(centiles.round(fine))
        rows = []
        for value in values.tolist():
            cutoff = given(self.results, self.model.key, self.column, value)
            found, _, alarms, _ = whole_counts(
                np.array(self.decisions.seen(cutoff.calls, CALLED)) * cutoff.calls.share.sum()
            )
            cells = (_brief(measure, self.estimate(measure, cutoff)) for measure in self.measures.values())
            rows.append(
                (Cell(self.reaching(value), self.sign * value), count_cell(int(found + alarms)), *cells)
            )
        headings = (Cell(SHOWN[key], hint=measure.meaning) for key, measure in self.measures.items())
        return Tabulation(
            "cut-offs",
            "Other cut-offs",
            ("Cut-off", "Called positive", *headings),
            tuple(rows),
            (
                "The best row of this table will do less well in new patients. LR is the likelihood ratio.",
                *weighting_note(self.results.sample(self.model.key, self.column)),
            ),
        )


def _between(low: Cutoff | None, high: Cutoff | None) -> Cutoff:
    """Calls those positive who reach `low` but not `high`."""
    either = low or high
    assert either is not None
    calls = (low.calls.p if low else 1) - (high.calls.p if high else 0)
    plain = (low.as_if_given.p if low else 1) - (high.as_if_given.p if high else 0)
    return replace(
        either,
        calls=replace(either.calls, p=np.asarray(calls)),
        as_if_given=replace(either.as_if_given, p=np.asarray(plain)),
    )


def _brief(measure: Measure, found: Estimate) -> Cell:
    """The interval goes to spreadsheets only."""
    return replace(measure.cell(found), text=measure.text(Estimate(found.value)))

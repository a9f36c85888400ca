"""A finished run, as the API hands it over."""

from collections import deque
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from foldwise.api.model import Answers, Model
from foldwise.api.sources import Source, renderer
from foldwise.errors import InputError
from foldwise.exhibits import Panel, Picker
from foldwise.measures.measure import Estimate, Measure
from foldwise.outcomes.binary.discrimination import bootstrap_aucs
from foldwise.outcomes.binary.measures import AUC
from foldwise.project.final import final_model
from foldwise.project.studies import Project, data_of, save_project
from foldwise.validation.results import Results
from foldwise.validation.verdict import verdict
from foldwise.version import VERSION
from foldwise.views import view_named
from foldwise.workers import Workers


@dataclass(frozen=True, eq=False)
class Comparison:
    """`column` is "apparent", "validated", "external" or one of the scheme's own; None is the headline."""

    results: Results
    workers: Workers = field(default_factory=Workers)
    inputs: tuple[Path, ...] = ()  # files that nothing may overwrite
    project: Project | None = None  # the saved study that it came from, with its other runs

    @property
    def models(self) -> list[str]:
        return [model.key for model in self.results.plan.models]

    @property
    def verdict(self) -> str:
        return verdict(self.results).text

    def estimate(self, model: str, measure: str, column: str | None = None) -> Estimate:
        return self.results.estimate(model, self._column(column), measure)

    def difference(self, model: str, other: str, measure: str, column: str | None = None) -> Estimate:
        return self.results.difference(model, other, self._column(column), measure)

    def at_threshold(
        self, model: str, threshold: float, beta: float = 2, column: str | None = None
    ) -> dict[str, Estimate]:
        measures = self.threshold_measures(threshold, beta)
        return {
            measure.key: self.results.estimate(model, self._column(column), measure) for measure in measures
        }

    def threshold_measures(self, threshold: float, beta: float) -> tuple[Measure, ...]:
        decisions = self.results.plan.outcome.decisions
        if decisions is None:
            raise InputError("A threshold has no meaning for this kind of outcome. Leave it out.")
        if not beta > 0:
            raise InputError(f"The beta of F-beta cannot be {beta:g}. Give a number above 0.")
        return decisions.measures(threshold, beta)

    def bootstrap_auc(self, model: str, resamples: int = 2000, column: str | None = None) -> Estimate:
        """The AUC of one fixed set of predictions with a percentile interval, in place of DeLong's."""
        found = self.estimate(model, AUC.key, column)
        if found.value is None:
            return found
        sample = self.results.sample(model, self._column(column))
        if (
            AUC not in self.results.plan.outcome.measures
            or sample.folds > 1
            or not 20 <= resamples <= 100_000
        ):
            raise InputError(
                "A bootstrap interval of the AUC needs a yes/no outcome, the predictions of one fixed model "
                "and 20 to 100,000 resamples."
            )
        aucs = bootstrap_aucs(sample, resamples, np.random.default_rng(self.results.plan.study.seed))
        lower, upper = np.quantile(aucs, [0.025, 0.975])
        return Estimate(found.value, float(lower), float(upper), f"Percentiles of {resamples:,} resamples.")

    def view(self, key: str, /, **settings: str | float) -> Panel:
        """Any view of the Results tab, as plain data. `settings` are its controls."""
        view = view_named(self.results, key)
        controls, chosen = {c.key: c for c in view.controls(self.results)}, view.defaults(self.results)
        for name, value in settings.items():
            if name not in controls:
                raise InputError(
                    f"The view '{key}' has no setting '{name}'. It has: {', '.join(controls) or 'none'}."
                )
            control = controls[name]
            if isinstance(control, Picker):
                if str(value) not in control.options:
                    raise InputError(
                        f"'{name}' cannot be '{value}'. Choose from {', '.join(control.options)}."
                    )
                chosen[name] = str(value)
            else:
                low, high = min(control.values), max(control.values)
                if not low <= (number := float(pd.to_numeric(value, errors="coerce"))) <= high:
                    raise InputError(f"'{name}' cannot be '{value}'. Give a number from {low:g} to {high:g}.")
                chosen[name] = number
        return deque(view.panels(self.results, chosen, self.workers), maxlen=1)[0]

    def save(self, path: str | Path) -> None:
        """A study file, which holds the patient data."""
        data = data_of(self.results)
        alone = Project(data.table, data.external_table, self.results.plan.study, (self.results,))
        save_project(Path(path), self.project or alone, self.inputs)

    def report(
        self, path: str | Path, *, model: str | None = None, dpi: int = 300, patient_predictions: bool = False
    ) -> list[Path]:
        """By its ending, one of .docx, .html, .pdf and .xlsx; a folder gets all, and the figures."""
        from foldwise.reporting.export import Wishes, export  # slow to import

        runs, wishes = self.project.runs if self.project else (), Wishes(model, dpi, patient_predictions)
        return [file for file, _ in export(Path(path), self.results, runs, renderer, wishes, self.inputs)]

    def model(self, key: str | None = None) -> Model:
        """Refitted on all patients. Without a key, the one that the verdict suggests."""
        return Model(final_model(self.results, key), self.inputs)

    def predict(
        self, data: Source, model: str | None = None, answers: Answers = None, out: str | Path | None = None
    ) -> pd.DataFrame:
        return self.model(model).predict(data, answers, out)

    def table(self) -> pd.DataFrame:
        """Every estimate, one a row."""
        return pd.DataFrame(
            {"model": model, "column": column, "measure": measure, **found}
            for model, columns in self._estimates(()).items()
            for column, measures in columns.items()
            for measure, found in measures.items()
        )

    def to_dict(self, also: tuple[Measure, ...] = ()) -> dict[str, Any]:
        """What `--json` prints."""
        results, plan, found = self.results, self.results.plan, verdict(self.results)
        assert plan.prepared is not None
        lead, contenders = plan.outcome.lead, [model.key for model in plan.contenders]
        return {
            "version": VERSION,
            "outcome": plan.cohort.target.label,
            "kind": plan.outcome.key,
            "patients": plan.cohort.patients,
            "rows": len(plan.cohort),
            "events": plan.prepared.events,
            "predictors": [predictor.name for predictor in plan.cohort.predictors],
            "validation": plan.description,
            "seed": plan.study.seed,
            "verdict": found.text,
            "winner": found.winner,
            "chosen": results.chosen and results.chosen.key,
            "notices": [asdict(notice) for notice in results.notices],
            "models": self._estimates(also),
            "differences": [
                {"model": model, "minus": other, "measure": lead.key}
                | plain_estimate(self.difference(model, other, lead.key))
                for position, model in enumerate(contenders)
                for other in contenders[:position]
            ],
        }

    def _estimates(self, also: tuple[Measure, ...]) -> dict[str, dict[str, dict[str, Any]]]:
        results = self.results
        return {
            model.key: {
                column: {
                    measure.key: plain_estimate(results.estimate(model.key, column, measure))
                    for measure in (*results.plan.outcome.measures, *also)
                    if measure.ranks_only or not model.is_marker
                }
                for column in results.columns
                if not (model.score and column == "apparent")
            }
            for model in results.plan.models
        }

    def _column(self, column: str | None) -> str:
        return column or self.results.headline


def plain_estimate(found: Estimate) -> dict[str, Any]:
    plain: dict[str, Any] = {"estimate": found.value, "lower": found.lower, "upper": found.upper}
    if found.afresh:
        plain["afresh"] = True
    return plain | {"note": found.note} if found.note else plain

"""A finished run and a final model, as the API hands them over. Each leads to the other."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from foldwise.api.added_value import plain_added_value
from foldwise.api.plain import plain_estimates, plain_results
from foldwise.api.sources import Source, files_among, renderer, table_of
from foldwise.errors import InputError, Notice
from foldwise.exhibits import Panel, Settings
from foldwise.measures.measure import Estimate, Measure
from foldwise.prediction import external_validation
from foldwise.prediction.final import FinalModel, final_model
from foldwise.prediction.predicting import predict_table
from foldwise.project import model_files
from foldwise.project.studies import Project, save_project
from foldwise.project.writing import Stamp, stamp
from foldwise.report_choices import AddedView, FigureChoices, ReportChoices
from foldwise.reporting.cells import as_cell
from foldwise.validation.results import Results
from foldwise.validation.verdict import verdict
from foldwise.views import view_named
from foldwise.views.runs import side_by_side
from foldwise.views.settings import checked_settings
from foldwise.workers import Workers

Answers = Mapping[str, str] | None
FEWEST_RESAMPLES, MOST_RESAMPLES = 20, 100_000


@dataclass(frozen=True, eq=False)
class Comparison:
    """`column` is "apparent", "validated", "external" or one of the scheme's own; None is the headline."""

    results: Results
    workers: Workers = field(default_factory=Workers)
    inputs: tuple[Path, ...] = ()  # files that nothing may overwrite
    project: Project | None = None  # the saved study that it came from, with its other runs
    stamps: dict[Path, Stamp] = field(default_factory=dict)  # of that study, as it last saw it
    changes: tuple[Notice, ...] = ()  # after an update, how the data differ

    @property
    def models(self) -> list[str]:
        return [model.key for model in self.results.plan.models]

    @property
    def chosen(self) -> str | None:
        """The key of the model handed over."""
        return self.results.handed_over.key if self.results.handed_over else None

    def use(self, model: str | None) -> Comparison:
        """The same run with another model handed over, for all that follows. None undoes it."""
        return self._with(self.results.picking(model))

    def named(self, name: str) -> Comparison:
        return self._with(self.results.named(name))

    @property
    def all_runs(self) -> tuple[Results, ...]:
        return self.project.runs if self.project else (self.results,)

    def runs(self) -> pd.DataFrame:
        """The runs of its study side by side, in words: one column each."""
        table = side_by_side(self.all_runs)
        texts = [[as_cell(cell).text for cell in row] for row in (table.header, *table.rows)]
        return pd.DataFrame(texts[1:], columns=texts[0]).set_index("").rename_axis(None)

    def _with(self, results: Results) -> Comparison:
        project = self.project
        if project:
            project = replace(
                project, runs=tuple(results if run is self.results else run for run in project.runs)
            )
        return replace(self, results=results, project=project)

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
        found = self.estimate(model, "auc", column)
        if found.value is None:
            return found
        sample = self.results.sample(model, self._column(column))
        bootstrap = self.results.plan.outcome.bootstrap_lead
        if bootstrap is None or sample.folds > 1 or not FEWEST_RESAMPLES <= resamples <= MOST_RESAMPLES:
            raise InputError(
                "A bootstrap interval of the AUC needs a yes/no outcome, the predictions of one fixed model "
                f"and {FEWEST_RESAMPLES} to {MOST_RESAMPLES:,} resamples."
            )
        aucs = bootstrap(sample, resamples, np.random.default_rng(self.results.plan.study.seed))
        lower, upper = np.quantile(aucs, [0.025, 0.975])
        return Estimate(found.value, float(lower), float(upper), f"Percentiles of {resamples:,} resamples.")

    def view(self, key: str, /, **settings: str | float) -> Panel:
        """Any view of the Results tab, as plain data. `settings` are its controls."""
        view = view_named(self.results, key)
        chosen = checked_settings(view, self.results, settings)
        return deque(view.panels(self.results, chosen, self.workers), maxlen=1)[0]

    def save(self, path: str | Path) -> None:
        """A study file, which holds the patient data."""
        data = self.results.data
        alone = Project(
            table=data.table,
            external=data.external_table,
            study=self.results.plan.study,
            runs=(self.results,),
        )
        file = Path(path).resolve()
        if file in self.stamps and stamp(file) not in (None, self.stamps[file]):
            raise InputError(
                f"{file.name} has since been saved from somewhere else, and replacing it would destroy that "
                "work. Choose another name."
            )
        save_project(Path(path), self.project or alone, self.inputs)
        if file in self.stamps:
            self.stamps[file] = stamp(file)

    def report(
        self,
        path: str | Path,
        *,
        model: str | None = None,
        dpi: int = 300,
        patient_predictions: bool = False,
        threshold: float | None = None,
        beta: float = 2,
        views: Iterable[str | tuple[str, Settings]] | Mapping[str, Settings] = (),
        figures: Mapping[str, FigureChoices] | None = None,
        greyscale: bool = False,
    ) -> list[Path]:
        """By its ending, one of .docx, .html, .pdf and .xlsx; a folder gets all, and the figures.

        `views` are each a key, or a key and its settings. They and the other choices join any that a saved
        study holds.
        """
        from foldwise.reporting.export import Wishes, export  # slow to import
        from foldwise.reporting.report import check_figures

        named = views.items() if isinstance(views, Mapping) else views
        added = tuple(AddedView(view) if isinstance(view, str) else AddedView(*view) for view in named)
        for view in added:
            checked_settings(view_named(self.results, view.key), self.results, view.settings)
        if threshold is not None:
            self.threshold_measures(threshold, beta)
        saved = self.project.report if self.project else ReportChoices()
        choices = ReportChoices(
            views=(*saved.views, *added),
            threshold=threshold,
            beta=beta,
            greyscale=greyscale or saved.greyscale,
            figures={**saved.figures, **(figures or {})},
        )
        if figures:
            check_figures(self.results, choices, figures)
        wishes = Wishes(model=model, dpi=dpi, patient_predictions=patient_predictions, choices=choices)
        runs = self.project.runs if self.project else ()
        return [file for file, _ in export(Path(path), self.results, runs, renderer, wishes, self.inputs)]

    def script(self, folder: str | Path) -> list[Path]:
        """An R script that refits the regressions and recomputes the main figures, with its patient data."""
        from foldwise.reporting.script import write_script  # slow to import

        return write_script(Path(folder), self.results, self.inputs)

    def model(self, key: str | None = None) -> Model:
        """Refitted on all patients. Without a key, the one handed over."""
        return Model(final_model(self.results, key), self.inputs)

    def predict(
        self, data: Source, model: str | None = None, answers: Answers = None, out: str | Path | None = None
    ) -> pd.DataFrame:
        return self.model(model).predict(data, answers, out)

    def calculator(
        self, path: str | Path, model: str | None = None, *, allow_patient_values: bool = False
    ) -> None:
        self.model(model).calculator(path, allow_patient_values=allow_patient_values)

    def table(self) -> pd.DataFrame:
        """Every estimate, one a row."""
        return pd.DataFrame(
            {"model": model, "column": column, "measure": measure, **found}
            for model, columns in plain_estimates(self.results).items()
            for column, measures in columns.items()
            for measure, found in measures.items()
        )

    def to_dict(self, also: tuple[Measure, ...] = (), threshold: float | None = None) -> dict[str, Any]:
        """What `--json` prints. `threshold` is that of a marker's net benefit and reclassification."""
        plain = plain_results(self.results, also)
        if self.results.plan.markers:
            plain["added_value"] = plain_added_value(self.results, threshold)
        return plain

    def _column(self, column: str | None) -> str:
        return column or self.results.headline


@dataclass(frozen=True, eq=False)
class Model:
    """Wherever a file raises Unanswered, `answers` settles it."""

    final: FinalModel
    inputs: tuple[Path, ...] = ()

    def predict(self, data: Source, answers: Answers = None, out: str | Path | None = None) -> pd.DataFrame:
        """One row for each of `data`'s, with its caution. `out` also gets the patients' own columns."""
        found = predict_table(self.final, table_of(data), answers or {})
        if out is not None:
            from foldwise.reporting.predictions import write_predictions

            write_predictions(Path(out), found, (*self.inputs, *files_among(data)))
        index = data.index if isinstance(data, pd.DataFrame) and len(data) == len(found.values) else None
        frame = pd.DataFrame(found.values, index, list(found.names)).assign(Caution=found.cautions)
        frame.attrs |= {"model": self.final.card.key, "notices": found.notices}
        return frame

    def save(self, path: str | Path, *, allow_patient_values: bool = False) -> None:
        """Without the patient table. A model that itself holds patient values must be allowed to."""
        model_files.save_model(Path(path), self.final, self.inputs, consent=allow_patient_values)

    def calculator(self, path: str | Path, *, allow_patient_values: bool = False) -> None:
        """To hand out: by its ending, a web page (.html) or a workbook (.xlsx)."""
        from foldwise.reporting.calculator import write_calculator  # slow to import

        write_calculator(Path(path), self.final, self.inputs, consent=allow_patient_values)

    def validate(self, data: Source, answers: Answers = None, prevalence: float | None = None) -> Comparison:
        results = external_validation.validate(self.final, table_of(data), answers or {}, prevalence)
        return Comparison(results, inputs=(*self.inputs, *files_among(data)))

    def recalibrate(self, data: Source, answers: Answers = None, prevalence: float | None = None) -> Model:
        validation = self.validate(data, answers, prevalence)
        return Model(external_validation.recalibrate(self.final, validation.results), validation.inputs)


def open_model(path: str | Path) -> Model:
    return Model(model_files.open_model(Path(path)), files_among(path))

"""The study file: the tables, the choices as they stand, and every run with its record."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

from foldwise.data import Table
from foldwise.exhibits import Panel, Settings
from foldwise.project.archive import holds_study, read_archive, write_archive
from foldwise.report_choices import ReportChoices
from foldwise.study import Study
from foldwise.validation import recording
from foldwise.validation.folds import Fold
from foldwise.validation.plan import Plan
from foldwise.validation.record import Record
from foldwise.validation.results import Results
from foldwise.validation.splits import SplitRole


@dataclass(frozen=True, eq=False, kw_only=True)
class FinishedView:
    """A view that took further fits, kept so that they are made only once."""

    run: int  # counted from 1
    view: str
    model: str  # the one handed over at the time
    settings: Settings
    panel: Panel


@dataclass(frozen=True, eq=False)
class Project:
    table: Table
    external: Table | None
    study: Study  # it need not have been run, nor even be complete
    runs: tuple[Results, ...] = ()  # oldest first; each has its own Study and tables
    view_settings: dict[str, Settings] = field(default_factory=dict)  # by view, such as a chosen threshold
    finished: tuple[FinishedView, ...] = ()
    report: ReportChoices = field(default_factory=ReportChoices)

    @property
    def tables(self) -> list[Table]:
        used = (table for run in self.runs for table in (run.data.table, run.data.external_table))
        return [table for table in dict.fromkeys((self.table, self.external, *used)) if table is not None]


@dataclass(frozen=True, kw_only=True)
class SavedRun:
    plan: Plan
    folds: tuple[Fold, ...]  # only the final ones keep their fitted models
    seconds: float
    record: Record
    picked: str | None = None
    name: str = ""
    estimates_only: bool = False  # as in format 1: the rest of the record has to be worked out afresh

    @classmethod
    def of(cls, results: Results) -> "SavedRun":
        plan = results.plan
        folds = tuple(
            fold if plan.splits[fold.split].role is SplitRole.FINAL else replace(fold, fitted=None)
            for fold in results.folds
        )
        return cls(
            plan=plan,
            folds=folds,
            seconds=results.seconds,
            record=recording.to_save(results),
            picked=results.picked,
            name=results.name,
        )

    def reopened(self) -> Results:
        record = self.record
        if self.estimates_only:
            return recording.reconstructed(
                self.plan, self.folds, self.seconds, record.software, record.estimates
            )
        return (
            recording.reopened(self.plan, self.folds, self.seconds, record)
            .picking(self.picked)
            .named(self.name)
        )


@dataclass(frozen=True, kw_only=True)
class SavedStudy:
    table: Table
    external: Table | None
    study: Study
    runs: tuple[SavedRun, ...]
    view_settings: dict[str, Settings] = field(default_factory=dict)
    finished: tuple[FinishedView, ...] = ()
    report: ReportChoices = field(default_factory=ReportChoices)


def beside(path: Path, table: Table) -> Path:
    """Where a saved table's own file is looked for. A study keeps file names, but no folders."""
    return path.parent / Path(table.name).name


def save_project(path: Path, project: Project, inputs: Iterable[Path] = ()) -> None:
    """Among the inputs may be the study that it was opened from, which alone may be replaced."""
    if holds_study(path):
        inputs = [each for each in inputs if each.exists() and not each.samefile(path)]
    runs = tuple(map(SavedRun.of, project.runs))
    saved = SavedStudy(
        table=project.table,
        external=project.external,
        study=project.study,
        runs=runs,
        view_settings=project.view_settings,
        finished=project.finished,
        report=project.report,
    )
    write_archive(path, "study", saved, inputs)


def open_project(path: Path) -> Project:
    saved = read_archive(path, "study", SavedStudy)
    return Project(
        table=saved.table,
        external=saved.external,
        study=saved.study,
        runs=tuple(run.reopened() for run in saved.runs),
        view_settings=saved.view_settings,
        finished=saved.finished,
        report=saved.report,
    )

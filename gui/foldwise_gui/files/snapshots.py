"""A session's study at one moment, to and from a file. The slow steps run off the GUI thread."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from foldwise_gui.loading import load_engine
from foldwise_gui.records import Inputs, Pages, Run, Source
from foldwise_gui.session import Session

if TYPE_CHECKING:
    from foldwise.data import Table
    from foldwise.validation.results import Results


@dataclass(frozen=True)
class Snapshot:
    inputs: Inputs
    runs: tuple[Run, ...]
    pages: Pages

    @classmethod
    def of(cls, session: Session) -> Snapshot:
        """Without a run that is still under way."""
        return cls(session.inputs, session.runs[:-1] if session.running else session.runs, session.pages)

    @property
    def results(self) -> tuple[Results, ...]:
        return tuple(run.results for run in self.runs if run.results)

    @property
    def files(self) -> tuple[Path, ...]:
        """The tables' own, which nothing may overwrite."""
        used = (self.inputs, *(run.inputs for run in self.runs))
        return tuple(source.path for inputs in used for source in (inputs.source, inputs.external) if source)

    @property
    def holds_work(self) -> bool:
        """More than a table that was opened and given an outcome."""
        return bool(self.runs or self.inputs.external or self.inputs.holds_choices)


def save(path: Path, snapshot: Snapshot, origin: Path | None = None) -> Snapshot:
    """`origin` is the saved study that it came from, which may be private."""
    load_engine()
    from foldwise.project.studies import Project, save_project

    source, external = snapshot.inputs.source, snapshot.inputs.external
    assert source
    project = Project(
        table=source.table,
        external=external.table if external else None,
        study=snapshot.inputs.study,
        runs=snapshot.results,
        view_settings=snapshot.pages.settings,
        finished=snapshot.pages.finished,
        report=snapshot.pages.report,
    )
    save_project(path, project, (*snapshot.files, origin) if origin else snapshot.files)
    return snapshot


def load(path: Path) -> Snapshot:
    load_engine()
    from foldwise.project.studies import beside, open_project
    from foldwise.views.overview import overview

    @cache  # runs on one table must share its Source, or they would seem out of date
    def source(table: Table | None) -> Source | None:
        return None if table is None else Source(beside(path, table), table)

    def run(number: int, results: Results) -> Run:
        data = results.data
        inputs = Inputs(source(data.table), source(data.external_table), results.plan.study)
        return Run(number, inputs, results, overview(results))

    project = open_project(path)
    runs = tuple(run(number, results) for number, results in enumerate(project.runs, 1))
    return Snapshot(
        Inputs(source(project.table), source(project.external), project.study),
        runs,
        Pages(project.view_settings, project.finished, project.report),
    )

"""The study file: the tables, the choices as they stand, and every run."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from foldwise.data import Table
from foldwise.intake import Prepared
from foldwise.project.archive import Plain, reading, write_archive
from foldwise.project.runs import SavedData, SavedRun
from foldwise.project.writing import ORDINARY
from foldwise.study import Study
from foldwise.validation.results import Results


@dataclass(frozen=True, eq=False)
class Project:
    table: Table
    external: Table | None
    study: Study  # it need not have been run, nor even be complete
    runs: tuple[Results, ...] = ()  # oldest first; each has its own Study and tables

    @property
    def tables(self) -> list[Table]:
        used = (table for data in map(data_of, self.runs) for table in (data.table, data.external_table))
        return [table for table in dict.fromkeys((self.table, self.external, *used)) if table is not None]


@dataclass(frozen=True, eq=False)
class SavedStudy:
    tables: tuple[Plain, ...]  # the first is the current development table
    external: int | None
    study: Study
    data: tuple[SavedData, ...]
    runs: tuple[SavedRun, ...]


def data_of(results: Results) -> Prepared:
    assert results.plan.prepared is not None
    return results.plan.prepared


def beside(path: Path, table: Table) -> Path:
    """Where a saved table's own file is looked for. A study keeps file names, but no folders."""
    return path.parent / Path(table.name).name


def save_project(path: Path, project: Project, inputs: Iterable[Path] = (), mode: int = ORDINARY) -> None:
    tables, data = project.tables, list(dict.fromkeys(map(data_of, project.runs)))
    saved = SavedStudy(
        tuple(Plain(*table.to_plain()) for table in tables),
        None if project.external is None else tables.index(project.external),
        project.study,
        tuple(SavedData.of(each, tables) for each in data),
        tuple(SavedRun.of(results, data.index(data_of(results))) for results in project.runs),
    )
    write_archive(path, "study", saved, inputs, mode)


def open_project(path: Path) -> Project:
    with reading(path, "study", SavedStudy) as saved:
        tables = [Table.from_plain(table.values, table.arrays) for table in saved.tables]
        data = [each.restored(tables) for each in saved.data]
        external = None if saved.external is None else tables[saved.external]
        return Project(
            tables[0], external, saved.study, tuple(run.restored(data[run.data]) for run in saved.runs)
        )

"""A run as it is saved. Nothing is derived on opening: a later release may check or draw differently."""

from dataclasses import dataclass, replace

from foldwise.arrays import Floats
from foldwise.choices import ColumnType, DataChoices
from foldwise.cohort import Cohort
from foldwise.data import Table
from foldwise.errors import Notice, Question, Subject
from foldwise.exhibits import Ink
from foldwise.intake import Answered, ColumnRole, Prepared, Step
from foldwise.intake.roles import Role as ColumnUse
from foldwise.measures.measure import Estimate
from foldwise.models.fitted import from_plain, to_plain
from foldwise.outcomes import OUTCOMES
from foldwise.project.archive import Plain
from foldwise.study import ModelSpec, Study
from foldwise.validation.entries import Entry
from foldwise.validation.folds import Fold
from foldwise.validation.plan import Plan
from foldwise.validation.recording import reconstructed, to_save
from foldwise.validation.results import Results
from foldwise.validation.schemes import SCHEMES, SCORES_ONLY
from foldwise.validation.splits import Design, Split, SplitRole


def software_of(results: Results) -> str:
    return results.software


@dataclass(frozen=True)
class SavedQuestion:
    id: str
    text: str
    choices: dict[str, str]
    column: str | None


@dataclass(frozen=True)
class SavedAnswer:
    question: SavedQuestion
    choice: str
    assumed: bool

    @classmethod
    def of(cls, answer: Answered) -> "SavedAnswer":
        asked = answer.question
        return cls(
            SavedQuestion(asked.id, asked.text, asked.choices, asked.column), answer.choice, answer.assumed
        )

    def restored(self) -> Answered:
        asked = self.question
        if (subject := Subject.of(asked.id)) is None:
            raise ValueError(asked.id)
        return Answered(Question(subject, asked.text, asked.choices, asked.column), self.choice, self.assumed)


@dataclass(frozen=True, eq=False)
class SavedData:
    table: int  # among the study's tables
    external_table: int | None
    choices: DataChoices
    cohort: Cohort
    external: Cohort | None
    columns: tuple[tuple[str, ColumnType, ColumnUse, str], ...]
    settled: Plain  # the columns that the choices changed, as a table
    notices: tuple[Notice, ...]
    answered: tuple[SavedAnswer, ...]
    flow: tuple[Step, ...]
    external_flow: tuple[Step, ...]

    @classmethod
    def of(cls, data: Prepared, tables: list[Table]) -> "SavedData":
        settled = tuple(role.column for role in data.columns if role.column is not data.table.find(role.name))
        return cls(
            tables.index(data.table),
            None if data.external_table is None else tables.index(data.external_table),
            data.choices,
            data.cohort,
            data.external,
            tuple((role.name, role.type, role.role, role.reason) for role in data.columns),
            Plain(*Table("", settled).to_plain()),
            data.notices,
            tuple(map(SavedAnswer.of, data.answered)),
            data.flow,
            data.external_flow,
        )

    def restored(self, tables: list[Table]) -> Prepared:
        table, settled = tables[self.table], Table.from_plain(self.settled.values, self.settled.arrays)
        columns = {column.name: column for column in (*table.columns, *settled.columns)}
        return Prepared(
            table=table,
            external_table=None if self.external_table is None else tables[self.external_table],
            choices=self.choices,
            cohort=self.cohort,
            external=self.external,
            columns=tuple(ColumnRole(columns[name], *rest) for name, *rest in self.columns),  # type: ignore[arg-type]
            notices=self.notices,
            answered=tuple(answer.restored() for answer in self.answered),
            flow=self.flow,
            external_flow=self.external_flow,
        )


@dataclass(frozen=True)
class SavedEntry:
    key: str
    label: str
    series: int | None
    spec: ModelSpec | None
    score: str | None
    is_marker: bool

    @classmethod
    def of(cls, entry: Entry) -> "SavedEntry":
        return cls(entry.key, entry.label, entry.ink.series, entry.spec, entry.score, entry.is_marker)

    def restored(self, kind: str) -> Entry:
        learner = OUTCOMES[kind].learners[self.spec.learner] if self.spec else None
        return Entry(self.key, self.label, Ink(self.series), learner, self.spec, self.score, self.is_marker)


@dataclass(frozen=True, eq=False)
class SavedFold:
    model: str
    split: int
    failure: str
    held_out: Floats
    in_sample: Floats
    external: Floats | None
    inner_loss: float | None
    kept: tuple[str, ...] | None
    warnings: tuple[str, ...]
    fitted: Plain | None

    @classmethod
    def of(cls, fold: Fold, plan: Plan) -> "SavedFold":
        final = fold.fitted if plan.splits[fold.split].role is SplitRole.FINAL else None
        fields = {name: getattr(fold, name) for name in cls.__dataclass_fields__}
        fields["fitted"] = final and Plain(*to_plain(final))
        return cls(**fields)

    def restored(self) -> Fold:
        fields = vars(self).copy()
        fields["fitted"] = self.fitted and from_plain(self.fitted.values, self.fitted.arrays)
        return Fold(**fields)


@dataclass(frozen=True, eq=False)
class SavedRun:
    software: str
    data: int  # among the study's prepared data, which runs often share
    study: Study
    scheme: str
    design: Design  # without its splits, which are at `designed` in `splits`
    designed: tuple[int, ...]
    splits: tuple[Split, ...]
    models: tuple[SavedEntry, ...]
    notices: tuple[Notice, ...]
    folds: tuple[SavedFold, ...]
    seconds: float
    estimates: tuple[tuple[tuple[str, str, str], Estimate], ...]

    @classmethod
    def of(cls, results: Results, data: int) -> "SavedRun":
        plan = results.plan
        position = {split: at for at, split in enumerate(plan.splits)}
        return cls(
            software_of(results),
            data,
            plan.study,
            plan.scheme.key,
            replace(plan.design, splits=()),
            tuple(position[split] for split in plan.design.splits),
            plan.splits,
            tuple(map(SavedEntry.of, plan.models)),
            plan.notices,
            tuple(SavedFold.of(fold, plan) for fold in results.folds),
            results.seconds,
            tuple(to_save(results).estimates.items()),
        )

    def restored(self, data: Prepared) -> Results:
        plan = Plan(
            self.study,
            data.cohort,
            data.external,
            SCORES_ONLY if self.scheme == SCORES_ONLY.key else SCHEMES[self.scheme],
            replace(self.design, splits=tuple(self.splits[at] for at in self.designed)),
            tuple(model.restored(data.cohort.target.kind) for model in self.models),
            self.splits,
            self.notices,
            data,
        )
        folds = tuple(fold.restored() for fold in self.folds)
        return reconstructed(plan, folds, self.seconds, self.software, dict(self.estimates))

"""The data, ready for a run."""

from dataclasses import dataclass, field

from foldwise.choices import DataChoices
from foldwise.cohort import Cohort
from foldwise.data.interview import Answered
from foldwise.data.table import Table
from foldwise.errors import Notice, Question
from foldwise.formulas.derivations import Formulas
from foldwise.intake.filters import describe_filter
from foldwise.intake.roles import ColumnRole
from foldwise.intake.rows import Step
from foldwise.names import folded
from foldwise.outcomes import OUTCOMES


@dataclass(frozen=True)
class Suggestion:
    """Advice that one click can follow, by taking these choices."""

    notice: Notice
    action: str
    choices: DataChoices

    @property
    def text(self) -> str:
        return self.notice.text


@dataclass(frozen=True, eq=False, kw_only=True)
class Prepared:
    table: Table  # as it was read: without corrections or computed columns
    choices: DataChoices
    cohort: Cohort  # provisional while there are questions
    external_table: Table | None = None
    external: Cohort | None = None
    columns: tuple[ColumnRole, ...] = ()  # in the table's order
    notices: tuple[Notice, ...] = ()  # those of reading the files come first
    questions: tuple[Question, ...] = ()
    answered: tuple[Answered, ...] = ()
    flow: tuple[Step, ...] = ()
    external_flow: tuple[Step, ...] = ()
    suggestions: tuple[Suggestion, ...] = ()
    emptied: int = 0  # rows whose values were gathered on another row of the same patient
    formulas: Formulas = field(default_factory=Formulas)
    with_incomplete: Cohort | None = None  # where `cohort` has only the complete cases

    @property
    def everyone(self) -> Cohort:
        """With any rows that were left out for a missing predictor."""
        return self.with_incomplete or self.cohort

    @property
    def criteria(self) -> list[str]:
        """The inclusion criteria, in the words of the labels."""
        columns = {folded(role.name): role.column for role in self.columns}
        return [describe_filter(rule, columns.get(folded(rule.column))) for rule in self.choices.filters]

    @property
    def events(self) -> int | None:
        return OUTCOMES[self.cohort.target.kind].reader.events(self.cohort.y)

    @property
    def sentence(self) -> str:
        """Such as "died = Yes, 45 of 150 (30%)"."""
        return OUTCOMES[self.cohort.target.kind].reader.sentence(self.cohort.target, self.cohort.y)

"""What the user chose about the data, as JSON values. None always means "decide from the data"."""

from dataclasses import dataclass, field
from math import inf
from typing import Literal

Comparison = Literal["<", "<=", ">", ">="]
Test = Literal["<", "<=", ">", ">=", "is", "is not", "present"]
ColumnType = Literal["number", "category", "ordered", "date"]
Handling = Literal["regression", "multiple", "median", "complete"]  # of missing predictors


@dataclass(frozen=True)
class ColumnChoices:
    """How one column is understood, in the development, external and new-patient files alike."""

    type: ColumnType | None = None
    missing: tuple[str, ...] | None = None  # the values that mean "not recorded", such as "999"
    merge: dict[str, str] = field(default_factory=dict)  # level -> the level that it becomes
    order: tuple[str, ...] = ()  # these levels come first, so the very first is the reference
    alias: str | None = None  # the column's name in other files
    minimum: float | None = None  # the valid range of a number; a value outside it counts as missing
    maximum: float | None = None
    label: str | None = None  # shown in place of the name; None is the file's own label, if it has one
    unit: str = ""
    level_labels: dict[str, str] = field(default_factory=dict)  # level, once merged -> what is shown

    @property
    def limits(self) -> tuple[float, float]:
        return -inf if self.minimum is None else self.minimum, inf if self.maximum is None else self.maximum


@dataclass(frozen=True)
class Computed:
    """A column that is worked out from the other columns of the same row."""

    name: str
    formula: str


@dataclass(frozen=True)
class Correction:
    """Another value for one cell. It is refused for a file whose cell does not hold the old one."""

    column: str
    row: int  # counted from 0, in the table as it was read
    old: str  # as the cell shows it
    new: str  # empty for a missing value
    external: bool = False  # it is for the external file


@dataclass(frozen=True)
class Filter:
    """An inclusion criterion. A row in which the column is missing never meets it."""

    column: str
    test: Test
    values: tuple[str, ...] = ()  # any number for "is" and "is not", none for "present", otherwise one


@dataclass(frozen=True)
class Cutoff:
    """Makes a yes/no outcome from a number: the event is `outcome <test> value`."""

    test: Comparison
    value: float


@dataclass(frozen=True)
class DataChoices:
    outcome: str = ""
    kind: str | None = None  # a key of OUTCOMES
    event: tuple[str, ...] = ()  # the values of the outcome that count as the event
    cutoff: Cutoff | None = None
    time: str | None = None
    horizon: float | None = None
    prevalence: float | None = None  # the true one, for case-control samples
    predictors: tuple[str, ...] | None = None  # naming a column settles whether it is a leak or an identifier
    include: tuple[str, ...] = ()  # columns that start off, switched on without naming every predictor
    exclude: tuple[str, ...] = ()
    scores: tuple[str, ...] = ()  # columns holding an existing score or marker, ranked beside the models
    patient: str | None = None
    centre: str | None = None
    date: str | None = None
    fold_column: str | None = None
    columns: dict[str, ColumnChoices] = field(default_factory=dict)
    filters: tuple[Filter, ...] = ()
    answers: dict[str, str] = field(default_factory=dict)
    computed: tuple[Computed, ...] = ()  # each may read those before it
    corrections: tuple[Correction, ...] = ()
    missing: Handling = "regression"
    imputations: int | None = None
    cut_at_horizon: bool = False  # follow-up beyond it is censored there

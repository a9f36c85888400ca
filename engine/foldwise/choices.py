"""What the user chose about the data, as JSON values. None always means "decide from the data"."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class DataChoices:
    outcome: str = ""
    kind: str | None = None  # "binary", "continuous", "multiclass" or "survival"
    event: tuple[str, ...] = ()  # the values of the outcome that count as the event
    time: str | None = None
    horizon: float | None = None
    prevalence: float | None = None  # the true one, for case-control samples
    predictors: tuple[str, ...] | None = None  # naming a column settles whether it is a leak or an identifier
    exclude: tuple[str, ...] = ()
    scores: tuple[str, ...] = ()  # columns holding an existing score or marker, ranked beside the models
    patient: str | None = None
    centre: str | None = None
    date: str | None = None
    fold_column: str | None = None
    answers: dict[str, str] = field(default_factory=dict)

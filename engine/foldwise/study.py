"""Everything the user chose, as JSON values. None always means "decide from the data"."""

from dataclasses import dataclass, field, replace
from typing import Literal

from foldwise.choices import DataChoices
from foldwise.names import folded

DEFAULT_SEED = 2027
UPDATE = "update"  # in place of a learner: the plain regression, on a published model's score
MethodSet = Literal["foldwise", "standard"]  # the second has only published methods


@dataclass(frozen=True)
class ModelSpec:
    """One model to compare: a learner, its predictors, and the optional steps inside its fit."""

    learner: str
    name: str = ""  # the user's own label, for a learner that is added twice
    predictors: tuple[str, ...] | None = None  # some of the study's predictors; None is all of them
    rule: Literal["min", "1se"] = "min"
    fixed: float | None = None  # this penalty, k or size in place of tuning
    log: tuple[str, ...] = ()
    splines: dict[str, int] = field(default_factory=dict)  # predictor -> number of knots
    interactions: tuple[tuple[str, str], ...] = ()
    screen: int | None = None  # keep this many predictors, by their univariate association
    backward: bool = False  # backward selection by AIC
    recalibrate: bool = False
    imputation: Literal["simple", "iterative"] | None = None  # None leaves it to the study
    items: int | None = None  # the most that a points score may have
    score: str | None = None  # the column of a published model to update
    how: Literal["intercept", "slope"] | None = None  # its intercept alone, or its slope too
    detection_limit: bool = False  # a logarithm of a number with zeros adds a low value of its own, not 1

    @property
    def selects(self) -> bool:
        """Whether predictors are screened or removed backward, inside each fit."""
        return self.screen is not None or self.backward


@dataclass(frozen=True)
class Validation:
    scheme: str = "cv"
    folds: int | None = None
    repeats: int | None = None
    resamples: int | None = None
    learning_curve: bool = True


@dataclass(frozen=True)
class Study:
    data: DataChoices = field(default_factory=DataChoices)
    models: tuple[ModelSpec, ...] | None = None
    validation: Validation = Validation()
    seed: int = DEFAULT_SEED
    anticipated_r2: float | None = None  # for the advice on sample size alone: no fit depends on it
    methods: MethodSet = "foldwise"
    added_value: tuple[str, ...] = ()  # predictors: do they add anything to the others?

    def asking_about(self, markers: tuple[str, ...]) -> "Study":
        """Where the predictors are named, the markers join them."""
        data = self.data
        if data.predictors is not None:
            named = set(map(folded, data.predictors))
            data = replace(
                data, predictors=(*data.predictors, *(m for m in markers if folded(m) not in named))
            )
        return replace(self, data=data, added_value=markers)

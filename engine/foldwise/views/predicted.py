"""Any kind of outcome as numbers that a prediction aims at: one a patient, or one for each class."""

from dataclasses import dataclass

import numpy as np

from foldwise.arrays import Floats, Ints
from foldwise.cohort import Cohort, Target
from foldwise.exhibits import Control, Picker, Settings
from foldwise.measures.measure import number
from foldwise.models.family import Family
from foldwise.models.recipe import RecipeBuilder
from foldwise.outcomes import OUTCOMES
from foldwise.study import ModelSpec
from foldwise.views.voice import outcome_words


def family_of(cohort: Cohort) -> Family:
    return OUTCOMES[cohort.target.kind].family


def sampling_of(cohort: Cohort) -> Floats:
    return OUTCOMES[cohort.target.kind].sampling(cohort.target, cohort.y)


@dataclass(frozen=True, eq=False)
class Observed:
    values: Floats  # by row and output
    weight: Floats  # allows for censoring and for over-sampled cases

    @classmethod
    def of(cls, cohort: Cohort) -> "Observed":
        family = family_of(cohort)
        return cls(family.labels(cohort).T, family.weights(cohort) * sampling_of(cohort))

    def errors(self, rows: Ints, predicted: Floats) -> Floats:
        """Squared, by set of predictions and row."""
        values = self.values[rows]
        return np.asarray(np.square(predicted.reshape(-1, *values.shape) - values).sum(axis=2))


def brief(value: float) -> str:
    return number(value, 0 if value % 1 == 0 else None)


def error_name(target: Target) -> str:
    return "Brier score" if OUTCOMES[target.kind].predicts_risk else "MSE"


@dataclass(frozen=True)
class Quantity:
    """The one predicted number that a figure shows."""

    noun: str  # follows "predicted"
    of: str  # follows the noun
    is_risk: bool
    output: int = 0

    def among(self, predicted: Floats) -> Floats:
        """From a fitted model's predictions."""
        return predicted.reshape(len(predicted), -1)[:, self.output]

    def text(self, value: float) -> str:
        return f"{value:.{int(value < 0.095)}%}" if self.is_risk else number(value)


def class_picker(cohort: Cohort) -> tuple[Control, ...]:
    classes = cohort.target.classes
    return (
        (Picker("class", "Class", dict(zip(classes, classes)), classes[0]),)
        if OUTCOMES[cohort.target.kind].per_class
        else ()
    )


def chosen_quantity(target: Target, settings: Settings) -> Quantity:
    if "class" in settings:
        name = str(settings["class"])
        return Quantity("probability", f"{target.label} = {name}", True, target.classes.index(name))
    is_risk = OUTCOMES[target.kind].predicts_risk
    return Quantity("risk" if is_risk else "value", f"“{outcome_words(target)}”", is_risk)


def strongest(cohort: Cohort, names: tuple[str, ...] | None, count: int) -> Ints:
    """The columns of the predictors among `names` that screening would keep."""
    spec = ModelSpec("", predictors=names, screen=count)
    recipe, _ = RecipeBuilder(family_of(cohort), spec, cohort).learn(cohort)
    return np.asarray(recipe.columns[np.unique(recipe.terms.source)])

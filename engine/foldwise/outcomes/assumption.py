"""The check of what an outcome's plain regression assumes, such as proportional hazards."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from foldwise.cohort import Cohort
from foldwise.exhibits import Control, Ink, Panel, Settings
from foldwise.models.fitted import Fitted
from foldwise.models.learner import Learner


@dataclass(frozen=True, eq=False)
class Regression:
    """A final model, with the patients that it was fitted to."""

    label: str
    ink: Ink
    fitted: Fitted
    cohort: Cohort


@dataclass(frozen=True, eq=False, kw_only=True)
class Assumption:
    key: str
    title: str
    how_to_read: str
    learner: Learner  # whose final models are checked
    draw: Callable[[Regression, Settings], Panel]  # may raise Undefined
    controls: Callable[[Sequence[Regression]], tuple[Control, ...]] = lambda models: ()
    advice: Callable[[Regression], str] = lambda model: (
        ""
    )  # a remedy to offer with the results; may raise Undefined

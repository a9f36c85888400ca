"""The check of what an outcome's plain regression assumes, such as proportional hazards."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from foldwise.cohort import Cohort
from foldwise.exhibits import Cell, Control, Ink, Panel, Picker, Settings
from foldwise.measures.intervals import ALPHA
from foldwise.measures.measure import DASH, number, p_cell
from foldwise.models.fitted import Fitted
from foldwise.models.learner import Learner

TEST_HEADER = ("Predictor", "Chi-square", "df", "P")
ROWS_AS_INDEPENDENT = "They take a patient's rows as independent, so the P values may be too small."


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
    # A remedy to offer with the results. It may raise Undefined.
    advice: Callable[[Regression], str] = lambda model: ""


def chi_square_row(
    name: str, statistic: float, df: int, p: float, *, untestable: str
) -> tuple[str | Cell, ...]:
    """A row under TEST_HEADER. `untestable` says why a test can have no degrees of freedom."""
    if not df:
        return name, DASH, DASH, Cell(DASH, hint=untestable)
    shown_p = p_cell(p, "strong" if p < ALPHA else "plain")
    return name, Cell(number(statistic, 2), statistic), Cell(str(df), df), shown_p


def term_picker(models: Sequence[Regression], default: str) -> Picker:
    """`default` describes the term that is shown until one is picked."""
    terms = {term.name: term.name for model in models for term in model.fitted.recipe.describe()}
    return Picker("term", "Term", {"": default, **terms}, "")

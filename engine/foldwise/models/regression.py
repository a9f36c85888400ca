"""The baseline and unpenalised regression, for any family."""

from contextlib import suppress

import numpy as np

from foldwise.arrays import Flags, Floats
from foldwise.models.family import Family
from foldwise.models.learner import Learner, Problem, Solution
from foldwise.models.links import LINKS
from foldwise.models.model import Linear
from foldwise.models.unpenalised import estimable, maximise_or_steady, steady
from foldwise.prose import Cited

SEPARATION = (
    "Some predictors tell the outcomes apart perfectly in part of the data (separation), so their "
    "coefficients would be infinite. A very slight penalty keeps them finite. Merging rare categories, "
    "using fewer predictors or a penalised model would avoid this."
)


def _average(problem: Problem, grid: Floats) -> Solution:
    family = problem.family
    intercept = LINKS[family.label_link].score(family.average(problem.training)[:, None])
    return Solution(Linear(family.label_link, intercept[None]))


def baseline(family: Family, sentence: str) -> Learner:
    return Learner(
        key="baseline",
        methods=Cited("the same prediction for every patient"),
        label="Baseline",
        sentence=sentence,
        family=family,
        solve=_average,
        seconds=lambda rows, terms: 1e-4,
        steps=frozenset(),
        scale_free=True,
    )


def aliasing_warnings(problem: Problem, usable: Flags) -> tuple[str, ...]:
    if usable.all():
        return ()
    dropped = ~usable[1:] & (problem.recipe.gain > 0)
    terms = problem.recipe.describe()
    return tuple(
        f"“{terms[j].name}” follows exactly from other predictors, so it was left out."
        for j in dropped.nonzero()[0]
    )


def _regress(problem: Problem, grid: Floats) -> Solution:
    family, z, training = problem.family, problem.z, problem.training
    usable = estimable(family, z, training)
    warnings = aliasing_warnings(problem, usable)
    if problem.separated:
        beta, separated = steady(family, z, training, usable), True
    else:
        beta, separated = maximise_or_steady(family, z, training, usable, problem.start)
    model = family.model(beta, z, training)
    if separated:
        withheld = "Under separation they have no meaning."
        return Solution(model, (*warnings, SEPARATION), separated=True, withheld=withheld)
    if not problem.details:
        return Solution(model, warnings, withheld="They were not asked for.")
    with suppress(np.linalg.LinAlgError):
        covariance = family.covariance(beta[0], z, training, usable)
        if np.all(covariance.diagonal() >= 0):
            return Solution(model, warnings, covariance=covariance)
    return Solution(model, warnings, withheld="The data say next to nothing about some coefficient.")


def regression_seconds(rows: int, terms: int) -> float:
    """A few passes over the table, and a Hessian."""
    return 3e-4 + rows * terms * (1.2e-8 + 1.5e-10 * terms)


def regression(family: Family, *, key: str, label: str, sentence: str, eponym: bool = False) -> Learner:
    return Learner(
        key=key,
        eponym=eponym,
        methods=Cited(f"fitted by {family.fitted_by.text}", family.fitted_by.references),
        label=label,
        sentence=sentence,
        family=family,
        solve=_regress,
        in_r="regress(x, y)",
        seconds=regression_seconds,
        scale_free=True,
        default=True,
        effort=family.effort,
    )

"""Does a marker add anything? One planned comparison of the plain regression with and without it."""

import math

import numpy as np
from scipy.special import chdtrc, fdtrc

from foldwise.arrays import Flags
from foldwise.errors import FitError, InputError
from foldwise.measures.intervals import ALPHA
from foldwise.measures.measure import p_phrase
from foldwise.models.equation import Equation
from foldwise.models.fitting import Fitted
from foldwise.models.links import LINKS
from foldwise.models.unpenalised import estimable, maximise
from foldwise.validation.differences import NEGLIGIBLE, Reading
from foldwise.validation.entries import WITH_MARKER, WITHOUT_MARKER
from foldwise.validation.estimators import APPARENT, EXTERNAL
from foldwise.validation.plan import Plan
from foldwise.validation.record import AddedValue, MarkerTest
from foldwise.validation.results import Results
from foldwise.wording import listed


def added_value(results: Results) -> AddedValue | None:
    """None unless the study asks."""
    if results.record and results.record.added_value:
        return results.record.added_value
    plan = results.plan
    if not plan.markers:
        return None
    name = listed(marker.title for marker in plan.markers)
    try:
        test = _test(plan, results.final(WITH_MARKER).fitted)
    except (FitError, InputError) as reason:
        return AddedValue(answer=f"What {name} would add cannot be worked out. {reason}")
    adds = "add" if len(plan.markers) > 1 else "adds"
    evidence = f"({test.name}, {p_phrase(test.p)})"
    answer = f"There is no clear evidence that {name} {adds} to the other predictors {evidence}."
    if test.p < ALPHA:
        answer = f"There is evidence that {name} {adds} to the other predictors {evidence}."
    return AddedValue(answer=f"{answer} {_how_much(results, test.p < ALPHA)}".strip(), test=test)


def _how_much(results: Results, adds: bool) -> str:
    """The test says whether, and only the validated gain says how much."""
    lead = results.plan.outcome.lead
    gain = results.difference(WITH_MARKER, WITHOUT_MARKER, results.headline, lead)
    if results.headline == APPARENT.key or gain.value is None:
        return ""
    where = "external" if results.headline == EXTERNAL.key else "validated"
    change = f"The {where} gain in {lead.label} is {lead.text(gain)}"
    if gain.upper is None or results.reading(WITH_MARKER, WITHOUT_MARKER) is Reading.BETTER:
        return f"{change}."
    if gain.upper <= NEGLIGIBLE:
        return f"{change}, so predictions improve little{'' if adds else ', if at all'}."
    return f"{change}: too few patients to {'tell how much it helps' if adds else 'rule a useful gain out'}."


def _test(plan: Plan, fitted: Fitted) -> MarkerTest:
    names, recipe = {marker.name for marker in plan.markers}, fitted.recipe
    if plan.cohort.patients < len(plan.cohort):
        return _wald(fitted.inference, names, plan.cohort.patients)
    own = [any(name in names for name in term.predictors) for term in recipe.describe()]
    return _likelihood_ratio(plan, fitted, ~np.array([False, *own]))


def _likelihood_ratio(plan: Plan, fitted: Fitted, others: Flags) -> MarkerTest:
    """Both fits take the same filled-in values, so that one is nested in the other."""
    cohort, family, z = plan.cohort, plan.outcome.family, fitted.recipe.apply(plan.cohort.x)
    deviances, terms = [], []
    for part in (z[others], z):
        usable = estimable(family, part, cohort)
        deviances.append(family.deviance(maximise(family, part, cohort, usable)[0] @ part, cohort))
        terms.append(int(usable.sum()))
    assert fitted.equation is not None
    link = LINKS[fitted.equation.link]
    df = (terms[1] - terms[0]) * (len(fitted.equation.outputs) - int(link.relative))
    if df == 0:
        raise FitError("It follows exactly from the other predictors.")
    statistic = max(deviances[0] - deviances[1], 0.0)
    p = chdtrc(df, statistic)
    if link.residual_variance:  # the ratio then has an exact distribution, which is the F test's
        spare = len(cohort) - terms[1]
        p = fdtrc(df, spare, math.expm1(statistic / len(cohort)) * spare / df)
    return MarkerTest(is_likelihood_ratio=True, statistic=statistic, df=df, p=float(p))


def _wald(equation: Equation | None, names: set[str], patients: int) -> MarkerTest:
    """A patient's rows are not independent, which only the robust covariance allows for."""
    if equation is None or equation.covariance is None:
        raise FitError(equation.withheld if equation else "The regression has no equation.")
    own = [False, *(any(name in names for name in term.predictors) for term in equation.terms)]
    tested = np.tile(own, len(equation.outputs)) & (equation.covariance.diagonal() > 0)
    if not (df := int(tested.sum())):
        raise FitError("It follows exactly from the other predictors.")
    beta = equation.coefficients.ravel()[tested]
    statistic = float(beta @ np.linalg.pinv(equation.covariance[np.ix_(tested, tested)]) @ beta)
    # The robust covariance runs low when patients are few for the coefficients.
    spare = max(patients - int(np.count_nonzero(equation.covariance.diagonal())), 1)
    p = float(fdtrc(df, spare, statistic / df * spare / patients))
    return MarkerTest(is_likelihood_ratio=False, statistic=statistic, df=df, p=p)

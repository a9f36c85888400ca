"""A regression's effects with their Wald intervals: as ratios, where the link has them."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from foldwise.arrays import Floats
from foldwise.cohort import Cohort
from foldwise.exhibits import Cell
from foldwise.measures.intervals import ALPHA
from foldwise.measures.measure import DASH, Estimate, decimals, number
from foldwise.models.equation import Equation
from foldwise.models.links import LINKS
from foldwise.models.terms import Term
from foldwise.wording import number_text

LARGEST_POWER = 30  # no ratio worth printing is beyond exp of this


@dataclass(frozen=True, kw_only=True)
class Effect:
    term: Term
    label: str  # names the change that `per_step` stands for
    per_step: Estimate
    per_unit: Estimate


def effects(equation: Equation | None, cohort: Cohort) -> Iterator[Effect]:
    """Those that have a standard error, and a meaning by themselves: no splines or interactions."""
    if equation is None or (errors := equation.standard_errors) is None:
        return
    link, dfs = LINKS[equation.link], degrees_of_freedom(equation, cohort)
    entangled = {name for name, curve in equation.curves.items() if curve.knots}
    entangled |= {name for term in equation.terms if len(term.predictors) > 1 for name in term.predictors}
    for k in range(link.relative, len(equation.outputs)):
        for at, term in enumerate(equation.terms, 1):
            if not errors[k, at] or entangled & {*term.predictors}:
                continue
            value, margin = equation.coefficients[k, at], stdtrit(dfs[k, at], 1 - ALPHA / 2) * errors[k, at]
            step, label = _step(term, equation, cohort)
            yield Effect(
                term=term,
                label=f"{label} ({equation.outputs[k]})" if len(equation.outputs) > 1 else label,
                per_step=wald_interval(step * value, step * margin, bool(link.ratio)),
                per_unit=wald_interval(value, margin, bool(link.ratio)),
            )


def degrees_of_freedom(equation: Equation, cohort: Cohort) -> Floats:
    """Student's t where imputations were pooled or a residual variance estimated, else the normal."""
    if equation.df is not None:
        return equation.df
    df = cohort.patients - 1 if equation.clustered else len(cohort) - equation.coefficients.shape[1]
    return np.full(equation.coefficients.shape, df if LINKS[equation.link].residual_variance else math.inf)


def wald_interval(value: float, margin: float, as_ratio: bool) -> Estimate:
    ends = np.array([value, value - margin, value + margin])
    if as_ratio and np.abs(ends).max() > LARGEST_POWER:
        return Estimate(None)
    return Estimate(*(np.exp(ends) if as_ratio else ends).tolist())


def interval_cell(found: Estimate, as_ratio: bool = False) -> Cell:
    """With the digits that it takes to see the interval's width, and a ratio's lower end."""
    if found.value is None or found.lower is None or found.upper is None:
        return Cell(DASH, hint="Too extreme to print. Give this predictor a smaller unit.")
    digits = max(2, decimals(found.upper - found.lower) - 1, decimals(found.lower) - 1 if as_ratio else 0)
    value, lower, upper = (number(each, digits) for each in (found.value, found.lower, found.upper))
    return Cell(f"{value} ({lower} to {upper})", found.value, found.lower, found.upper)


def _step(term: Term, equation: Equation, cohort: Cohort) -> tuple[float, str]:
    """The change that a line of the forest plot stands for, so that grams and years can share it."""
    name = term.predictors[0]
    if term.level is not None:
        return 1.0, f"{term.owner}: {term.level} vs {equation.references[name]}"
    if name in equation.curves and equation.curves[name].log_shift is not None:
        return 1.0, f"{term.name}, per 1"
    values = cohort.x[:, [each.name for each in cohort.predictors].index(name)]
    distinct = np.unique(values[~np.isnan(values)])
    if len(distinct) == 2:
        return float(
            np.ptp(distinct)
        ), f"{term.owner}: {number_text(distinct[1])} vs {number_text(distinct[0])}"
    return round_step(values), f"{term.owner}, per {round_step(values):,g}"


def round_step(values: Floats) -> float:
    """A power of ten near their spread."""
    known = values[~np.isnan(values)]
    step = 10.0 ** math.floor(math.log10(2 * known.std()))
    return max(step, 1.0) if np.all(known % 1 == 0) else step

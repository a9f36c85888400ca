"""Coefficients in the predictors' own units, with ratios and Wald intervals where those are valid."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
from scipy.special import stdtr, stdtrit

from foldwise.cohort import Cohort
from foldwise.exhibits import Axis, Cell, Figure, Ink, Panel, Tabulation, Topic
from foldwise.measures.intervals import ALPHA
from foldwise.measures.measure import DASH, Estimate, number, p_cell
from foldwise.models.equation import Equation
from foldwise.models.fitting import Fitted
from foldwise.models.links import LINKS
from foldwise.models.terms import Term
from foldwise.validation.entries import Entry
from foldwise.validation.results import Results
from foldwise.views.final.crude import changes, contrast, crude_and_adjusted
from foldwise.views.final.equation_view import equation_view
from foldwise.views.final.ratios import degrees_of_freedom, interval_cell, wald_interval
from foldwise.views.forest import forest_plot
from foldwise.wording import listed

MOST_LINES = 40
RATIO_TICKS = (0.1, 0.15, 0.2, 0.3, 0.5, 0.7, 1.0, 1.5, 2.0, 3.0, 5.0, 7.0, 10.0)
TICKED_SPAN = (2.5, 12)  # the highest ratio over the lowest, for which those ticks suit
BENT = Cell(DASH, hint="The terms of a spline have no meaning one by one.")


def _across(term: Term, coefficient: float, as_ratio: bool) -> Cell:
    """The effect of a whole segment, a level or one unit."""
    change = coefficient * (term.segment[1] - term.segment[0] if term.segment else 1)
    value = wald_interval(change, 0, as_ratio).value
    return Cell(DASH) if value is None else Cell(number(value, 2 if as_ratio else None), value)


def draw_coefficients(results: Results, model: Entry, equation: Equation) -> Panel:
    predicting, equation = equation, results.final(model.key).fitted.inference or equation
    cohort, link, errors = results.plan.cohort, LINKS[equation.link], equation.standard_errors
    several, as_ratio, dfs = len(equation.outputs) > 1, bool(link.ratio), degrees_of_freedom(equation, cohort)
    bent = {name for name, curve in equation.curves.items() if curve.knots}
    joint = {name for term in equation.terms if len(term.predictors) > 1 for name in term.predictors}
    header = ["Term", "Coefficient"]
    if errors is not None:
        header = ["Term", "Coefficient (95% CI)", *([f"{link.ratio} (95% CI)"] if as_ratio else []), "P"]
    elif shrunken := bool(model.learner and model.learner.shaping):
        header.append(f"Shrunken {(link.ratio or 'change').lower()}")
    rows: list[tuple[str | Cell, ...]] = []
    for k in range(link.relative, len(equation.outputs)):
        if several:
            rows.append((Cell(equation.outputs[k], tone="strong"), *[""] * (len(header) - 1)))
        for at, term in enumerate((Term(link.constant, ()), *equation.terms)):
            value, error = (
                float(equation.coefficients[k, at]),
                0.0 if errors is None else float(errors[k, at]),
            )
            df, quantile = dfs[k, at], float(stdtrit(dfs[k, at], 1 - ALPHA / 2))
            cells: list[str | Cell] = [term.name, Cell(number(value), value)]
            if errors is None and shrunken and at:
                cells.append(_across(term, value, as_ratio))
            # An intercept moved to the true prevalence no longer has the fit's standard error.
            if error and (at or cohort.target.prevalence is None):
                cells[1] = interval_cell(wald_interval(value, quantile * error, False))
                if at:
                    ratio = interval_cell(wald_interval(value, quantile * error, True), as_ratio=True)
                    if as_ratio:
                        cells.append(BENT if bent & {*term.predictors} else ratio)
                    cells.append(p_cell(2 * float(stdtr(df, -abs(value / error)))))
            rows.append((*cells, *[""] * (len(header) - len(cells))))
    notes = _notes(equation, cohort, bent, joint) + _pooling_notes(equation, predicting)
    table = Tabulation("coefficients", f"Coefficients: {model.label}", tuple(header), tuple(rows), notes)
    final = results.final(model.key)
    tables = (table, crude_and_adjusted(final, cohort)) if equation.terms else (table,)
    if errors is None:
        return Panel(tables, f"There are no intervals or P values. {equation.withheld}")
    lines = list(_lines(final.fitted, equation, cohort, model.ink))
    forest = (_forest(model, equation, lines),) if 0 < len(lines) <= MOST_LINES else ()
    return Panel(
        (*forest, *tables), "These are associations, given the other predictors. They do not show causes."
    )


def _lines(
    fitted: Fitted, equation: Equation, cohort: Cohort, ink: Ink
) -> Iterator[tuple[str, Estimate, Ink]]:
    for output in range(LINKS[equation.link].relative, len(equation.outputs)):
        for change in changes(fitted, cohort):
            if found := contrast(fitted, cohort, change, output):
                which = f" ({equation.outputs[output]})" if len(equation.outputs) > 1 else ""
                yield change.label + which, found.estimate, ink


def _forest(model: Entry, equation: Equation, lines: list[tuple[str, Estimate, Ink]]) -> Figure:
    link = LINKS[equation.link]
    ratio = link.ratio
    name = ratio or "Coefficient"
    caption = (
        f"{name}s for the change named on each line, given the other predictors, with 95% confidence "
        "intervals."
    )
    if equation.imputations:
        caption += f" They are pooled over {equation.imputations} imputations of the missing values."
    if link.relative:
        caption += f" {link.remark.format(first=equation.outputs[0])}"
    ends = [1.0, *(end for _, found, _ in lines for end in (found.lower, found.upper) if end)]
    suited = TICKED_SPAN[0] < max(ends) / min(ends) < TICKED_SPAN[1]
    ticks = tuple((tick, f"{tick:g}") for tick in RATIO_TICKS) if suited else None
    axis = Axis(name, ticks=ticks, log=True) if ratio else Axis("Change in the prediction")
    return forest_plot("forest", f"{name}s: {model.label}", axis, lines, float(bool(ratio)), caption)


def _pooling_notes(pooled: Equation, predicting: Equation) -> tuple[str, ...]:
    if not pooled.imputations:
        return ()
    note = f"They allow for missing values: {pooled.imputations} imputations are pooled by Rubin's rules."
    if np.allclose(pooled.coefficients, predicting.coefficients, rtol=1e-9, atol=0):
        return (note,)
    return (note, "The equation for predictions fills each gap once, so its coefficients differ from these.")


def _notes(equation: Equation, cohort: Cohort, bent: set[str], joint: set[str]) -> tuple[str, ...]:
    valid = equation.covariance is not None
    used = Counter(name for term in equation.terms for name in term.predictors)
    gaps = np.isnan(cohort.x[:, [each.name in used for each in cohort.predictors]]).any()
    references = listed(
        (f"{equation.titles[name]} = {level}" for name, level in equation.references.items()),
        most=30,
        whole=True,
    )
    tests = "Wald tests" if LINKS[equation.link].ratio else "Student's t"
    stretches = any(term.segment for term in equation.terms)
    per_unit = "coefficient is" if stretches else "figures are"
    levels = "levels are" if len(equation.references) > 1 else "level is"
    notes = {
        f"Fitted to all patients. A numeric predictor's {per_unit} for a rise of one unit.": True,
        f"The reference {levels} {references}.": bool(references),
        LINKS[equation.link].remark.format(first=equation.outputs[0]): True,
        f"Intervals and P values come from {tests}"
        + (", robust to repeated rows of a patient." if equation.clustered else ""): valid,
        f"Intervals and P values are withheld. {equation.withheld}": not valid,
        "They ignore the uncertainty of filling in missing values.": valid
        and gaps
        and not equation.imputations,
        "A number enters in straight stretches, and has no further effect beyond them. The coefficient is "
        "the slope within a stretch, and the last column compares its end with its start.": stretches,
        "Terms marked ′ belong to a restricted cubic spline.": bool(bent),
        "A predictor in an interaction has its own coefficient where the other is 0 or "
        "at its reference.": bool(joint),
    }
    return tuple(note.removesuffix(".") + "." for note, applies in notes.items() if note and applies)


COEFFICIENTS = equation_view(
    "coefficients",
    Topic.DRIVERS,
    "Coefficients",
    "How the prediction moves with each predictor when the others stay the same, in the model fitted to "
    "everyone.",
    draw_coefficients,
)

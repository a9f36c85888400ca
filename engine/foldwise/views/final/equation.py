"""The equation in full, with enough digits to give the calculator's prediction."""

from dataclasses import replace

import numpy as np

from foldwise.arrays import Floats
from foldwise.cohort import Cohort
from foldwise.exhibits import Cell, Panel, Tabulation, Topic
from foldwise.models.equation import Equation
from foldwise.models.fitted import Fitted
from foldwise.models.links import LINKS
from foldwise.models.ranges import COVERAGE
from foldwise.models.recipe import Recipe
from foldwise.models.regression_imputation import ROUNDS
from foldwise.models.terms import Curve, Term
from foldwise.prose import joined
from foldwise.validation.entries import Entry
from foldwise.validation.results import Results
from foldwise.views.final.equation_view import equation_view
from foldwise.views.voice import outcome_words

DIGITS = 7
MOST_WRITTEN_TERMS = 30
BASELINE = (
    "Risk by time t = 1 − exp(−H(t) × exp(score − constant)), with H from the last listed time up to t. Only "
    "the risk at the horizon was validated."
)
ITERATIVE = (
    "The calculator and the model file improve on these values by regression on the other predictors, so for "
    "a patient with gaps their prediction differs from one worked out with these."
)


def exact(value: float) -> str:
    text = np.format_float_positional(value + 0.0, DIGITS, fractional=False, trim="-")
    return text.replace("-", "−")


def _cell(value: float) -> Cell:
    return Cell(exact(value), float(value))


def _plus(value: float) -> str:
    return f"{'−' if value < 0 else '+'} {exact(abs(value))}"


def score_line(name: str, terms: tuple[Term, ...], coefficients: Floats) -> str:
    parts = (f"{_plus(value)} × [{term.name}]" for term, value in zip(terms, coefficients[1:]) if value)
    return " ".join([f"{name} = {exact(coefficients[0])}", *parts]) + "."


def _curve_lines(name: str, curve: Curve) -> list[str]:
    lines, line, knots = [], curve.name(name), curve.knots
    if curve.log_shift is not None:
        undefined = "of 0 or less" if curve.log_shift == 0 else "below 0"
        lines.append(
            f"In [{line}], log is the natural logarithm; for {name} {undefined}, use {exact(curve.floor)}."
        )

    def cube(knot: float) -> str:
        return f"max([{line}] {_plus(-knot)}, 0)³"

    for at, knot in enumerate(knots[:-2], 1):
        last = (knots[-2] - knot) / (knots[-1] - knots[-2])
        lines.append(
            f"[{line}{'′' * at}] = ({cube(knot)} {_plus(-last - 1)} × {cube(knots[-2])} {_plus(last)} × "
            f"{cube(knots[-1])}) / {exact((knots[-1] - knots[0]) ** 2)}."
        )
    return lines


def _segment_line(term: Term) -> str:
    assert term.segment
    low, high = term.segment
    return (
        f"A term such as [{term.name}] is the part of that stretch which the value has passed: "
        f"min(max(value, {exact(low)}), {exact(high)}) {_plus(-low)}."
    )


def equation_table(model: Entry, equation: Equation, label: str) -> Tabulation:
    """Its notes are the equation written out, one formula each."""
    link = LINKS[equation.link]
    outputs = list(zip(equation.outputs, equation.coefficients))[link.relative :]
    suffixes = [f" for {output}" for output, _ in outputs] if len(equation.outputs) > 1 else [""]
    notes = [link.formula.format(label=label, first=equation.outputs[0])]
    if len(equation.terms) <= MOST_WRITTEN_TERMS:
        notes += [
            score_line(f"Score{suffix}", equation.terms, own) for suffix, (_, own) in zip(suffixes, outputs)
        ]
    else:
        notes.append(f"A score is the {link.constant.lower()} plus the sum of coefficient × term.")
    notes += [
        line for name, curve in equation.curves.items() for line in _curve_lines(equation.titles[name], curve)
    ]
    if level := next((term for term in equation.terms if term.level is not None), None):
        notes.append(f"A term such as [{level.name}] is 1 if true and 0 if not.")
    if segment := next((term for term in equation.terms if term.segment), None):
        notes.append(_segment_line(segment))
    terms = (link.constant, *(term.name for term in equation.terms))
    return Tabulation(
        "equation",
        f"Equation: {model.label}",
        ("Term", *(f"Coefficient{suffix}" for suffix in suffixes)),
        tuple((term, *(_cell(own[at]) for _, own in outputs)) for at, term in enumerate(terms)),
        tuple(notes),
    )


def _inputs_table(model: Entry, equation: Equation) -> Tabulation:
    def entry(name: str) -> str:
        if name in equation.references:
            return f"Category; the reference is {equation.references[name]}"
        curve = equation.curves.get(name, Curve(0))
        if curve.cuts:
            return "Steps: a term with ≥ is 1 if true and 0 if not"
        if curve.breaks:
            breaks = joined([*map(exact, curve.breaks)])
            return f"Straight between {breaks}, and level beyond"
        knots = joined([*map(exact, curve.knots)])
        return (
            f"Restricted cubic spline of {curve.name(equation.titles[name])}, knots at {knots}"
            if knots
            else curve.name("Number")
        )

    return Tabulation(
        "equation-inputs",
        f"Predictors and the values that stand in for missing ones: {model.label}",
        ("Predictor", "Entered as", "If missing"),
        tuple(
            (equation.titles[name], entry(name), value if isinstance(value, str) else _cell(value))
            for name, value in equation.imputation.items()
        ),
        (ITERATIVE,) if equation.iterative else (),
    )


def _filling_table(model: Entry, recipe: Recipe, cohort: Cohort) -> Tabulation | None:
    """The regressions of the predictors that had gaps."""
    regressions = recipe.imputer.regressions
    if regressions is None or len(regressions.terms) > MOST_WRITTEN_TERMS:
        return None
    terms = regressions.terms.describe(recipe.predictors)
    incomplete = np.flatnonzero(np.isnan(cohort.x[:, recipe.columns[regressions.terms.source]]).any(axis=0))
    if not len(incomplete):
        return None
    limits = np.column_stack([regressions.mean, regressions.low, regressions.high])
    return Tabulation(
        "equation-filling",
        f"Regressions that fill gaps: {model.label}",
        ("Term", "Start from", "Lowest", "Highest"),
        tuple((terms[at].name, *map(_cell, limits[at])) for at in incomplete),
        (
            f"Give each missing term its starting value. Then, {ROUNDS} times over, replace each one "
            "in turn by its formula, kept between its lowest and highest. A missing level stays a fraction.",
            *(score_line(f"[{terms[at].name}]", terms, regressions.coefficients[at]) for at in incomplete),
        ),
    )


def _amount_lines(fitted: Fitted) -> list[str]:
    lines = ["A prediction below 0 is taken as 0."] if fitted.floor == 0 else []
    if fitted.range:
        likely = fitted.range.for_new_patients
        low, high = likely.quantiles
        ends = ["at least 0"] if likely.floor == 0 else []
        ends += ["rounded inwards to a whole number"] if likely.whole else []
        size = f"max({exact(likely.intercept)} {_plus(likely.slope)} × prediction, {exact(likely.least)})"
        lines.append(
            f"The {COVERAGE:.0%} range runs from prediction {_plus(low)} × size to prediction {_plus(high)} "
            f"× size, where size = {size}."
        )
        if ends:
            lines.append(f"Each end of the range is {joined(ends)}.")
    return lines


def draw_equation(results: Results, model: Entry, equation: Equation) -> Panel:
    fitted = results.final(model.key).fitted
    table = equation_table(model, equation, outcome_words(fitted.target))
    tables = [replace(table, notes=(*table.notes, *_amount_lines(fitted)))]
    if equation.thresholds:
        levels = tuple((level, _cell(value)) for level, value in equation.thresholds.items())
        header = ("This level or higher", "Threshold")
        tables.append(Tabulation("thresholds", f"Thresholds: {model.label}", header, levels))
    if equation.terms:
        tables.append(_inputs_table(model, equation))
    if filling := _filling_table(model, fitted.recipe, results.plan.cohort):
        tables.append(filling)
    if equation.times is not None and equation.hazard_steps is not None:
        times = ("Time", *(f"Step for {output}" for output in equation.outputs))
        rows = tuple(tuple(map(_cell, row)) for row in zip(equation.times, *equation.hazard_steps))
        tables.append(Tabulation("hazard-steps", f"Hazard steps: {model.label}", times, rows))
    elif baseline := results.plan.outcome.baseline_hazard:
        steps = zip(*baseline(results.final(model.key).learner, fitted, results.plan.cohort))
        header, rows = ("Time", "H(t)"), tuple(tuple(map(_cell, row)) for row in steps)
        tables.append(
            Tabulation(
                "baseline-hazard", f"Baseline cumulative hazard: {model.label}", header, rows, (BASELINE,)
            )
        )
    return Panel(tuple(tables))


EQUATION = equation_view(
    "equation",
    Topic.USE,
    "Equation",
    "The model refitted on all patients. Anyone can work out a prediction from this alone.",
    draw_equation,
)

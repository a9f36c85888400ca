"""Each predictor's effect for a change worth reading about: alone, and given the others."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import stdtr, stdtrit

from foldwise.cohort import Cohort, Predictor
from foldwise.errors import FitError
from foldwise.exhibits import Cell, Tabulation
from foldwise.measures.intervals import ALPHA
from foldwise.measures.measure import DASH, Estimate, number, p_cell
from foldwise.models.fitting import Fitted, fit
from foldwise.models.links import LINKS
from foldwise.outcomes import OUTCOMES
from foldwise.stopping import checkpoint
from foldwise.study import ModelSpec
from foldwise.validation.final import Final
from foldwise.views.final.ratios import degrees_of_freedom, interval_cell, round_step, wald_interval
from foldwise.wording import number_text

MOST_LISTED = 100  # candidates; among more, only those that the model kept are listed
NOT_KEPT = Cell("Not kept", tone="muted")
NO_CRUDE = Cell(DASH, hint="Alone, this predictor separates the outcomes or cannot be fitted.")


@dataclass(frozen=True)
class Change:
    """Of one predictor, from one value to another."""

    predictor: Predictor
    label: str
    start: float
    end: float


@dataclass(frozen=True)
class Contrast:
    estimate: Estimate  # a ratio, where the link has one
    p: float | None = None

    def cell(self, as_ratio: bool) -> Cell:
        value = self.estimate.value
        if self.p is None and value is not None:
            return Cell(number(value, 2 if as_ratio and value >= 0.1 else None), value)
        return interval_cell(self.estimate, as_ratio)


def changes(fitted: Fitted, cohort: Cohort) -> Iterator[Change]:
    assert fitted.equation is not None
    many = len(fitted.recipe.predictors) > MOST_LISTED
    for predictor, column in zip(fitted.recipe.predictors, fitted.recipe.columns):
        name, values = predictor.title, cohort.x[~np.isnan(cohort.x[:, column]), column]
        distinct, curve = np.unique(values).tolist(), fitted.equation.curves.get(predictor.name)
        if many and predictor.name not in fitted.kept:
            continue
        if predictor.levels or len(distinct) <= 2:
            words = [
                predictor.levels[int(each)] if predictor.levels else number_text(each) for each in distinct
            ]
            for word, value in zip(words[1:], distinct[1:]):
                yield Change(predictor, f"{name}: {word} vs {words[0]}", distinct[0], value)
            continue
        low, middle, high = np.quantile(values, [0.25, 0.5, 0.75], method="nearest").tolist()
        if curve is None:
            yield Change(
                predictor, f"{name}, per {round_step(values):,g}", middle, middle + round_step(values)
            )
        elif curve.log_shift == 0 and not curve.knots:
            yield Change(predictor, f"{name}, per doubling", middle, 2 * middle)
        else:
            low, high = (low, high) if low < high else (distinct[0], distinct[-1])
            yield Change(predictor, f"{name}: {high:,.6g} vs {low:,.6g}", low, high)


def contrast(fitted: Fitted, cohort: Cohort, change: Change, output: int) -> Contrast | None:
    """With the other predictors at their typical values. None if the model does not use this one."""
    equation, recipe = fitted.inference, fitted.recipe
    if equation is None or change.predictor.name not in fitted.kept or output >= len(equation.outputs):
        return None
    x = np.zeros((2, len(cohort.predictors)))
    x[:, recipe.columns] = recipe.imputer.fill
    x[:, cohort.predictors.index(change.predictor)] = change.start, change.end
    moved = np.diff(recipe.apply(x)[1:], axis=1)[:, 0] / np.where(recipe.gain > 0, recipe.gain, np.inf)
    by_term, weights = dict(zip(recipe.describe(), moved)), np.zeros(equation.coefficients.shape)
    weights[output, 1:] = [by_term[term] for term in equation.terms]
    value, as_ratio = float(np.sum(weights * equation.coefficients)), bool(LINKS[equation.link].ratio)
    variance = (
        0.0 if equation.covariance is None else float(weights.ravel() @ equation.covariance @ weights.ravel())
    )
    if variance <= 0:
        return Contrast(Estimate(wald_interval(value, 0, as_ratio).value))
    error, df = math.sqrt(variance), float(degrees_of_freedom(equation, cohort)[weights != 0].min())
    found = wald_interval(value, float(stdtrit(df, 1 - ALPHA / 2)) * error, as_ratio)
    return Contrast(found, 2 * float(stdtr(df, -abs(value) / error)))


def _alone(spec: ModelSpec, cohort: Cohort, predictor: Predictor) -> tuple[Fitted, Cohort] | None:
    """The plain regression on one predictor, where it was recorded. None if that has no finite solution."""
    checkpoint()
    column, learner = cohort.predictors.index(predictor), OUTCOMES[cohort.target.kind].regression
    known = cohort.take(np.flatnonzero(~np.isnan(cohort.x[:, column])))
    known = replace(known, predictors=(predictor,), x=known.x[:, [column]])
    own = ModelSpec(
        learner.key,
        log=tuple(name for name in spec.log if name == predictor.name),
        splines={name: knots for name, knots in spec.splines.items() if name == predictor.name},
    )
    try:
        fitted = fit(learner, own, known, 0, details=True)
    except FitError:
        return None
    return None if fitted.covariance is None else (fitted, known)


def crude_and_adjusted(final: Final, cohort: Cohort) -> Tabulation:
    fitted, equation = final.fitted, final.fitted.inference
    assert equation is not None
    link, valid, listed = LINKS[equation.link], equation.covariance is not None, list(changes(fitted, cohort))
    name, as_ratio = (link.ratio or "Difference").lower(), bool(link.ratio)
    header = ["Predictor", f"Crude {name} (95% CI)", f"Adjusted {name}{' (95% CI)' if valid else ''}"]
    header += ["P"] if valid else []
    alone = {each: _alone(final.spec, cohort, each) for each in dict.fromkeys(c.predictor for c in listed)}
    rows: list[list[str | Cell]] = []
    for output in range(link.relative, len(equation.outputs)):
        if len(equation.outputs) > 1:
            against = f" vs {equation.outputs[0]}" if link.relative else ""
            rows.append([Cell(equation.outputs[output] + against, tone="strong")])
        for change in listed:
            own, adjusted = alone[change.predictor], contrast(fitted, cohort, change, output)
            # Where a predictor is recorded, an outcome may never occur, and the outputs would not line up.
            comparable = own and own[0].equation and own[0].equation.outputs == equation.outputs
            crude = contrast(*own, change, output) if own and comparable else None
            row: list[str | Cell] = [change.label, crude.cell(as_ratio) if crude else NO_CRUDE]
            row.append(adjusted.cell(as_ratio) if adjusted else NOT_KEPT)
            rows.append([*row, p_cell(adjusted.p)] if adjusted and adjusted.p is not None else row)
    bent = any(curve.width > 1 for curve in equation.curves.values())
    notes = {
        "Crude figures come from an unpenalised regression on that predictor alone, where it was recorded. "
        "Adjusted figures come from the model in the title, fitted to all patients.": True,
        "Intervals and P values, which are for the adjusted figures, are robust to repeated rows of a "
        "patient.": valid and equation.clustered,
        f"For the adjusted figures, {equation.imputations} imputations are pooled by Rubin's rules.": bool(
            equation.imputations
        ),
        f"Intervals and P values are withheld from the adjusted figures. {equation.withheld}": not valid,
        "A number whose effect is not a straight line is compared at its quartiles, or its ends if those "
        "tie.": bent,
        "Its crude figure is from a straight line.": bent and not final.spec.splines,
        "In an interaction, the other predictor is at its average or commonest level.": bool(
            final.spec.interactions
        ),
        "The hazard ratios are cause-specific.": link.baseline_hazard and len(equation.outputs) > 1,
        "Predictors that were not kept are not listed.": len(fitted.recipe.predictors) > MOST_LISTED,
    }
    return Tabulation(
        "ratios",
        f"Crude and adjusted {name}s: {final.label}",
        tuple(header),
        tuple((*row, *[""] * (len(header) - len(row))) for row in rows),
        (" ".join(note for note, applies in notes.items() if applies),),
    )

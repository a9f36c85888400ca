"""The check of an ordinal regression's proportional odds."""

from collections.abc import Sequence

import numpy as np

from foldwise.arrays import Ints
from foldwise.exhibits import (
    Axis,
    Cell,
    Control,
    Figure,
    Ink,
    Line,
    Panel,
    Passage,
    Points,
    Section,
    Settings,
    Tabulation,
)
from foldwise.measures.intervals import ALPHA, Z95
from foldwise.measures.score import Undefined
from foldwise.outcomes.assumption import (
    ROWS_AS_INDEPENDENT,
    TEST_HEADER,
    Assumption,
    Regression,
    chi_square_row,
    term_picker,
)
from foldwise.outcomes.ordinal.brant import FEWEST, CutModels, tested_cuts
from foldwise.outcomes.ordinal.family import Cumulative
from foldwise.outcomes.ordinal.learners import LEARNERS
from foldwise.prose import Cited
from foldwise.wording import listed

BRANT_1990 = (
    "Brant R. Assessing proportionality in the proportional odds model for ordinal logistic regression. "
    "Biometrics 1990;46:1171–1178."
)


def _plot(model: Regression, fits: CutModels, cuts: list[int], row: int, common: float, name: str) -> Figure:
    levels = model.cohort.target.classes
    value, margin = fits.beta[:, row], Z95 * np.sqrt(fits.variance[:, row])
    span = (-0.5, len(cuts) - 0.5)
    ticks = tuple((float(at), f"≥ {levels[cut]}") for at, cut in enumerate(cuts))
    return Figure(
        key="proportional-odds-by-cut",
        title=f"{name} at each cut: {model.label}",
        x=Axis(model.cohort.target.label, span, ticks),
        y=Axis("Log odds ratio per SD"),
        marks=(
            Line(np.array(span), np.full(2, common), Ink(line="dashed"), "In the model"),
            Points(
                np.arange(float(len(cuts))),
                value,
                model.ink,
                "At this cut alone",
                y_interval=(value - margin, value + margin),
            ),
        ),
        caption="The adjusted log odds ratio for one standard deviation of the term, at each cut alone "
        "(one Newton step from the ordinal model), with its 95% interval.",
    )


def _test_row(name: str, statistic: float, df: int, p: float) -> tuple[str | Cell, ...]:
    return chi_square_row(
        name, statistic, df, p, untestable="Too few patients have it at the different levels."
    )


def draw(model: Regression, settings: Settings) -> Panel:
    cohort, recipe, regression = model.cohort, model.fitted.recipe, model.fitted.model
    assert isinstance(regression, Cumulative)
    used, cuts = regression.uses(len(recipe.terms)), tested_cuts(cohort.y)
    if len(cuts) < 2 or not used.any():
        raise Undefined(f"It needs a predictor, and three groups of levels with {FEWEST} patients each.")
    terms = [term for term, in_use in zip(recipe.describe(), used) if in_use]
    kept = np.r_[True, used]
    common = np.tile(regression.beta[0, 0, kept], (len(cuts), 1))
    common[:, 0] += regression.thresholds()[np.array(cuts) - 1]
    events = np.array([cohort.y >= cut for cut in cuts], dtype=float)
    fits = CutModels.of(recipe.apply(cohort.x)[kept], events, common)
    owners = np.array([term.owner for term in terms])
    rows: dict[str, Ints] = {name: 1 + np.flatnonzero(owners == name) for name in owners.tolist()}
    tests = {name: fits.test(own) for name, own in rows.items()}
    overall = fits.test(1 + np.arange(len(terms)))
    names = [term.name for term in terms]
    shown = int(np.argmin([fits.test(np.array([1 + j]))[2] for j in range(len(terms))]))
    shown = names.index(str(settings["term"])) if settings["term"] in names else shown
    notes = [f"Brant's tests, in score form. Levels are joined until {FEWEST} patients lie between two cuts."]
    if cohort.patients < len(cohort):
        notes.append(ROWS_AS_INDEPENDENT)
    table = Tabulation(
        "proportional-odds",
        f"Tests of proportional odds: {model.label}",
        TEST_HEADER,
        (*(_test_row(name, *test) for name, test in tests.items()), _test_row("All together", *overall)),
        tuple(notes),
    )
    doubt = ""
    if clear := [name for name, (_, _, p) in tests.items() if p < ALPHA / len(tests)]:
        doubt = f"The odds ratio of {listed(clear)} differs between levels, so the model's is an average."
    elif overall[2] < ALPHA:
        doubt = "Taken together the odds ratios differ between levels, though no single predictor stands out."
    finding = doubt or "No odds ratio clearly differs between levels, allowing for the number of tests."
    passage = Passage(
        Section.FINAL_MODEL,
        methods=(Cited("Proportional odds were checked by a score form of Brant's test.", (BRANT_1990,)),),
        results=(finding,),
        limitations=(f"The assumption of proportional odds was rejected. {doubt}",) if doubt else (),
    )
    plot = _plot(model, fits, cuts, 1 + shown, float(common[0, 1 + shown]), names[shown])
    return Panel((plot, table), finding, passage=passage)


def _controls(models: Sequence[Regression]) -> tuple[Control, ...]:
    return (term_picker(models, "The one that differs most"),)


PROPORTIONAL_ODDS = Assumption(
    key="proportional-odds",
    title="Proportional odds",
    how_to_read="Ordinal regression takes each odds ratio to be the same wherever the scale is cut: the "
    "points should lie near the dashed line.",
    learner=LEARNERS["ordinal"],
    draw=draw,
    controls=_controls,
)

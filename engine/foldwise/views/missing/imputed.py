"""The values that were put in one predictor's gaps, beside those that were recorded."""

from dataclasses import replace

import numpy as np

from foldwise.arrays import Floats
from foldwise.cohort import Cohort, Predictor
from foldwise.exhibits import Cell, Control, Panel, Picker, Settings, Tabulation, Topic
from foldwise.intake.first_look import histograms
from foldwise.measures.measure import count_cell, decimals, number
from foldwise.measures.score import Undefined
from foldwise.models.multiple_imputation import FOR_PREDICTION
from foldwise.models.recipe import RecipeBuilder
from foldwise.study import ModelSpec
from foldwise.validation.folds import seed_of
from foldwise.validation.results import Results
from foldwise.validation.splits import NO_ROWS, Split, SplitRole
from foldwise.views.view import View, at_once
from foldwise.wording import percent

SHARES_IN = 1000  # a level's chances are drawn as so many patients


def _incomplete(cohort: Cohort) -> dict[str, int]:
    """Each one's place, those with most gaps first."""
    counts = np.isnan(cohort.x).sum(axis=0)
    return {cohort.predictors[j].name: int(j) for j in np.argsort(-counts, kind="stable") if counts[j]}


def _filled(results: Results, j: int) -> dict[str, Floats]:
    """As a model of all the predictors fills them."""
    cohort, missing = results.plan.cohort, np.isnan(results.plan.cohort.x[:, j])
    builder = RecipeBuilder(results.plan.outcome.family, ModelSpec(""), cohort)
    raw = builder.filling.raw(cohort)
    if np.isnan(raw[j]).all():
        raise Undefined(f"{cohort.predictors[j].title} is recorded so seldom that no model uses it.")
    chances = builder.filling.imputer(raw, gaps_possible=True).complete(raw)
    once = raw[j, missing]
    if shares := {level: each[missing].mean() for (own, level), each in chances.items() if own == j}:
        shares[int(np.nanmin(cohort.x[:, j]))] = max(1 - sum(shares.values()), 0)
        once = np.repeat(list(shares), np.rint(SHARES_IN * np.array([*shares.values()])).astype(int))
    if cohort.missing == "median":
        return {"Median or commonest": once}
    seed = seed_of(results.plan.study.seed, Split(SplitRole.FINAL, 0, NO_ROWS))
    drawn = np.concatenate([each[j, missing] for each in builder.imputations(seed).completed(FOR_PREDICTION)])
    return {"Regression": once} | ({} if np.isnan(drawn).any() else {"Multiple imputation": drawn})


def _table(predictor: Predictor, parts: dict[str, Floats], counts: list[int]) -> Tabulation:
    rows: list[tuple[str | Cell, ...]] = [("Rows", *map(count_cell, counts))]
    for level, name in enumerate(predictor.levels):
        shares = [float(np.mean(part == level)) for part in parts.values()]
        rows.append((name, *(Cell(percent(share, 1), share) for share in shares)))
    if not predictor.levels:
        digits = decimals(float(parts["Recorded"].std()))
        for name, summary in (("Mean", np.mean), ("Standard deviation", np.std), ("Median", np.median)):
            values = [float(summary(part)) for part in parts.values()]
            rows.append((name, *(Cell(number(value, digits), value) for value in values)))
    return Tabulation("imputed-table", f"Recorded and imputed: {predictor.title}", ("", *parts), tuple(rows))


def draw_imputed(results: Results, settings: Settings) -> Panel:
    cohort = results.plan.cohort
    j = _incomplete(cohort)[str(settings["predictor"])]
    predictor, missing = cohort.predictors[j], np.isnan(cohort.x[:, j])
    filled = _filled(results, j)
    parts = {"Recorded": cohort.x[~missing, j], **filled}
    caption = "Values that were recorded, and those put in the gaps."
    if "Multiple imputation" in parts:
        caption += (
            " Regression gives each patient's expected value, so it varies less. Multiple imputation, of "
            f"which {FOR_PREDICTION} are shown, also draws on the outcome and keeps the natural spread."
        )
    figure = replace(
        histograms(predictor, parts, "% of each kind of value"),
        key="imputed",
        title=f"Recorded and imputed values of {predictor.title}",
        caption=caption,
    )
    table = _table(predictor, parts, [int(np.sum(~missing)), *[int(missing.sum())] * len(filled)])
    return Panel(
        (figure, table), f"{predictor.title} is missing in {percent(missing.sum(), len(cohort))} of rows."
    )


def _controls(results: Results) -> tuple[Control, ...]:
    cohort = results.plan.cohort
    options = {name: cohort.predictors[j].title for name, j in _incomplete(cohort).items()}
    return (Picker("predictor", "Predictor", options, next(iter(options))),)


IMPUTED_VALUES = View(
    key="imputed-values",
    topic=Topic.MISSING,
    title="Imputed values",
    how_to_read="Imputed values should be plausible. They may differ from the recorded ones, since patients "
    "with gaps are often sicker or healthier than the rest.",
    panels=at_once(draw_imputed),
    controls=_controls,
    offered=lambda results: bool(results.plan.candidates and _incomplete(results.plan.cohort)),
)

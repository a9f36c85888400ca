"""The challenge score, with the user's own ratings."""

from collections.abc import Mapping

from foldwise.exhibits import Cell, Control, Panel, Picker, Settings, Tabulation, Topic
from foldwise.measures.measure import DASH
from foldwise.validation.results import Results
from foldwise.views.choosing import (
    chosen_column,
    chosen_model,
    column_picker,
    measure_cell,
    validated_picker,
)
from foldwise.views.view import View, at_once

QUANTITATIVE_SHARE = 0.85
RATINGS = {
    "timeliness": "Timeliness",
    "interpretability": "Interpretability",
    "context_utility": "Context utility",
    "technical_reproducibility": "Technical reproducibility",
    "prediction_reproducibility": "Prediction reproducibility",
}
GRADES = {"": "Not rated", **{f"{tenth / 10:g}": f"{tenth} of 10" for tenth in range(11)}}


def challenge_total(score: float, ratings: Mapping[str, float]) -> float | None:
    """None until the user has rated all five qualities, each from 0 to 1."""
    if not RATINGS.keys() <= ratings.keys():
        return None
    rated = sum(ratings[key] for key in RATINGS) / len(RATINGS)
    return QUANTITATIVE_SHARE * score + (1 - QUANTITATIVE_SHARE) * rated


def challenge(results: Results, settings: Settings) -> Panel:
    model, column = chosen_model(results, settings), chosen_column(results, settings)
    ratings = {key: float(settings[key]) for key in RATINGS if settings.get(key, "") != ""}
    measures = results.plan.outcome.challenge
    score = results.estimate(model.key, column, measures[-1])
    total = None if score.value is None else challenge_total(score.value, ratings)
    rows: list[tuple[str | Cell, ...]] = [
        (measure_cell(measure), measure.cell(results.estimate(model.key, column, measure)))
        for measure in measures
    ]
    rows += [(RATINGS[key], Cell(f"{rating:.2f}", rating)) for key, rating in ratings.items()]
    missing = Cell(DASH, hint="Rate all five qualities to see the total.")
    rows.append(("Total", missing if total is None else Cell(f"{total:.3f}", total, tone="strong")))
    notes = (
        "Challenge score = (maximum F2² + average precision² + (mean AUC − variance of AUC)²) / 3.",
        score.note,
        "Total = 85% of the challenge score + 15% of the mean of your five ratings.",
    )
    table = Tabulation("challenge", f"Challenge score: {model.label}", ("Part", "Value"), tuple(rows), notes)
    return Panel((table,), missing.hint if total is None else f"With your ratings the total is {total:.3f}.")


def _controls(results: Results) -> tuple[Control, ...]:
    ratings = (Picker(key, label, GRADES, "") for key, label in RATINGS.items())
    return validated_picker(results), *column_picker(results), *ratings


CHALLENGE_SCORE = View(
    key="challenge",
    topic=Topic.TEACHING,
    title="Challenge score",
    how_to_read="The ranking formula of the HHS paediatric data challenge. Its last 15% is your own "
    "judgement of the model.",
    panels=at_once(challenge),
    controls=_controls,
    offered=lambda results: bool(results.plan.outcome.challenge),
)

"""The challenge score, with the user's own ratings."""

from foldwise.exhibits import Cell, Control, Panel, Picker, Settings, Tabulation, Topic
from foldwise.measures.measure import DASH
from foldwise.outcomes.binary.challenge import RATINGS, challenge_total
from foldwise.outcomes.binary.measures import AUC, AVERAGE_PRECISION, CHALLENGE, MAX_F2
from foldwise.validation.results import Results
from foldwise.views.choosing import chosen_column, column_picker, measure_cell, model_picker, predicting
from foldwise.views.view import View, at_once

GRADES = {"": "Not rated", **{f"{tenth / 10:g}": f"{tenth} of 10" for tenth in range(11)}}


def challenge(results: Results, settings: Settings) -> Panel:
    model, column = results.plan.model(str(settings["model"])), chosen_column(results, settings)
    ratings = {key: float(settings[key]) for key in RATINGS if settings.get(key, "") != ""}
    score = results.estimate(model.key, column, CHALLENGE)
    total = None if score.value is None else challenge_total(score.value, ratings)
    rows: list[tuple[str | Cell, ...]] = [
        (measure_cell(measure), measure.cell(results.estimate(model.key, column, measure)))
        for measure in (MAX_F2, AVERAGE_PRECISION, AUC, CHALLENGE)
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
    return model_picker(predicting(results)), *column_picker(results), *ratings


CHALLENGE_SCORE = View(
    "challenge",
    Topic.COMPARISON,
    "Challenge score",
    "The ranking formula of the HHS paediatric data challenge. Its last 15% is your own judgement of the "
    "model.",
    at_once(challenge),
    _controls,
    lambda results: CHALLENGE in results.plan.outcome.measures,
)

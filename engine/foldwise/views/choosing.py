"""The controls that most views share: which model, which patients, which measure."""

from collections.abc import Sequence
from functools import partial

from foldwise.exhibits import Cell, Control, Picker, Settings
from foldwise.measures.measure import Measure
from foldwise.measures.picture import Series
from foldwise.measures.score import Undefined
from foldwise.validation.bootstrap import OUT_OF_BAG
from foldwise.validation.entries import BASELINE, Entry
from foldwise.validation.estimators import APPARENT, EXTERNAL, VALIDATED
from foldwise.validation.final import Final
from foldwise.validation.results import Results

PATIENTS = {VALIDATED: "Held out", EXTERNAL.key: "External", APPARENT.key: "Fitted to (too optimistic)"}
WHOSE = {
    OUT_OF_BAG.key: "Predictions and figures are out of bag, so slightly below the corrected ones.",
    VALIDATED: "Predictions are for held-out patients.",
    EXTERNAL.key: "Predictions are the final models', for the external patients.",
    APPARENT.key: "Predictions are for the patients that the models were fitted to, and so are optimistic.",
}


def model_picker(
    models: Sequence[Entry | Final], key: str = "model", label: str = "Model", default: int = 0
) -> Picker:
    return Picker(key, label, {model.key: model.label for model in models}, models[default].key)


def column_picker(results: Results, apparent: bool = True) -> tuple[Control, ...]:
    wanted = [key for key in PATIENTS if apparent or key != APPARENT.key]
    options = {key: PATIENTS[key] for key in wanted if key in results.columns}
    return (Picker("column", "Patients", options, results.headline),) if len(options) > 1 else ()


def chosen_column(results: Results, settings: Settings) -> str:
    return str(settings.get("column", results.headline))


def measure_picker(measures: Sequence[Measure]) -> Picker:
    return Picker("measure", "Measure", {measure.key: measure.label for measure in measures}, measures[0].key)


def predicting(results: Results, markers: bool = True) -> list[Entry]:
    """All but the baseline, with those that have headline figures first."""
    models = [m for m in results.plan.models if m.key != BASELINE and (markers or not m.is_marker)]
    lead = results.plan.outcome.lead
    return sorted(models, key=lambda model: results.estimate(model.key, results.headline, lead).value is None)


def series_of(results: Results, models: Sequence[Entry], column: str) -> list[Series]:
    """Leaves out models that have no predictions there."""
    found = []
    for model in models:
        try:
            sample = results.sample(model.key, column)
        except Undefined:
            continue
        found.append(Series(model.label, model.ink, sample, partial(results.estimate, model.key, column)))
    return found


def model_cell(model: Entry) -> Cell:
    hint = model.learner.sentence if model.learner else "An existing score, used as given."
    if model.learner is None and model.score is None:
        hint = "Picks a model inside each training set: the honest figure for reporting the winner."
    return Cell(model.label, hint=hint, ink=model.ink)


def measure_cell(measure: Measure) -> Cell:
    return Cell(measure.label, hint=measure.meaning)

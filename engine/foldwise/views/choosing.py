"""The controls that most views share: which model, which patients, which measure."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from foldwise.exhibits import Cell, Control, Picker, Settings
from foldwise.measures.measure import Measure
from foldwise.measures.picture import Series
from foldwise.measures.score import Undefined
from foldwise.validation.bootstrap import OUT_OF_BAG
from foldwise.validation.entries import BEST, Entry
from foldwise.validation.estimators import APPARENT, EXTERNAL, VALIDATED
from foldwise.validation.final import Final
from foldwise.validation.results import Results

WHOSE = {
    OUT_OF_BAG.key: "Predictions and figures are out of bag, and tend to be worse than the corrected ones.",
    VALIDATED: "Predictions are for held-out patients.",
    EXTERNAL.key: "Predictions are for the external patients, without refitting.",
    APPARENT.key: "Predictions are for the patients that the models were fitted to, and so are optimistic.",
}
AS_GIVEN = "Predictions are used as given, without refitting."


def whose(results: Results, column: str) -> str:
    """Ends a caption. Where nothing was fitted, no patient was held out."""
    return AS_GIVEN if column == VALIDATED and not results.plan.candidates else WHOSE[column]


def model_picker(models: Sequence[Entry | Final], key: str = "model", label: str = "Model") -> Picker:
    return Picker(key, label, {model.key: model.label for model in models}, models[0].key)


def validated_picker(results: Results, markers: bool = True, label: str = "Model") -> Picker:
    """For a view of held-out predictions. It opens on the row that is quoted for the model handed over."""
    options = {model.key: model.label for model in predicting(results, markers)}
    if results.chosen and len(results.plan.candidates) > 1:
        if results.picked:
            options[BEST] = results.plan.model(BEST).label
        else:
            options[results.chosen.key] = f"{results.chosen.label}, if fixed in advance"
    return Picker("model", label, options, next(iter(options)))


def chosen_model(results: Results, settings: Settings) -> Entry:
    key = str(settings["model"])
    return results.quoted if results.quoted and results.quoted.key == key else results.plan.model(key)


def column_labels(results: Results) -> dict[str, str]:
    """Whose predictions a picture can show."""
    labels = {key: results.columns[key].label for key in (VALIDATED, EXTERNAL.key) if key in results.columns}
    if APPARENT.key in results.columns:
        labels[APPARENT.key] = f"{APPARENT.label} (too optimistic)"
    return labels


def column_picker(results: Results, apparent: bool = True) -> tuple[Control, ...]:
    options = {key: label for key, label in column_labels(results).items() if apparent or key != APPARENT.key}
    return (Picker("column", "Figures", options, results.headline),) if len(options) > 1 else ()


def chosen_column(results: Results, settings: Settings) -> str:
    return str(settings.get("column", results.headline))


def measure_picker(measures: Sequence[Measure]) -> Picker:
    return Picker("measure", "Measure", {measure.key: measure.label for measure in measures}, measures[0].key)


def predicting(results: Results, markers: bool = True) -> list[Entry]:
    """The line-up, with those that have headline figures first."""
    models = [model for model in results.lineup if markers or not model.is_marker]
    lead = results.plan.outcome.lead
    return sorted(models, key=lambda model: results.estimate(model.key, results.headline, lead).value is None)


def receding(results: Results) -> list[Entry]:
    """The line-up as it is drawn together: the model handed over stands out, and the others are pale."""
    return [
        model if results.quoted in (None, model) else replace(model, ink=replace(model.ink, faint=True))
        for model in results.lineup
    ]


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
        hint = "The choice of model is made again in each training set, so these figures allow for it."
    return Cell(model.label, hint=hint, ink=model.ink)


def measure_cell(measure: Measure) -> Cell:
    return Cell(measure.label, hint=measure.meaning)

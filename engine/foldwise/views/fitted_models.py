"""The models of a run that a view can look into."""

from collections.abc import Sequence
from dataclasses import dataclass

from foldwise.exhibits import Ink, Picker, Settings
from foldwise.models.fitting import Fitted
from foldwise.models.learner import Learner
from foldwise.study import ModelSpec
from foldwise.validation.results import Results
from foldwise.validation.splits import SplitRole


@dataclass(frozen=True, eq=False)
class Final:
    """A model as fitted to all the patients."""

    key: str
    label: str
    ink: Ink
    learner: Learner
    spec: ModelSpec
    fitted: Fitted


def finals(results: Results) -> list[Final]:
    """Leaves out a model whose final fit failed, or is still to come."""
    plan = results.plan
    fitted = {f.model: f.fitted for f in results.folds if plan.splits[f.split].role is SplitRole.FINAL}
    return [
        Final(model.key, model.label, model.ink, model.learner, model.spec, final)
        for model in plan.candidates
        if model.learner and model.spec and (final := fitted.get(model.key))
    ]


def final_picker(models: Sequence[Final]) -> Picker:
    return Picker("model", "Model", {model.key: model.label for model in models}, models[0].key)


def chosen_final(results: Results, settings: Settings) -> Final:
    return next(model for model in finals(results) if model.key == settings["model"])

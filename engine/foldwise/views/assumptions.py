"""The check of each outcome's plain regression, as a view."""

from foldwise.exhibits import Control, Panel, Settings, Topic
from foldwise.outcomes.assumption import Assumption, Regression
from foldwise.validation.entries import Entry
from foldwise.validation.results import Results
from foldwise.validation.splits import SplitRole
from foldwise.views.choosing import model_picker
from foldwise.views.view import View, at_once


def assumption_view(assumption: Assumption) -> View:
    def regressions(results: Results) -> dict[Entry, Regression]:
        return {
            model: Regression(model.label, model.ink, fold.fitted, results.plan.cohort)
            for model in results.plan.candidates
            if model.learner is assumption.learner
            for fold in results.evidence[model.key].all_folds
            if fold.fitted and results.plan.splits[fold.split].role is SplitRole.FINAL
        }

    def draw(results: Results, settings: Settings) -> Panel:
        return assumption.draw(regressions(results)[results.plan.model(str(settings["model"]))], settings)

    def controls(results: Results) -> tuple[Control, ...]:
        models = regressions(results)
        return model_picker(list(models)), *assumption.controls(list(models.values()))

    return View(
        assumption.key,
        Topic.DRIVERS,
        assumption.title,
        assumption.how_to_read,
        at_once(draw),
        controls,
        offered=lambda results: bool(regressions(results)),
    )

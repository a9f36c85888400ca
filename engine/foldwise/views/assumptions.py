"""The check of each outcome's plain regression, as a view."""

from foldwise.exhibits import Control, Panel, Settings, Topic
from foldwise.outcomes.assumption import Assumption, Regression
from foldwise.validation.entries import Entry
from foldwise.validation.results import Results
from foldwise.views.choosing import model_picker
from foldwise.views.view import View, at_once, in_supplement


def assumption_view(assumption: Assumption) -> View:
    def regressions(results: Results) -> dict[Entry, Regression]:
        return {
            final.entry: Regression(final.label, final.ink, final.fitted, results.plan.cohort)
            for final in results.finals.values()
            if final.learner is assumption.learner
        }

    def draw(results: Results, settings: Settings) -> Panel:
        return assumption.draw(regressions(results)[results.plan.model(str(settings["model"]))], settings)

    def controls(results: Results) -> tuple[Control, ...]:
        models = regressions(results)
        return model_picker(list(models)), *assumption.controls(list(models.values()))

    return View(
        key=assumption.key,
        topic=Topic.DRIVERS,
        title=assumption.title,
        how_to_read=assumption.how_to_read,
        panels=at_once(draw),
        controls=controls,
        place=in_supplement,
        offered=lambda results: bool(regressions(results)),
    )

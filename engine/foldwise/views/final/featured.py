"""Which final models there are, and which one comes first."""

from collections.abc import Callable

from foldwise.errors import InputError
from foldwise.exhibits import Control, Panel, Settings, Topic
from foldwise.measures.score import Undefined
from foldwise.models.equation import Equation
from foldwise.validation.entries import BEST, Entry
from foldwise.validation.results import Results
from foldwise.validation.splits import SplitRole
from foldwise.validation.verdict import verdict
from foldwise.views.choosing import model_picker
from foldwise.views.view import View, at_once


def with_final(results: Results) -> list[Entry]:
    """The models that could be fitted to all patients."""
    found = []
    for model in results.plan.candidates:
        try:
            results.evidence[model.key].folds(SplitRole.FINAL)
        except Undefined:
            continue
        found.append(model)
    return found


def featured(results: Results, key: str | None = None) -> Entry | None:
    """The model asked for; else the one that the verdict suggests, or failing that the first."""
    if key is not None:
        entry = results.plan.model(key)
        results.final(key)
        if key == BEST and results.chosen is None:
            raise InputError("No model could be chosen as the best. Name one of the others.")
        return results.chosen if key == BEST else entry
    models, suggested = with_final(results), verdict(results).suggested
    return next((model for model in models if model.key == suggested), next(iter(models), None))


def equation_view(
    key: str,
    topic: Topic,
    title: str,
    how_to_read: str,
    draw: Callable[[Results, Entry, Equation], Panel],
    suits: Callable[[Equation], bool] = lambda equation: True,
) -> View:
    """A view of any one model whose equation `suits` it."""

    def equations(results: Results) -> dict[Entry, Equation]:
        found = {model: results.final(model.key).equation for model in with_final(results)}
        return {model: equation for model, equation in found.items() if equation and suits(equation)}

    def panel(results: Results, settings: Settings) -> Panel:
        model = results.plan.model(str(settings["model"]))
        return draw(results, model, equations(results)[model])

    def controls(results: Results) -> tuple[Control, ...]:
        return (model_picker(list(equations(results))),)

    return View(
        key, topic, title, how_to_read, at_once(panel), controls, lambda results: bool(equations(results))
    )

"""What the views of a final model's equation share."""

from collections.abc import Callable

from foldwise.exhibits import Control, Panel, Settings, Topic
from foldwise.models.equation import Equation
from foldwise.validation.entries import Entry
from foldwise.validation.results import Results
from foldwise.views.choosing import model_picker
from foldwise.views.view import View, at_once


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
        found = {final.entry: final.fitted.equation for final in results.finals.values()}
        return {model: equation for model, equation in found.items() if equation and suits(equation)}

    def panel(results: Results, settings: Settings) -> Panel:
        model = results.plan.model(str(settings["model"]))
        return draw(results, model, equations(results)[model])

    def controls(results: Results) -> tuple[Control, ...]:
        return (model_picker(list(equations(results))),)

    return View(
        key=key,
        topic=topic,
        title=title,
        how_to_read=how_to_read,
        panels=at_once(panel, as_saved=True),
        controls=controls,
        offered=lambda results: bool(equations(results)),
    )

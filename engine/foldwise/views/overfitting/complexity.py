"""Training and held-out error against the value that a model tunes."""

from dataclasses import replace

from foldwise.arrays import Floats
from foldwise.exhibits import Axis, Band, Figure, Line, Mark, Panel, Rule, Settings, Topic
from foldwise.models.tuning import Tuning
from foldwise.validation.final import Final
from foldwise.validation.results import Results
from foldwise.views.choosing import model_picker
from foldwise.views.predicted import brief
from foldwise.views.view import View, at_once

HEADROOM = 1.6  # times the simplest model's error; one runaway end must not flatten the rest


def tuned(results: Results) -> list[Final]:
    return [
        model
        for model in results.finals.values()
        if model.fitted.tuning and len(model.fitted.tuning.grid) > 1
    ]


def tuning_of(model: Final) -> Tuning:
    assert model.fitted.tuning is not None
    return model.fitted.tuning


def complexity_axis(label: str, grid: Floats, log: bool = True) -> Axis:
    return Axis(f"{label}, from simple to complex", log=log, reverse=bool(grid[0] > grid[-1]))


def _draw(results: Results, settings: Settings) -> Panel:
    model = results.final(str(settings["model"]))
    tuning, solid = tuning_of(model), replace(model.ink, line="solid")
    grid, held_out, training = tuning.grid, tuning.inner_loss, tuning.training_loss
    assert training is not None
    lower, upper = held_out - tuning.inner_se, held_out + tuning.inner_se
    marks: tuple[Mark, ...] = (
        Band(grid, lower, upper, solid),
        Line(grid, held_out, solid, "Held-out patients"),
        Line(grid, training, replace(model.ink, faint=True, line="dashed"), "Training patients"),
        Rule(x=tuning.value, label=f"Chosen: {brief(tuning.value)}"),
    )
    limits = float(min(training.min(), lower.min())), float(min(upper.max(), HEADROOM * upper[0]))
    figure = Figure(
        key="complexity",
        title=f"Complexity curve: {model.label}",
        x=complexity_axis(tuning.label, grid, tuning.log),
        y=Axis(tuning.loss_label, limits),
        marks=marks,
        caption=f"{tuning.loss_label} of {model.label} along its tuning grid, on the training patients and "
        "on those held out while the final model was tuned (band: one standard error). The lowest point was "
        "picked from this curve, so it is not a validated figure.",
    )
    return Panel(
        (figure,),
        f"{model.label}: {tuning.label.lower()} tuned to {brief(tuning.value)}. {_reading(tuning)}",
    )


def _reading(tuning: Tuning) -> str:
    loss, chosen = tuning.inner_loss, tuning.chosen
    worse = loss > loss[chosen] + tuning.inner_se[chosen]
    return {
        (True, True): "Simpler models miss real patterns, and more complex ones overfit.",
        (True, False): "Simpler models miss real patterns, and no more complex one does clearly worse.",
        (False, True): "More complex models overfit, and no simpler one does clearly worse.",
        (False, False): "The choice matters little: no other value does clearly worse.",
    }[bool(worse[:chosen].any()), bool(worse[chosen:].any())]


COMPLEXITY = View(
    key="complexity",
    topic=Topic.OVERFITTING,
    title="Complexity curve",
    how_to_read="Error on the training patients falls as a model grows more complex. Where error on held-out "
    "patients turns upwards, it has begun to fit noise.",
    panels=at_once(_draw),
    controls=lambda results: (model_picker(tuned(results)),),
    offered=lambda results: bool(tuned(results)),
)

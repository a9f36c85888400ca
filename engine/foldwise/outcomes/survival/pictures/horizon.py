"""The pictures of a yes/no outcome, drawn for the event by the horizon."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from foldwise.exhibits import Figure, Panel, Settings
from foldwise.measures.picture import Picture, Series
from foldwise.measures.sample import Sample
from foldwise.outcomes.survival.censoring import as_yes_or_no, competes
from foldwise.outcomes.survival.measures import MEASURES, SLOPE_AT_HORIZON
from foldwise.outcomes.survival.methods import phrase

# What stands for each yes/no measure. The main slope is over all follow-up, so it is not these curves' own.
BY_KEY = {measure.key: measure for measure in MEASURES} | {"calibration_slope": SLOPE_AT_HORIZON}


def weighted(picture: Picture, weigh: Callable[[Sample], Sample] = as_yes_or_no) -> Picture:
    def as_binary(model: Series) -> Series:
        target = replace(model.sample.target, column_label=phrase(model.sample.target), classes=("No", "Yes"))
        sample = replace(weigh(model.sample), target=target)
        return replace(model, sample=sample, estimate=lambda measure: model.estimate(BY_KEY[measure.key]))

    def draw(models: Sequence[Series], settings: Settings) -> Panel:
        panel = picture.draw([as_binary(model) for model in models], settings)
        if not models:
            return panel
        target = models[0].sample.target
        method = f"The outcome is {phrase(target)}, with weights for censoring."
        if competes(target):
            method += " A competing event counts as no event."
        exhibits = (
            replace(each, title=_at_horizon(each.title), caption=f"{each.caption} {method}")
            if isinstance(each, Figure)
            else each
            for each in panel.exhibits
        )
        return replace(panel, exhibits=tuple(exhibits))

    return replace(picture, draw=draw)


def _at_horizon(title: str) -> str:
    subject, colon, model = title.partition(": ")
    return f"{subject} at the horizon{colon}{model}"

"""The pictures of a count: those of an amount, with each patient's expected count as the prediction."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from foldwise.exhibits import Panel, Settings
from foldwise.measures.picture import Picture, Series
from foldwise.outcomes.continuous.pictures import pictures
from foldwise.outcomes.count.measures import DEVIANCE_EXPLAINED, MAE, SLOPE, as_amounts


def _draw(picture: Picture, models: Sequence[Series], settings: Settings) -> Panel:
    return picture.draw([replace(model, sample=as_amounts(model.sample)) for model in models], settings)


PICTURES = tuple(
    replace(picture, draw=partial(_draw, picture)) for picture in pictures(DEVIANCE_EXPLAINED, SLOPE, MAE)
)

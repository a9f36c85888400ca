"""The pictures of ordered levels: those of a yes/no outcome, for each “this level or worse”."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np

from foldwise.cohort import Target
from foldwise.exhibits import Cell, Figure, Panel, Picker, Settings, Tabulation, Topic
from foldwise.measures.measure import Measure, count_cell
from foldwise.measures.picture import Picture, Series
from foldwise.measures.sample import Sample
from foldwise.measures.score import Undefined
from foldwise.names import tokens
from foldwise.outcomes.binary import measures as binary
from foldwise.outcomes.binary.pictures.calibration import CALIBRATION, CALIBRATION_DETAIL
from foldwise.outcomes.binary.pictures.decisions import DECISION_CURVE
from foldwise.outcomes.binary.pictures.separation import ROC

BAD_WORDS = {"death", "dead", "died", "poor", "worse", "deterioration"}
BY_CUT = (binary.AUC, binary.SLOPE, binary.OBSERVED_TO_EXPECTED)
FEWEST_DRAWN = 5  # patients on each side of a cut, for its curves to mean anything
WORSE = Picker("worse", "Worse is", {"": "Guess from the names", "higher": "Higher", "lower": "Lower"}, "")


@dataclass(frozen=True)
class Cut:
    """The levels on the worse side of one step of the scale, as the event of a yes/no outcome."""

    first: int
    last: int

    def name(self, target: Target) -> str:
        """By its levels, so that it is true whichever end is the worse."""
        ends = " to ".join(dict.fromkeys([target.classes[self.first], target.classes[self.last]]))
        return f"{target.label} {ends}" if ends[0].isdigit() else f"“{ends}”"

    def of(self, sample: Sample) -> Sample:
        event, name = (self.first <= sample.y) & (sample.y <= self.last), self.name(sample.target)
        if sample.p.ndim > 1:
            predicted = sample.p[:, self.first : self.last + 1].sum(axis=1).clip(0, 1)
        else:  # an existing score rises with the level
            predicted = sample.p if self.first else -sample.p
        target = replace(sample.target, kind="binary", label=name, classes=("Other levels", name))
        return replace(sample, target=target, y=event.astype(float), p=predicted)

    def series(self, model: Series) -> Series:
        return replace(
            model,
            sample=self.of(model.sample),
            estimate=lambda measure: model.estimate(at_cut(measure, self)),
        )

    def emptier_side(self, sample: Sample) -> float:
        events = float(sample.share @ self.of(sample).y)
        return min(events, float(sample.share.sum()) - events)


@cache
def at_cut(measure: Measure, cut: Cut) -> Measure:
    """Cached, so that results can remember it."""
    key = f"{measure.key}_{cut.first}_to_{cut.last}"
    return replace(measure, key=key, score=lambda sample: measure.score(cut.of(sample)))


def cuts_of(target: Target, settings: Settings) -> list[Cut]:
    """From the commonest event to the rarest."""
    top, worse = len(target.classes) - 1, settings.get(WORSE.key)
    if worse == "lower" or (not worse and BAD_WORDS & set(tokens(target.classes[0]).split())):
        return [Cut(0, last) for last in reversed(range(top))]
    return [Cut(first, top) for first in range(1, top + 1)]


def _drawn_at(cut: Cut, picture: Picture, models: Sequence[Series], settings: Settings) -> Panel:
    panel, name = (
        picture.draw([cut.series(model) for model in models], settings),
        cut.name(models[0].sample.target),
    )
    figures = tuple(
        replace(each, title=f"{each.title}: {name}", caption=f"{each.caption} The event is {name}.")
        for each in panel.exhibits
        if isinstance(each, Figure)
    )
    return Panel(figures, panel.finding and f"For {name}: {panel.finding}")


def _middle(cuts: Sequence[Cut], sample: Sample) -> Cut:
    return max(cuts, key=lambda cut: cut.emptier_side(sample))


def draw_at_middle(picture: Picture, models: Sequence[Series], settings: Settings) -> Panel:
    if not models:
        return picture.draw(models, settings)
    sample = models[0].sample
    return _drawn_at(_middle(cuts_of(sample.target, settings), sample), picture, models, settings)


def draw_at_each(picture: Picture, key: str, models: Sequence[Series], settings: Settings) -> Panel:
    if not models:
        return Panel(())
    sample = models[0].sample
    cuts = [cut for cut in cuts_of(sample.target, settings) if cut.emptier_side(sample) >= FEWEST_DRAWN]
    if not cuts:
        raise Undefined(f"No step of the scale has {FEWEST_DRAWN} patients on each side.")
    middle = _middle(cuts, sample)  # it comes first, since a manuscript has room for only one
    cuts.sort(key=lambda cut: cut != middle)
    panels = {cut: _drawn_at(cut, picture, models, settings) for cut in cuts}
    figures = tuple(
        replace(figure, key=f"{key}-{number}")
        for number, panel in enumerate(panels.values(), 1)
        for figure in panel.exhibits
    )
    return Panel(figures, panels[middle].finding)


def draw_calibration_by_level(models: Sequence[Series], settings: Settings) -> Panel:
    (model,) = models
    target = model.sample.target
    table = Tabulation(
        "levels",
        f"Each level or worse: {model.label}",
        ("Event", "Patients", *(Cell(measure.label, hint=measure.meaning) for measure in BY_CUT)),
        tuple(
            (
                cut.name(target),
                count_cell(float(np.round(model.sample.share @ cut.of(model.sample).y))),
                *(measure.cell(model.estimate(at_cut(measure, cut))) for measure in BY_CUT),
            )
            for cut in cuts_of(target, settings)
        ),
        (
            "In brackets are 95% confidence intervals. An event is drawn if it has at least "
            f"{FEWEST_DRAWN} patients with it and {FEWEST_DRAWN} without.",
        ),
    )
    curves = draw_at_each(CALIBRATION_DETAIL, "calibration-detail", models, settings)
    return replace(curves, exhibits=(*curves.exhibits, table))


def _with_direction(picture: Picture) -> Picture:
    return replace(picture, controls=(*picture.controls, WORSE))


PICTURES = (
    _with_direction(replace(ROC, draw=partial(draw_at_middle, ROC))),
    _with_direction(replace(CALIBRATION, draw=partial(draw_at_middle, CALIBRATION))),
    Picture(
        key="calibration-detail",
        topic=Topic.CALIBRATION,
        title="Calibration by level",
        how_to_read="Each plot is one level or worse. Where its band misses the diagonal, risks are off.",
        draw=draw_calibration_by_level,
        controls=(WORSE,),
        single=True,
    ),
    _with_direction(replace(DECISION_CURVE, draw=partial(draw_at_each, DECISION_CURVE, DECISION_CURVE.key))),
)

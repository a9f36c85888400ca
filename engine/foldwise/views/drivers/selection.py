"""How often each predictor is kept when the modelling is repeated on other training patients."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from foldwise.exhibits import Axis, Bars, Figure, Ink, Panel, Settings, Topic
from foldwise.validation.final import Final
from foldwise.validation.results import Results
from foldwise.validation.splits import SplitRole
from foldwise.views.choosing import model_picker
from foldwise.views.view import View, at_once, in_supplement
from foldwise.wording import counted, listed

MOST_LISTED = 20
STEADY = 0.9
FEWEST_FOLDS = 3  # for a share of them to mean something


@dataclass(frozen=True)
class Kept:
    folds: int
    shares: dict[str, float]  # by title, the most often kept first; a predictor that never was is absent

    @property
    def sentence(self) -> str:
        steady = [name for name, share in self.shares.items() if share >= STEADY]
        often = f"at least {STEADY:.0%} of the {self.folds:,} training sets"
        return f"Kept in {often}: {listed(steady)}." if steady else f"No predictor is kept in {often}."


def has_folds(results: Results) -> bool:
    return sum(split.role is SplitRole.TEST for split in results.plan.splits) >= FEWEST_FOLDS


def kept_across_folds(results: Results, model: Final) -> Kept:
    """Raises Undefined."""
    folds = results.evidence[model.key].folds(SplitRole.TEST)
    times = Counter(results.plan.cohort.titles[name] for fold in folds for name in fold.kept or ())
    return Kept(len(folds), {name: count / len(folds) for name, count in times.most_common()})


def _selecting(results: Results) -> list[Final]:
    return [model for model in results.finals.values() if model.spec.selects]


def _draw(results: Results, settings: Settings) -> Panel:
    model = results.final(str(settings["model"]))
    kept = kept_across_folds(results, model)
    names, final = (
        list(kept.shares)[:MOST_LISTED],
        {results.plan.cohort.titles[name] for name in model.fitted.kept},
    )
    line, share = np.arange(float(len(names))), 100 * np.array([kept.shares[name] for name in names])
    inside = np.array([name in final for name in names], dtype=bool)
    groups = ((inside, model.ink, "In the final model"), (~inside, Ink(), "Not in it"))
    rest = len(kept.shares) - len(names)
    figure = Figure(
        key="selection",
        title=f"Predictors kept: {model.label}",
        x=Axis("Training sets that kept it (%)", (0, 100)),
        y=Axis("", (-0.7, len(names) - 0.3), tuple(zip(line.tolist(), names)), reverse=True),
        marks=tuple(
            Bars(0 * share[own], share[own], line[own] - 0.35, line[own] + 0.35, ink=ink, label=label)
            for own, ink, label in groups
            if own.any()
        ),
        caption=f"How often {model.label} kept each predictor in the {kept.folds:,} training sets of "
        "validation." + (f" Not shown: {counted(rest, 'predictor')} kept no more often." if rest else ""),
    )
    return Panel((figure,), kept.sentence)


SELECTION = View(
    key="selection",
    topic=Topic.DRIVERS,
    title="Predictors kept",
    how_to_read="A predictor that comes and goes is in the final model partly by luck. Training sets "
    "overlap, so a new study would agree less than these do.",
    panels=at_once(_draw),
    controls=lambda results: (model_picker(_selecting(results)),),
    offered=lambda results: bool(_selecting(results)) and has_folds(results),
    place=in_supplement,
)

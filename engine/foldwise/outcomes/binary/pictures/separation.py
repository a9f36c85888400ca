"""Pictures of how well risks separate patients."""

from collections.abc import Sequence

import numpy as np

from foldwise.exhibits import Axis, Bars, Figure, Ink, Line, Mark, Panel, Points, Rule, Settings, Topic
from foldwise.measures.picture import Picture, Series, diagonal, leader
from foldwise.outcomes.binary.accuracy import prevalence
from foldwise.outcomes.binary.calibration import weighted_quantile
from foldwise.outcomes.binary.discrimination import roc_curve
from foldwise.outcomes.binary.measures import AUC, AVERAGE_PRECISION, DISCRIMINATION_SLOPE
from foldwise.outcomes.binary.thresholds import precision_recall_curve

UNIT = (0.0, 1.0)
BOX_LEVELS = np.array([0.05, 0.25, 0.5, 0.75, 0.95])
HALF_BOX = 0.22


def roc_figure(lines: Sequence[Mark], caption: str, key: str = "roc", title: str = "ROC curve") -> Figure:
    axes = Axis("1 − specificity", UNIT), Axis("Sensitivity", UNIT)
    return Figure(key, title, *axes, (diagonal(), *lines), caption, square=True)


def draw_roc(models: Sequence[Series], settings: Settings) -> Panel:
    lines = [Line(*roc_curve(model.sample), model.ink, model.legend(AUC)) for model in models]
    caption = "Receiver operating characteristic curves, with the area under each in brackets."
    if any(model.sample.folds > 1 for model in models):
        caption += " Each pools the folds, and is adjusted so that its area is the AUC within them."
    return Panel((roc_figure(lines, caption),), leader(models, AUC))


def draw_precision_recall(models: Sequence[Series], settings: Settings) -> Panel:
    marks: list[Mark] = [
        Line(*precision_recall_curve(model.sample), model.ink, model.legend(AVERAGE_PRECISION))
        for model in models
    ]
    marks += [Rule(y=prevalence(model.sample).value, label="Chance") for model in models[:1]]
    figure = Figure(
        key="precision-recall",
        title="Precision-recall curve",
        x=Axis("Recall (sensitivity)", UNIT),
        y=Axis("Precision (PPV)", UNIT),
        marks=tuple(marks),
        caption="Precision against recall over all thresholds, with the area under each curve in brackets.",
        square=True,
    )
    return Panel((figure,), leader(models, AVERAGE_PRECISION))


def draw_risks_by_outcome(models: Sequence[Series], settings: Settings) -> Panel:
    (model,) = models
    sample, solid, pale = model.sample, Ink(model.ink.series, line="solid"), Ink(model.ink.series, faint=True)
    prevalence(sample)
    marks: list[Mark] = []
    for outcome in (0, 1):
        risks, weight = sample.p[sample.y == outcome], sample.weight[sample.y == outcome]
        low, first, median, third, high = weighted_quantile(risks, weight, BOX_LEVELS)
        left, right = outcome - HALF_BOX, outcome + HALF_BOX
        marks += [
            Bars(np.array([left]), np.array([right]), np.array([first]), np.array([third]), pale),
            Line(np.full(5, float(outcome)), np.array([low, first, np.nan, third, high]), solid),
            Line(np.array([left, right]), np.array([median, median]), solid),
            Points(np.array([float(outcome)]), np.array([np.average(risks, weights=weight)]), solid),
        ]
    figure = Figure(
        key="risks-by-outcome",
        title=f"Risks by outcome: {model.label}",
        x=Axis(sample.target.title, (-0.6, 1.6), tuple(enumerate(sample.target.classes))),
        y=Axis("Predicted risk", UNIT),
        marks=tuple(marks),
        caption="Predicted risks by outcome. Boxes show the median and quartiles, whiskers the 5th and 95th "
        "centiles, and points the mean.",
    )
    gap = DISCRIMINATION_SLOPE.text(model.estimate(DISCRIMINATION_SLOPE))
    return Panel((figure,), f"The two means differ by {gap}: this is the discrimination slope.")


ROC = Picture(
    key="roc",
    topic=Topic.SEPARATION,
    title="ROC curve",
    how_to_read="The nearer a curve comes to the top left corner, the better it separates. The diagonal is a "
    "coin toss.",
    draw=draw_roc,
    ranks_only=True,
)
RISKS_BY_OUTCOME = Picture(
    key="risks-by-outcome",
    topic=Topic.SEPARATION,
    title="Risks by outcome",
    how_to_read="The less the two boxes overlap, the better the model separates patients.",
    draw=draw_risks_by_outcome,
    single=True,
)
PRECISION_RECALL = Picture(
    key="precision-recall",
    topic=Topic.SEPARATION,
    title="Precision and recall",
    how_to_read="To find more of the events (right), you must accept more false alarms (down). Higher is "
    "better.",
    draw=draw_precision_recall,
    ranks_only=True,
)

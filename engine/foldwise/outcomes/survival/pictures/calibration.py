"""One model's calibration at the horizon, in detail."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from foldwise.exhibits import Ink, Panel, Points, Settings
from foldwise.measures.intervals import measured
from foldwise.measures.picture import Series, histogram
from foldwise.outcomes.binary.pictures import calibration as binary
from foldwise.outcomes.survival.calibration import for_smoothing
from foldwise.outcomes.survival.measures import ICI, ICI_IF_CALIBRATED, OBSERVED
from foldwise.outcomes.survival.methods import phrase
from foldwise.outcomes.survival.pictures.groups import (
    estimator_name,
    group_table,
    mean_prediction,
    split_by_risk,
)


def draw_calibration_detail(models: Sequence[Series], settings: Settings) -> Panel:
    (model,) = models
    sample, tenths = model.sample, split_by_risk(model.sample, 10)
    curve = binary.smooth_marks(for_smoothing(sample), model.ink, "Smooth curve", band=True)
    points = [
        (mean_prediction(tenth), seen.value, seen.lower, seen.upper)
        for tenth in tenths
        if (seen := measured(OBSERVED, tenth)).value is not None
    ]
    predicted, observed, lower, upper = np.array(points, dtype=float).T
    top = binary.risk_ceiling([sample], float(observed.max()))
    edges, height = np.linspace(0, top, binary.HISTOGRAM_BINS + 1), binary.HISTOGRAM_HEIGHT * top
    marks = [
        *curve,
        Points(predicted, observed, model.ink, "Tenths of risk", y_interval=(lower, upper)),
        histogram(sample.p, sample.weight, edges, -1.25 * height, height, Ink()),
    ]
    figure = binary.calibration_figure(
        marks,
        top,
        f"Observed against predicted risk of {phrase(sample.target)}: a lowess curve weighted for censoring, "
        f"and {estimator_name(sample.target)} estimates by tenth of predicted risk, each with 95% "
        "intervals. Below is the spread of the predicted risks.",
        "calibration-detail",
        f"Calibration at the horizon: {model.label}",
        bottom=-1.25 * height,
    )
    names = [str(number + 1) for number in range(len(tenths))]
    table = group_table("deciles", "By tenth of predicted risk", ("Tenth", "Predicted risk"), names, tenths)
    return Panel((figure, table), binary.gap_finding(model.estimate(ICI), model.estimate(ICI_IF_CALIBRATED)))


CALIBRATION_DETAIL = replace(binary.CALIBRATION_DETAIL, draw=draw_calibration_detail)

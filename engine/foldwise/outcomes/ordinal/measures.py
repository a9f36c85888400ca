"""The measures of an outcome with ordered levels."""

from dataclasses import replace

from foldwise import references
from foldwise.measures.measure import Measure
from foldwise.outcomes.binary import measures as binary
from foldwise.outcomes.multiclass.measures import LOG_LOSS
from foldwise.outcomes.ordinal import scores
from foldwise.prose import Cited

EPSTEIN_1969 = (
    "Epstein ES. A scoring system for probability forecasts of ranked categories. J Appl Meteorol "
    "1969;8:985–987."
)

C_INDEX = replace(
    binary.AUC,
    key="c_index",
    label="Ordinal C",
    meaning="The chance that, of two patients at different levels, the one at the higher level has the "
    "higher prediction: 0.5 is a coin toss, 1 is perfect.",
    score=scores.ordinal_c,
    methods=Cited(
        "the ordinal C statistic, over all pairs of patients at different levels", (references.HARRELL_2015,)
    ),
)
RPS = replace(
    binary.BRIER,
    key="rps",
    label="Ranked probability score",
    meaning="The Brier score of “this level or worse”, averaged over the levels: 0 is perfect. A near miss "
    "costs less than a far one.",
    score=scores.ranked_probability_score,
    eponym=False,
    methods=Cited("the ranked probability score", (EPSTEIN_1969,)),
)
SLOPE = replace(binary.SLOPE, score=scores.calibration_slope)
MEAN_LEVEL_ERROR = Measure(
    key="mean_difference",
    label="Observed − predicted level",
    meaning="By how many steps of the scale patients lie above their predictions, on average: 0 is ideal.",
    score=scores.mean_level_error,
    better="ideal",
    ideal=0,
    digits=2,
    term="the mean of observed minus predicted level",
    methods=Cited("the mean difference between observed and predicted level"),
)
SCALED_RPS = Measure(
    key="scaled_rps",
    label="Scaled ranked probability score",
    meaning="How much of the score of giving everyone the same risks is saved: 0 is none, 1 is all.",
    score=scores.scaled_rps,
    better="higher",
    ideal=1,
    bounds=(-float("inf"), 1),
)

MEASURES = (C_INDEX, RPS, SLOPE, MEAN_LEVEL_ERROR, SCALED_RPS, LOG_LOSS)

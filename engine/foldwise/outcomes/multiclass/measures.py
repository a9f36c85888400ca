"""The measures of an outcome with several classes."""

import math
from dataclasses import replace
from functools import cache

from foldwise import references
from foldwise.measures.measure import Measure
from foldwise.outcomes.binary import measures as binary
from foldwise.outcomes.multiclass import scores
from foldwise.outcomes.multiclass.classes import for_class
from foldwise.prose import Cited

AUC = replace(
    binary.AUC,
    meaning="How well any two classes are told apart, on average (Hand and Till): "
    "0.5 is a coin toss, 1 is perfect.",
    score=scores.hand_till_auc,
    methods=Cited(
        "the area under the receiver operating characteristic curve (AUC), averaged over pairs of classes",
        (references.HAND_2001,),
    ),
)
SLOPE = replace(binary.SLOPE, score=scores.calibration_slope)
LOG_LOSS = replace(binary.LOG_LOSS, score=scores.log_loss)
ACCURACY = Measure(
    "accuracy",
    "Accuracy",
    "The share of patients whose own class got the highest risk. It looks good whenever one class is common.",
    scores.accuracy,
    "higher",
    ideal=1,
    scale="proportion",
    bounds=(0, 1),
)

MEASURES = (
    AUC,
    replace(
        binary.BRIER,
        meaning="The squared gaps between the risks and what happened, added over the classes: "
        "0 is perfect, 2 is the worst.",
        score=scores.brier,
        bounds=(0, 2),
    ),
    SLOPE,
    LOG_LOSS,
    replace(
        AUC,
        key="auc_one_vs_rest",
        label="AUC against the rest",
        meaning="The mean of the AUCs of each class against all the others together.",
        score=scores.macro_auc,
        methods=None,
    ),
    replace(
        AUC,
        key="auc_weighted",
        label="Weighted AUC against the rest",
        meaning="The AUCs of each class against all the others, with common classes counting more.",
        score=scores.weighted_auc,
        methods=None,
    ),
    Measure(
        "scaled_brier",
        "Scaled Brier score",
        "How much of the Brier score of giving everyone the same risks is saved: 0 is none, 1 is all.",
        scores.scaled_brier,
        "higher",
        chance=0,
        ideal=1,
        bounds=(-math.inf, 1),
    ),
    ACCURACY,
)


@cache
def of_class(measure: Measure, member: int) -> Measure:
    """A yes/no measure, for one class against the rest. Cached, so that results can remember it."""
    return replace(measure, key=f"{measure.key}_{member}", score=for_class(measure.score, member))

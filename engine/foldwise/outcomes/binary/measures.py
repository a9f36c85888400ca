"""The measures of a yes/no outcome."""

import math
from functools import partial

from foldwise import references
from foldwise.measures.measure import RANK_WIDENING, SLOPE_WIDENING, Measure
from foldwise.outcomes.binary import accuracy, calibration, challenge, discrimination, thresholds
from foldwise.prose import Cited

AUC = Measure(
    "auc",
    "AUC",
    "The chance that a patient with the event gets a higher risk than one without: "
    "0.5 is a coin toss, 1 is perfect.",
    discrimination.auc,
    "higher",
    ideal=1,
    chance=0.5,
    scale="proportion",
    fixed_scale="linear",
    widening=RANK_WIDENING,
    gloss="it ranks {} of 100 pairs of patients with different outcomes correctly; guessing gets 50",
    bounds=(0, 1),
    within_folds=True,
    ranks_only=True,
    methods=Cited("the area under the receiver operating characteristic curve (AUC)"),
)
BRIER = Measure(
    "brier",
    "Brier score",
    "The mean squared gap between the risk and what happened: lower is better, 0 is perfect.",
    accuracy.brier,
    "lower",
    ideal=0,
    scale="log",
    bounds=(0, 1),
    eponym=True,
    methods=Cited("the Brier score", (references.BRIER_1950,)),
)
SLOPE = Measure(
    "calibration_slope",
    "Calibration slope",
    "1 is ideal. Below 1 the risks are too extreme, a sign of overfitting; above 1 they are too cautious.",
    calibration.calibration_slope,
    "ideal",
    ideal=1,
    within_folds=True,
    needs_spread=True,
    widening=SLOPE_WIDENING,
    digits=2,
    methods=Cited("the calibration slope", (references.VAN_CALSTER_2019,)),
)
INTERCEPT = Measure(
    "calibration_intercept",
    "Calibration intercept",
    "0 is ideal. Above 0 the risks are too low on the whole; below 0 they are too high.",
    calibration.calibration_intercept,
    "ideal",
    ideal=0,
    digits=2,
)
LOG_LOSS = Measure(
    "log_loss",
    "Log loss",
    "Like the Brier score, but harder on confident mistakes: lower is better.",
    accuracy.log_loss,
    "lower",
    ideal=0,
    scale="log",
)
DISCRIMINATION_SLOPE = Measure(
    "discrimination_slope",
    "Discrimination slope",
    "The mean risk of patients with the event minus that of patients without.",
    discrimination.discrimination_slope,
    "higher",
    ideal=1,
    bounds=(-1, 1),
    within_folds=True,
)
AVERAGE_PRECISION = Measure(
    "average_precision",
    "Average precision",
    "The area under the precision-recall curve. Guessing scores the share of patients with the event.",
    thresholds.average_precision,
    "higher",
    ideal=1,
    scale="proportion",
    bounds=(0, 1),
    within_folds=True,
    ranks_only=True,
)
MAX_F2 = Measure(
    "max_f2",
    "Maximum F2",
    "The best balance of precision and recall at any threshold, with recall counting twice.",
    thresholds.max_f2,
    "higher",
    ideal=1,
    scale="proportion",
    bounds=(0, 1),
    within_folds=True,
    ranks_only=True,
)
OBSERVED_TO_EXPECTED = Measure(
    "oe_ratio",
    "Observed : expected",
    "Events seen, divided by events predicted: 1 is ideal.",
    calibration.observed_to_expected,
    "ideal",
    ideal=1,
    scale="log",
    digits=2,
    term="the observed-to-expected ratio",
    methods=Cited("the ratio of observed to expected risk"),
)
_smooth = partial(Measure, better="lower", ideal=0, bounds=(0, 1), needs_spread=True, correctable=False)
ICI = _smooth(
    "ici",
    "ICI",
    "The mean gap between the predicted risk and the smooth calibration curve: 0 is ideal.",
    calibration.ici,
)
ICI_IF_CALIBRATED = _smooth(
    "ici_if_calibrated",
    "ICI of perfect risks",
    "The ICI that chance alone would give, on average, if these risks were exactly right.",
    calibration.gap_if_calibrated,
)
HOSMER_LEMESHOW = Measure(
    "hosmer_lemeshow_p",
    "Hosmer–Lemeshow p",
    "A small value says that events by tenth of risk differ from those predicted. "
    "A large one does not prove good calibration.",
    calibration.hosmer_lemeshow_p,
    "ideal",
    is_p_value=True,
    needs_spread=True,
    correctable=False,
)
CHALLENGE = Measure(
    "challenge_score",
    "Challenge score",
    "The HHS paediatric data challenge's blend of maximum F2, average precision and a steady AUC.",
    challenge.challenge_score,
    "higher",
    ideal=1,
    bounds=(0, 1),
    within_folds=True,
    ranks_only=True,
    correctable=False,
)

MEASURES = (
    AUC,
    BRIER,
    SLOPE,
    INTERCEPT,
    Measure(
        "scaled_brier",
        "Scaled Brier score",
        "How much of the Brier score of giving everyone the same risk is saved: 0 is none, 1 is all.",
        accuracy.scaled_brier,
        "higher",
        chance=0,
        ideal=1,
        bounds=(-math.inf, 1),
    ),
    Measure(
        "nagelkerke_r2",
        "Nagelkerke R²",
        "The share of the outcome that the risks explain, by likelihood: 0 is none, 1 is all.",
        accuracy.nagelkerke_r2,
        "higher",
        eponym=True,
        ideal=1,
        bounds=(-math.inf, 1),
    ),
    LOG_LOSS,
    DISCRIMINATION_SLOPE,
    Measure(
        "mean_difference",
        "Observed − predicted",
        "The share of patients with the event minus the mean predicted risk: 0 is ideal.",
        calibration.mean_difference,
        "ideal",
        ideal=0,
    ),
    OBSERVED_TO_EXPECTED,
    ICI,
    ICI_IF_CALIBRATED,
    _smooth(
        "e50",
        "E50",
        "Half of the patients have a risk this close to the smooth calibration curve.",
        partial(calibration.gap_quantile, level=0.5),
    ),
    _smooth(
        "e90",
        "E90",
        "Nine in ten patients have a risk this close to the smooth calibration curve.",
        partial(calibration.gap_quantile, level=0.9),
    ),
    _smooth(
        "emax",
        "Emax",
        "The widest gap between a predicted risk and the smooth calibration curve.",
        partial(calibration.gap_quantile, level=1.0),
    ),
    _smooth(
        "emax_if_calibrated",
        "Emax of perfect risks",
        "The Emax that chance alone would give, on average, if these risks were exactly right.",
        partial(calibration.gap_if_calibrated, level=1.0),
    ),
    HOSMER_LEMESHOW,
    AVERAGE_PRECISION,
    MAX_F2,
    Measure(
        "misclassification",
        "Misclassification at 0.5",
        "The share of patients on the wrong side of a risk of one half.",
        partial(thresholds.misclassification, threshold=0.5),
        "lower",
        ideal=0,
        scale="proportion",
        bounds=(0, 1),
    ),
    CHALLENGE,
)

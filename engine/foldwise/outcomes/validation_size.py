"""The patients that it takes to validate a model of a yes/no outcome (Riley et al., Stat Med 2021;40:4230).

Each criterion is for a 95% confidence interval of a given width, if the model's risks are right.
"""

import math

import numpy as np
from scipy.special import expit

from foldwise.arrays import Floats
from foldwise.measures.intervals import Z95

RILEY_2021 = (
    "Riley RD, Debray TPA, Collins GS, et al. Minimum sample size for external validation of a clinical "
    "prediction model with a binary outcome. Stat Med 2021;40:4230–4251."
)
WIDTHS = {"lead": 0.1, "level": 0.2, "slope": 0.2}  # of the AUC, observed : expected and calibration slope


def for_observed_to_expected(prevalence: float, width: float) -> int:
    error = math.asinh(width / 2) / Z95  # of its logarithm
    return math.ceil((1 - prevalence) / (prevalence * error**2))


def for_slope(log_odds: Floats, width: float) -> int:
    weight = expit(log_odds) * expit(-log_odds)
    information = float(np.mean(weight * (log_odds - np.average(log_odds, weights=weight)) ** 2))
    return math.ceil((2 * Z95 / width) ** 2 / information)


def for_auc(auc: float, prevalence: float, width: float) -> int:
    """Newcombe's variance is (a + b n) / n², which leaves a quadratic in n."""
    scale, pairs = auc * (1 - auc) / (prevalence * (1 - prevalence)), (1 - auc) / (2 - auc) + auc / (1 + auc)
    a, b, variance = scale * (1 - pairs), scale * pairs / 2, (width / 2 / Z95) ** 2
    return math.ceil((b + math.sqrt(b**2 + 4 * a * variance)) / (2 * variance))

"""The pictures of a yes/no outcome."""

from foldwise.outcomes.binary.pictures.calibration import CALIBRATION, CALIBRATION_DETAIL
from foldwise.outcomes.binary.pictures.decisions import DECISION_CURVE
from foldwise.outcomes.binary.pictures.separation import PRECISION_RECALL, RISKS_BY_OUTCOME, ROC

PICTURES = (ROC, CALIBRATION, RISKS_BY_OUTCOME, PRECISION_RECALL, CALIBRATION_DETAIL, DECISION_CURVE)

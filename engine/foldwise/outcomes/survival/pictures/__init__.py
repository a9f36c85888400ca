"""The pictures of the time to an event."""

from foldwise.outcomes.binary.pictures.calibration import CALIBRATION
from foldwise.outcomes.binary.pictures.decisions import DECISION_CURVE
from foldwise.outcomes.binary.pictures.separation import PRECISION_RECALL, RISKS_BY_OUTCOME, ROC
from foldwise.outcomes.survival.calibration import for_smoothing
from foldwise.outcomes.survival.pictures.calibration import CALIBRATION_DETAIL
from foldwise.outcomes.survival.pictures.horizon import weighted
from foldwise.outcomes.survival.pictures.risk_groups import RISK_GROUPS

PICTURES = (
    weighted(ROC),
    weighted(CALIBRATION, for_smoothing),
    RISK_GROUPS,
    weighted(RISKS_BY_OUTCOME),
    weighted(PRECISION_RECALL),
    CALIBRATION_DETAIL,
    weighted(DECISION_CURVE),
)

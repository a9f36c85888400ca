"""Only until `reporting/report.py` imports this from `prediction.final`."""

from foldwise.prediction.final import NOT_A_DEVICE

__all__ = ["NOT_A_DEVICE"]

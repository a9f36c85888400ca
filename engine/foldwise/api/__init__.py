"""The Python API: see docs/api.md."""

from foldwise.api.comparing import compare, open_study, score
from foldwise.api.comparison import Comparison, Model, open_model
from foldwise.api.revising import update
from foldwise.choices import ColumnChoices, Computed, Correction, Cutoff, Filter
from foldwise.data import ReadOptions, read_table
from foldwise.errors import InputError, Unanswered
from foldwise.measures.measure import Estimate
from foldwise.report_choices import FigureChoices
from foldwise.study import ModelSpec

__all__ = [
    "ColumnChoices",
    "Comparison",
    "Computed",
    "Correction",
    "Cutoff",
    "Estimate",
    "FigureChoices",
    "Filter",
    "InputError",
    "Model",
    "ModelSpec",
    "ReadOptions",
    "Unanswered",
    "compare",
    "open_model",
    "open_study",
    "read_table",
    "score",
    "update",
]

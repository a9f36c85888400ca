"""The Python API: see docs/api.md."""

from foldwise.api.comparing import compare, score
from foldwise.api.comparison import Comparison
from foldwise.choices import ColumnChoices, Cutoff, Filter
from foldwise.data import ReadOptions, read_table
from foldwise.errors import InputError, Unanswered
from foldwise.measures.measure import Estimate
from foldwise.study import ModelSpec

__all__ = [
    "ColumnChoices",
    "Comparison",
    "Cutoff",
    "Estimate",
    "Filter",
    "InputError",
    "ModelSpec",
    "ReadOptions",
    "Unanswered",
    "compare",
    "read_table",
    "score",
]

"""From a Table and the user's choices to a Cohort, with the checks that come before a run."""

from foldwise.data.guessing import guess_outcome
from foldwise.data.interview import Answered, WrongAnswer
from foldwise.intake.characteristics import characteristics, development_and_external, flow_table
from foldwise.intake.filters import describe_filter, parse_filter
from foldwise.intake.first_look import distribution, histogram_by_outcome, missingness, outcome_figure
from foldwise.intake.grouping import grouping
from foldwise.intake.new_patients import encode_cohort, encode_patients
from foldwise.intake.preparation import Review, prepare, review
from foldwise.intake.prepared import Prepared, Suggestion
from foldwise.intake.roles import ColumnRole, column_roles
from foldwise.intake.rows import Step

__all__ = [
    "Answered",
    "ColumnRole",
    "Prepared",
    "Review",
    "Step",
    "Suggestion",
    "WrongAnswer",
    "characteristics",
    "column_roles",
    "describe_filter",
    "development_and_external",
    "distribution",
    "encode_cohort",
    "encode_patients",
    "flow_table",
    "grouping",
    "guess_outcome",
    "histogram_by_outcome",
    "missingness",
    "outcome_figure",
    "parse_filter",
    "prepare",
    "review",
]

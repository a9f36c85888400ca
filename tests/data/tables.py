"""Sample files and small made-up tables."""

from pathlib import Path

import numpy as np
import pandas as pd

from foldwise.choices import DataChoices
from foldwise.data import read_table, table_from_frame
from foldwise.intake import prepare

FILES = Path(__file__).resolve().parents[1] / "files"


def sample(name):
    return read_table(FILES / name)


def clean_frame(name="clean.csv"):
    return pd.read_csv(FILES / name)


def cells(column):
    return [column.text(row) for row in range(len(column))]


def said(thing, level=None):
    return " ".join(notice.text for notice in thing.notices if level in (None, notice.level))


def as_table(source):
    if isinstance(source, pd.DataFrame):
        return table_from_frame(source)
    return sample(source) if isinstance(source, str) else source


def prepared(source, external=None, outcome="died", **choices):
    return prepare(as_table(source), DataChoices(outcome, **choices), as_table(external))


def asked(result):
    return [question.id for question in result.questions]


def names(cohort):
    return [predictor.name for predictor in cohort.predictors]


def values(cohort, name):
    return cohort.x[:, names(cohort).index(name)]


def assert_same_patients(cohort, other):
    assert [(p.name.lower(), p.levels, p.ordered) for p in cohort.predictors] == [
        (p.name.lower(), p.levels, p.ordered) for p in other.predictors
    ]
    for part in ("x", "y", "patient"):
        np.testing.assert_array_equal(getattr(cohort, part), getattr(other, part))

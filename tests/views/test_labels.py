"""Once the columns have labels, no view, picker or report shows a column's own code."""

import re
from dataclasses import fields, is_dataclass

import numpy as np
import pandas as pd
import pytest

import foldwise
from foldwise import ColumnChoices, Filter, ModelSpec
from foldwise.exhibits import Picker, Topic
from foldwise.intake import characteristics, flow_table, missingness, outcome_figure
from foldwise.reporting.report import write_report
from foldwise.views import offered
from tests.models.cohorts import REGRESSION, synthetic

CODE = re.compile(r".{0,40}zq_\w+.{0,20}")
COLUMNS = {
    "zq_age": ColumnChoices(label="Age", unit="years"),
    "zq_crp": ColumnChoices(label="CRP", unit="mg/L", minimum=-9),
    "zq_wt": ColumnChoices(label="Weight"),
    "zq_sex": ColumnChoices(label="Sex", level_labels={"zq_f": "Female", "zq_m": "Male"}),
    "zq_y": ColumnChoices(label="Result"),
}
TIME = {"zq_years": ColumnChoices(label="Follow-up")}


def words(value):
    if isinstance(value, str):
        yield value
    elif is_dataclass(value):
        for field in fields(value):
            if field.name != "key":
                yield from words(getattr(value, field.name))
    elif isinstance(value, tuple | list):
        for each in value:
            yield from words(each)


def labelled(kind):
    cohort = synthetic(kind, 160, 3)
    table = pd.DataFrame(cohort.x.round(2), columns=["zq_age", "zq_crp", "zq_wt"])
    table["zq_sex"] = np.resize(["zq_f", "zq_m", "zq_m"], 160)
    table.loc[::9, "zq_crp"] = np.nan
    choices = {"kind": kind, "columns": COLUMNS}
    if cohort.y.ndim == 1:
        table["zq_y"] = cohort.y
    else:
        table["zq_y"], table["zq_years"] = cohort.y.T if kind == "count" else cohort.y.T[::-1]
        choices |= {"time": "zq_years", "horizon": 1, "columns": COLUMNS | TIME}
    learner = REGRESSION[kind]
    shaped = ModelSpec(
        learner, name="Shaped", splines={"zq_age": 3}, interactions=(("zq_wt", "zq_sex"),), backward=True
    )
    models = [learner, shaped, "lasso"] if kind == "binary" else [learner]
    filters = [Filter("zq_sex", "is", ("zq_f", "zq_m"))]
    return foldwise.compare(
        table, "zq_y", models=models, folds=3, repeats=1, jobs=1, filters=filters, **choices
    )


@pytest.mark.parametrize("kind", ["binary", "survival", "continuous", "multiclass", "ordinal", "count"])
def test_labels_stand_for_the_codes_everywhere(kind):
    comparison = labelled(kind)
    results, shown = comparison.results, {}
    for key, view in offered(results).items():
        pickers = [each for each in view.controls(results) if isinstance(each, Picker)]
        shown[key] = [list(each.options.values()) for each in pickers]
        models = next((each.options for each in pickers if each.key == "model"), {})
        if view.topic is Topic.DRIVERS and kind == "binary":
            shown[key] += [comparison.view(key, model=model) for model in models]
        if view.topic is not Topic.TEACHING:
            shown[key].append(comparison.view(key))
    shown["data"] = [
        draw(results.data) for draw in (characteristics, flow_table, missingness, outcome_figure)
    ]
    shown["report"] = write_report(results)
    shown["headings"] = comparison.model().final.headings
    assert "Age (years)" in words(shown["report"])
    found = {
        (key, code) for key, value in shown.items() for text in words(value) for code in CODE.findall(text)
    }
    assert not found

from argparse import ArgumentTypeError

import pytest

from foldwise.choices import ColumnChoices, Cutoff
from foldwise.cli import syntax
from foldwise.study import ModelSpec


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("Logistic, elastic-net", [ModelSpec("logistic"), ModelSpec("elastic-net")]),
        ("lasso:rule=1se,knn:fixed=1", [ModelSpec("lasso", rule="1se"), ModelSpec("knn", fixed=1)]),
        ("cox:predictors=age+sex:backward", [ModelSpec("cox", predictors=("age", "sex"), backward=True)]),
        (
            "linear:splines=age@5+bmi:log=crp",
            [ModelSpec("linear", splines={"age": 5, "bmi": 4}, log=("crp",))],
        ),
        ("linear:interactions=age*sex", [ModelSpec("linear", interactions=(("age", "sex"),))]),
    ],
)
def test_models(text, wanted):
    assert list(syntax.models(text)) == wanted


def test_other_notations():
    assert syntax.names('age, "weight, kg",') == ("age", "weight, kg")
    assert syntax.answer("leak:=1+1=keep") == ("leak:=1+1", "keep")
    assert syntax.cutoff(">= 5") == Cutoff(">=", 5)
    assert syntax.view("roc:column=external") == ("roc", {"column": "external"})
    assert syntax.column_choices('{"age": {"missing": ["999"]}}') == {"age": ColumnChoices(missing=("999",))}


@pytest.mark.parametrize(
    ("read", "text"),
    [
        (syntax.models, "lasso:rule=best"),
        (syntax.models, "knn:fixed=many"),
        (syntax.models, "linear:interactions=age"),
        (syntax.cutoff, "5"),
        (syntax.column_choices, "{age"),
    ],
)
def test_slips_are_refused(read, text):
    with pytest.raises(ArgumentTypeError):
        read(text)

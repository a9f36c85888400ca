import numpy as np
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf

import foldwise
from tests.project.synthetic import compare, patients


def table(comparison, view, key):
    return next(exhibit for exhibit in comparison.view(view).exhibits if exhibit.key == key)


def test_crude_and_adjusted_ratios_match_statsmodels_in_the_units_of_the_figure():
    data = patients().dropna().assign(y=lambda own: (own.died == "Yes") * 1)
    found = compare("binary", [foldwise.ModelSpec("logistic", log=("crp",))], data)
    rows = {row[0]: row[1:] for row in table(found, "coefficients", "ratios").rows}
    assert [text for _, text in table(found, "coefficients", "forest").y.ticks] == list(rows)
    adjusted = smf.logit("y ~ age + np.log2(crp) + sex + stage", data).fit(disp=0)
    for label, alone, term, step in (
        ("age, per 10", "age", "age", 10),
        ("crp, per doubling", "np.log2(crp)", "np.log2(crp)", 1),
        ("stage: late vs early", "stage", "stage[T.late]", 1),
    ):
        for cell, fit in zip(rows[label], (smf.logit(f"y ~ {alone}", data).fit(disp=0), adjusted)):
            wanted = np.exp(step * np.r_[fit.params[term], fit.conf_int().loc[term]])
            assert [cell.value, cell.lower, cell.upper] == pytest.approx(wanted, rel=1e-6)
        assert rows[label][2].value == pytest.approx(adjusted.pvalues[term], rel=1e-5)


def test_a_predictor_that_the_lasso_dropped_is_still_listed():
    found = compare("binary", [foldwise.ModelSpec("lasso", fixed=0.12)])
    rows = {row[0]: row[1:] for row in table(found, "coefficients", "ratios").rows}
    assert rows["age, per 10"][1].value > 1
    assert (rows["sex: M vs F"][0].lower > 0, rows["sex: M vs F"][1].text) == (True, "Not kept")


def test_the_baseline_hazard_is_given_for_every_event_time():
    data = patients().assign(days=lambda own: own.days + np.arange(len(own)) / 1000)  # without ties
    found = compare("survival", ["cox"], data, predictors=["age"])
    fit = sm.PHReg(data.days, data[["age"]], status=data.relapse == "Yes").fit()
    ratios, times = np.exp(data.age * fit.params[0]), np.sort(data.days[data.relapse == "Yes"])
    wanted = np.cumsum([1 / ratios[data.days >= time].sum() for time in times])
    rows = np.array(
        [[cell.value for cell in row] for row in table(found, "equation", "baseline-hazard").rows]
    )
    assert rows == pytest.approx(np.c_[times, wanted], rel=1e-5)

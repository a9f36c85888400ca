import numpy as np
import pytest
import statsmodels.api as sm
from statsmodels.duration.survfunc import CumIncidenceRight, SurvfuncRight

import foldwise
from foldwise.outcomes.survival.curves import IncidenceCurve
from foldwise.outcomes.survival.methods import median_follow_up
from tests.project.synthetic import compare, patients
from tests.shared import reference_csv


def test_follow_up_cut_at_the_horizon_is_a_cox_model_censored_there():
    data = patients()
    found = compare("survival", ["cox"], predictors=["age"], cut_at_horizon=True)
    early = (data.relapse == "Yes") & (data.days <= 365)
    fit = sm.PHReg(data.days.clip(upper=366), data[["age"]], status=early, ties="efron").fit()
    assert found.results.final().fitted.equation.coefficients[0, 1] == pytest.approx(fit.params[0])
    assert "Follow-up was censored at that horizon." in [
        each.text for each in found.results.record.methods.outcome
    ]


def test_the_cut_is_offered_when_hazards_are_not_proportional():
    rng = np.random.default_rng(1)
    treated = rng.integers(2, size=400)
    days = np.where(treated, 300 * rng.weibull(3, 400), 400 * rng.weibull(0.7, 400)).round() + 1
    data = patients(count=400).assign(
        age=treated, days=days, relapse=np.where(rng.random(400) < 0.9, "Yes", "No")
    )
    for cut in (False, True):
        found = compare("survival", ["cox"], data, predictors=["age"], horizon=250, cut_at_horizon=cut)
        assert any("--cut-at-horizon" in notice.text for notice in found.results.notices) != cut


def test_bands_and_median_follow_up_match_statsmodels():
    data = patients()
    y = np.c_[data.days, data.end.map({"followed": 0, "relapse": 1, "other": 2})].astype(float)
    wanted = CumIncidenceRight(y[:, 0], y[:, 1].astype(int))
    for cause in (1, 2):
        curve = IncidenceCurve.of(y, np.ones(len(y)), cause)
        at = curve.times.searchsorted(wanted.times[:100])
        assert curve.risk[at] == pytest.approx(wanted.cinc[cause - 1][:100])
        assert np.sqrt(curve.variance[at]) == pytest.approx(wanted.cinc_se[cause - 1][:100], abs=1e-7)
    assert median_follow_up(y) == SurvfuncRight(y[:, 0], y[:, 1] == 0).quantile(0.5)


def test_rotterdam_on_gbsg_reproduces_mclernon_2023():
    found = foldwise.compare(
        reference_csv("data/rotterdam.csv"),
        "status",
        time="rfstime",
        horizon=5 * 365.25,
        cut_at_horizon=True,
        compute=["node_group = bands(nodes, 1, 4)", "high_grade = grade == 3"],
        predictors=["size_group", "node_group", "high_grade"],
        external=reference_csv("data/gbsg.csv"),
        models="cox",
        validation="apparent",
    )
    figures = [
        found.estimate("cox", "c_index"),
        found.estimate("cox", "oe_ratio"),
        found.at_threshold("cox", 0.23)["net_benefit"],
    ]
    assert [round(each.value, 2) for each in figures] == [0.65, 1.04, 0.36]

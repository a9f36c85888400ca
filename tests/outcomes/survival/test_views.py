"""What the views of a time-to-event outcome show."""

import numpy as np
import pytest
from statsmodels.duration.survfunc import CumIncidenceRight, SurvfuncRight

import foldwise
from foldwise.exhibits import Line, Text
from foldwise.outcomes.survival.proportionality import check_proportionality
from foldwise.study import ModelSpec
from foldwise.views import offered
from tests.outcomes.survival.patients import HORIZON, follow_up

# cox.zph(coxph(Surv(time, status == cause) ~ a + b + group, d)) in survival 3.5-3, for d = follow_up():
# the chi-squares of a, b, group and all together, then the largest scaled residual of each coefficient.
ZPH = {
    (False, 0): (3.3853690, 0.6440060, 2.1422033, 7.3905710, 3.3384007, 3.5774652, 3.5958921, 3.5880302),
    (True, 0): (0.6946170, 0.2434986, 1.3333541, 2.3483249, 3.0402764, 3.5796258, 3.7203507, 3.9918702),
    (True, 1): (0.2392956, 0.2866380, 4.6756146, 6.1596029, 2.5096321, 3.2892655, 3.4257647, 4.1373193),
}


def choices(table):
    answers = {"status:2": "competing"} if table["status"].max() == 2 else {}
    return {"time": "time", "horizon": HORIZON, "event": 1, "answers": answers, "jobs": 1}


def fitted(table, model="cox"):
    return foldwise.compare(
        table,
        "status",
        predictors=["a", "b", "group"],
        models=[model],
        validation="apparent",
        **choices(table),
    )


@pytest.mark.parametrize("recalibrate", [False, True])
@pytest.mark.parametrize(("competing", "cause"), ZPH)
def test_proportional_hazards_against_r(competing, cause, recalibrate):
    found = fitted(follow_up(competing=competing), ModelSpec("cox", recalibrate=recalibrate))
    _, table = found.view("proportional-hazards", **{"cause": cause} if competing else {}).exhibits
    check = check_proportionality(found.results.final("cox").fitted, found.results.plan.cohort, cause)
    assert [row[2].value for row in table.rows] == [1, 1, 2, 4]
    shown = [*(row[1].value for row in table.rows), *check.residuals.max(axis=1)]
    assert shown == pytest.approx(ZPH[competing, cause], abs=1e-6)


def test_an_effect_that_changes_is_named():
    table = follow_up(600)
    panel = fitted(table.assign(a=np.where(table["time"] > 0.7, -table["a"], table["a"]))).view(
        "proportional-hazards"
    )
    assert panel.finding.startswith("The effect of a changes")
    assert panel.exhibits[0].title.startswith("a over time")
    assert fitted(table).view("proportional-hazards").finding.startswith("No hazard ratio")


def test_the_check_is_only_for_cox_regression():
    assert "proportional-hazards" not in offered(fitted(follow_up(), "ridge").results)


@pytest.mark.parametrize("competing", [False, True])
def test_risk_groups_against_statsmodels(competing):
    table = follow_up(300, competing=competing)
    scored = foldwise.score(table, "status", "risk", **choices(table))
    figure, summary = scored.view("risk-groups", groups=2).exhibits
    high = table[table["risk"] > table["risk"].median()]
    if competing:
        with np.errstate(all="ignore"):  # its variance, where the last patient has an event
            fit = CumIncidenceRight(high["time"], high["status"])
        wanted = risk = fit.cinc[0][fit.times <= HORIZON][-1]
    else:
        fit = SurvfuncRight(high["time"], high["status"])
        wanted = fit.surv_prob[fit.surv_times <= HORIZON][-1]
        risk = 1 - wanted
    (curve,) = (mark for mark in figure.marks if isinstance(mark, Line) and mark.label == "Higher risk")
    assert curve.y[curve.x <= HORIZON][-1] == pytest.approx(wanted)
    assert summary.rows[1][-1].value == pytest.approx(risk)
    at_risk = [mark.text for mark in figure.marks if isinstance(mark, Text) and mark.x == 1]
    assert at_risk[1] == str((high["time"] >= 1).sum())
    assert ("Kaplan-Meier" in figure.title + figure.caption + summary.notes[0]) is not competing


def test_the_roc_curve_has_the_area_beside_it():
    table = follow_up(competing=True)
    found = foldwise.compare(table, "status", predictors=["a", "b"], models="cox", **choices(table))
    curve, auc = found.view("roc").exhibits[0].marks[-1], found.estimate("cox", "auc").value
    assert np.trapezoid(curve.y, curve.x) == pytest.approx(auc)
    assert f"{auc:.3f}" in curve.label


def test_a_marker_gets_only_the_views_of_ranking():
    table = follow_up()
    scored = foldwise.score(table, "status", "a", **choices(table))
    views = offered(scored.results)
    assert "calibration" not in views
    assert "Mean score" in scored.view("risk-groups").exhibits[1].header
    assert all(scored.view(key).exhibits for key in ("roc", "threshold", "precision-recall"))

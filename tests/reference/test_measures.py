"""The measures of fixed predictions against rms, pROC and base R, through the public API."""

import math
from functools import cache

import pytest

import foldwise
from foldwise.outcomes.binary.calibration import HosmerLemeshow
from foldwise.outcomes.binary.thresholds import best_f2_threshold, net_benefit_curve, treat_all_curve
from tests.shared import assert_matches, r_values, reference_csv

DATA = ("synthetic/metrics", "metrics_asah", "metrics_pima", "metrics_saheart", "metrics_ist")
VECTORS = ("p_full", "p_ties", "p_extreme")
every_vector = pytest.mark.parametrize(("data", "vector"), [(d, v) for d in DATA for v in VECTORS])


@cache
def scored(data):
    return foldwise.score(reference_csv(r_values(data)[0]["predictions"]), "y", VECTORS)


def values(data, vector):
    return r_values(data)[1][vector]


def assert_interval(found, wanted, tolerance, point="estimate"):
    assert_matches(
        [found.value, found.lower, found.upper], [wanted[k] for k in (point, "lower", "upper")], tolerance
    )


@every_vector
def test_closed_form_measures(data, vector):
    r = values(data, vector)
    wanted = {
        **{key: r[key] for key in ("brier", "scaled_brier", "discrimination_slope", "mean_difference")},
        **{key: r["precision_recall"][key] for key in ("average_precision", "max_f2")},
        "log_loss": r.get("log_loss_clipped", r["log_loss"]),
        "nagelkerke_r2": r.get("r2_clipped", r["r2"])["nagelkerke"],
    }
    assert_matches([scored(data).estimate(vector, key).value for key in wanted], list(wanted.values()), 1e-9)
    assert_interval(scored(data).estimate(vector, "auc"), r["auc"], 1e-9, "auc")
    assert_interval(scored(data).estimate(vector, "oe_ratio"), r["oe_ratio"], 1e-9)


@every_vector
def test_calibration(data, vector):
    r = values(data, vector)
    fits = r.get("calibration_clipped", r["calibration"])
    assert_interval(scored(data).estimate(vector, "calibration_slope"), fits["slope"], 1e-6)
    assert_interval(scored(data).estimate(vector, "calibration_intercept"), fits["offset_intercept"], 1e-6)
    for key, wanted in r["smooth_calibration"].items():
        assert_matches(scored(data).estimate(vector, key).value, wanted, 1e-6)


@every_vector
def test_hosmer_lemeshow(data, vector):
    r = values(data, vector)["hosmer_lemeshow"]
    test = HosmerLemeshow.of(scored(data).results.sample(vector, "validated"))
    assert_matches([test.size, test.observed, test.expected], [r["n"], r["observed"], r["expected"]], 1e-9)
    assert test.statistic == (
        math.inf if r["statistic"] == "Inf" else pytest.approx(r["statistic"], rel=1e-9)
    )
    assert_matches(scored(data).estimate(vector, "hosmer_lemeshow_p").value, r["p_df_g"], 1e-9)


@every_vector
def test_thresholds_and_net_benefit(data, vector):
    r, sample = values(data, vector), scored(data).results.sample(vector, "validated")
    for cut in r["thresholds"]:
        found = scored(data).at_threshold(vector, cut["threshold"])
        for key in ("sensitivity", "specificity", "ppv", "npv"):
            if cut[key]["estimate"] is None:
                assert found[key].value is None
            else:
                assert_interval(found[key], cut[key], 1e-9)
        f1 = scored(data).at_threshold(vector, cut["threshold"], beta=1)["f_beta"]
        assert_matches([f1.value, found["f_beta"].value], [cut["f1"], cut["f2"]], 1e-9)
        benefit = r["net_benefit"]["model"][round(cut["threshold"] * 100) - 1]
        assert_matches(found["net_benefit"].value, benefit, 1e-9)
    assert best_f2_threshold(sample) == r["precision_recall"]["max_f2_threshold"]
    assert_matches(net_benefit_curve(sample), r["net_benefit"]["model"], 1e-9)
    assert_matches(treat_all_curve(sample), r["net_benefit"]["treat_all"], 1e-9)


@pytest.mark.parametrize("data", DATA)
def test_paired_delong(data):
    for pair, r in r_values(data)[1]["paired_delong"].items():
        assert_interval(scored(data).difference(*pair.split("_vs_"), "auc"), r, 1e-9, "difference")


def test_markers_get_only_the_measures_of_rank():
    markers = foldwise.score(reference_csv("data/asah.csv"), "poor", ["s100b", "ndka", "wfns"])
    for name, r in r_values("markers_asah")[1].items():
        if "_vs_" in name:
            assert_interval(markers.difference(*name.split("_vs_"), "auc"), r, 1e-9, "difference")
        else:
            assert_interval(markers.estimate(name, "auc"), r, 1e-9, "auc")
            assert markers.estimate(name, "brier").value is None

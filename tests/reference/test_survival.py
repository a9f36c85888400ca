"""Time-to-event measures against R's survival and riskRegression."""

import json

import numpy as np
import pytest

import foldwise
from foldwise.cli import main
from foldwise.measures.intervals import Z95, measured
from foldwise.outcomes import OUTCOMES
from tests.outcomes.survival.patients import sample_of
from tests.shared import REFERENCE, assert_matches, r_values, reference_csv

COX_CASES = ("synthetic/survival", "survival_gbsg")
# riskRegression linearises the censoring curve a little differently, and does not take DeLong's degree of
# freedom from cases and from controls. The ends of intervals differ by this much with 686 and 150 patients.
LARGE_SAMPLE, SMALL_SAMPLE = {"auc": 2e-4, "brier": 2e-5}, {"auc": 1e-3, "brier": 3e-4}


def wanted_at(results, horizon):
    """Estimate, lower and upper by measure."""
    value = results["horizons"][str(horizon)]

    def c_index(found):
        return [found["c"] + side * Z95 * found["se"] for side in (0, -1, 1)]

    def triple(found, first="estimate"):
        return [found[first], found["lower"], found["upper"]]

    wanted = {
        "c_index_to_horizon": c_index(value["harrell_c"]),
        "oe_ratio": triple(value["oe_ratio"], "ratio"),
        "auc": triple(value["ipcw"]["auc"]),
        "brier": triple(value["ipcw"]["brier"]),
        "scaled_brier": [value["ipcw"]["scaled_brier"]],
    }
    if "causes" in results:  # R has none of the others for competing events
        return wanted
    return wanted | {
        "c_index": c_index(results["harrell_c"]),
        "uno_c": c_index(value["uno_c"]),
        "calibration_slope": triple(results["calibration_slope"]),
    }


def check(found, wanted, tolerance, ends=LARGE_SAMPLE):
    for key, (estimate, *interval) in wanted.items():
        assert_matches(found[key][0], estimate, tolerance)
        if interval:
            assert_matches(found[key][1:], interval, ends.get(key, tolerance))


@pytest.mark.parametrize("case", [*COX_CASES, "synthetic/competing"])
@pytest.mark.parametrize("place", [0, 1])
def test_stored_predictions(case, place):
    inputs, results = r_values(case)
    horizon = inputs["horizons"][place]
    sample = sample_of(reference_csv(inputs["predictions"]), f"risk_{horizon}", horizon)
    found = {measure.key: measured(measure, sample) for measure in OUTCOMES["survival"].measures}
    triples = {key: [each.value, each.lower, each.upper] for key, each in found.items()}
    check(triples, wanted_at(results, horizon), 1e-9, SMALL_SAMPLE if "synthetic" in case else LARGE_SAMPLE)


@pytest.mark.parametrize("horizon", [1095, 1826])
def test_rotterdam_to_gbsg_by_the_command_line(horizon, capsys):
    _, results = r_values("survival_gbsg")
    data = REFERENCE / "data"
    status = main(
        [
            *("compare", str(data / "rotterdam.csv"), "--external", str(data / "gbsg.csv")),
            *("--outcome", "status", "--time", "rfstime", "--horizon", str(horizon)),
            *("--predictors", "age,meno,size_group,grade,nodes,pgr,hormon", "--models", "cox:log=nodes+pgr"),
            *("--columns", json.dumps({"grade": {"type": "category", "merge": {"1": "2"}}})),
            *("--validation", "apparent", "--jobs", "1", "--json"),
        ]
    )
    printed = capsys.readouterr()
    assert not status, printed.err
    cox = json.loads(printed.out)["models"]["cox"]
    check(
        {key: list(each.values())[:3] for key, each in cox["external"].items()},
        wanted_at(results, horizon),
        1e-6,
    )
    apparent = results["apparent_harrell_c"]
    found = cox["apparent"]["c_index"]
    assert_matches([found["estimate"], found["upper"]], apparent["c"] + np.r_[0, Z95 * apparent["se"]], 1e-6)


@pytest.mark.parametrize("case", COX_CASES)
def test_scoring_a_column_of_risks_and_a_marker(case):
    inputs, results = r_values(case)
    horizon = inputs["horizons"][1]
    table, risk = reference_csv(inputs["predictions"]), f"risk_{horizon}"
    scored = foldwise.score(table, "status", [risk, "lp"], time="time", horizon=horizon, jobs=1)
    wanted = wanted_at(results, horizon)
    for key, (estimate, *_) in wanted.items():
        assert_matches(scored.estimate(risk, key).value, estimate, 1e-9)
    for key in ("c_index", "uno_c", "auc"):
        assert_matches(scored.estimate("lp", key).value, wanted[key][0], 1e-9)
    assert scored.estimate("lp", "brier").value is None

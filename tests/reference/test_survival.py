"""Time-to-event measures against R's survival and riskRegression: Rotterdam to GBSG."""

import json

import numpy as np
import pytest

import foldwise
from foldwise.cli import main
from foldwise.measures.intervals import Z95, measured
from foldwise.outcomes import OUTCOMES
from tests.outcomes.survival.patients import sample_of
from tests.shared import REFERENCE, assert_matches, expected, needs_reference, reference_csv

pytestmark = needs_reference
horizons = pytest.mark.parametrize("horizon", [1095, 1826])


def stored():
    return reference_csv("predictions/gbsg_survival.csv")


def wanted_at(horizon):
    """Estimate, lower and upper by measure."""
    results = expected("survival_gbsg")["results"]
    value = {key: each["value"] for key, each in results["horizons"][str(horizon)].items()}

    def c_index(found):
        return [found["c"] + side * Z95 * found["se"] for side in (0, -1, 1)]

    def triple(found, first="estimate"):
        return [found[first], found["lower"], found["upper"]]

    return {
        "c_index": c_index(results["harrell_c"]["value"]),
        "c_index_to_horizon": c_index(value["harrell_c"]),
        "uno_c": c_index(value["uno_c"]),
        "calibration_slope": triple(results["calibration_slope"]["value"]),
        "oe_ratio": triple(value["oe_ratio"], "ratio"),
        "auc": triple(value["ipcw"]["auc"]),
        "brier": triple(value["ipcw"]["brier"]),
        "scaled_brier": [value["ipcw"]["scaled_brier"]],
    }


def check(found, horizon, tolerance):
    for key, (estimate, *interval) in wanted_at(horizon).items():
        assert_matches(found[key][0], estimate, tolerance)
        # riskRegression linearises the censoring curve a little differently.
        if interval:
            assert_matches(found[key][1:], interval, {"auc": 2e-4, "brier": 2e-5}.get(key, tolerance))


@horizons
def test_stored_predictions(horizon):
    sample = sample_of(stored(), f"risk_{horizon}", horizon)
    found = {measure.key: measured(measure, sample) for measure in OUTCOMES["survival"].measures}
    check({key: [each.value, each.lower, each.upper] for key, each in found.items()}, horizon, 1e-9)


@horizons
def test_rotterdam_to_gbsg_by_the_command_line(horizon, capsys):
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
    check({key: list(each.values())[:3] for key, each in cox["external"].items()}, horizon, 1e-6)
    apparent = expected("survival_gbsg")["results"]["apparent_harrell_c"]["value"]
    found = cox["apparent"]["c_index"]
    assert_matches([found["estimate"], found["upper"]], apparent["c"] + np.r_[0, Z95 * apparent["se"]], 1e-6)


def test_scoring_a_column_of_risks_and_a_marker():
    scored = foldwise.score(stored(), "status", ["risk_1826", "lp"], time="time", horizon=1826, jobs=1)
    wanted = wanted_at(1826)
    for key, (estimate, *_) in wanted.items():
        assert_matches(scored.estimate("risk_1826", key).value, estimate, 1e-9)
    for key in ("c_index", "uno_c", "auc"):
        assert_matches(scored.estimate("lp", key).value, wanted[key][0], 1e-9)
    assert scored.estimate("lp", "brier").value is None

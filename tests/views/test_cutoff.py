from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.metrics import roc_curve

import foldwise
from foldwise.errors import InputError
from tests.validation.runs import cohort, ran


def of_score(patients, score, external=None):
    return foldwise.Comparison(ran(replace(patients, scores={"s": score}), [], external=external))


def tables(panel):
    return {
        exhibit.key: {str(getattr(row[0], "text", row[0])): row[1:] for row in exhibit.rows}
        for exhibit in panel.exhibits[1:]
    }


def cutoff_of(panel):
    return panel.exhibits[0].marks[-1].x


@pytest.fixture(scope="module")
def patients():
    return cohort(300)


@pytest.fixture(scope="module")
def points(patients):
    return (5 + 2 * patients.x[:, 0]).round()


def test_rules_find_the_cutoffs_of_scikit_learns_curve(patients):
    marker = patients.x[:, 0]
    false, true, cutoffs = roc_curve(patients.y, marker, drop_intermediate=False)
    wanted = {
        "youden": cutoffs[np.argmax(true - false)],
        "sensitivity": cutoffs[true >= 0.8].max(),
        "specificity": cutoffs[false <= 0.2].min(),
    }
    comparison = of_score(patients, marker)
    assert {rule: cutoff_of(comparison.view("cut-off", rule=rule, at_least=0.8)) for rule in wanted} == wanted


def test_a_typed_cutoff_in_the_scores_own_units_by_hand(patients, points):
    found = tables(of_score(patients, points).view("cut-off", cutoff="4 to 7"))
    event, positive = patients.y == 1, points >= 4
    (a, b), (c, d) = counts = [
        [np.sum(call & fate) for fate in (event, ~event)] for call in (positive, ~positive)
    ]
    assert [[cell.value for cell in row] for row in found["confusion"].values()] == counts
    (ratio,) = found["cut-off-accuracy"]["Positive likelihood ratio"]
    error = np.sqrt(1 / a - 1 / (a + c) + 1 / b - 1 / (b + d))  # Simel's
    assert [ratio.value, ratio.upper] == pytest.approx(
        a / (a + c) / (b / (b + d)) * np.exp([0, 1.959964 * error])
    )
    groups = points < 4, (points >= 4) & (points < 7), points >= 7
    for row, members in zip(found["cut-off-groups"].values(), groups, strict=True):
        likelihood_ratio = members[event].mean() / members[~event].mean()
        wanted = [members.sum(), event[members].sum(), event[members].mean(), likelihood_ratio]
        assert [cell.value for cell in row] == pytest.approx(wanted)
    assert found["cut-offs"]["≥ 6"][1].value == pytest.approx(np.mean(points[event] >= 6))


def test_a_marker_that_falls_with_risk_is_positive_when_low(patients, points):
    rising, falling = of_score(patients, points), of_score(patients, 20 - points)
    assert cutoff_of(falling.view("cut-off")) == 20 - cutoff_of(rising.view("cut-off"))
    high, low = rising.view("cut-off", cutoff="4 to 7"), falling.view("cut-off", cutoff="13 to 16")
    assert "positive at s ≤ 16." in low.finding
    assert tables(low)["confusion"] == tables(high)["confusion"]
    groups = tables(low)["cut-off-groups"]
    assert list(groups) == ["Ruled out: above 16", "Intermediate: 16 to above 13", "Ruled in: 13 or less"]
    assert list(groups.values()) == list(tables(high)["cut-off-groups"].values())
    assert tables(low)["cut-offs"]["≤ 14"] == tables(high)["cut-offs"]["≥ 6"]


def test_the_threshold_page_also_calls_such_a_marker_positive_when_low(patients, points):
    marker = 20 - points
    panel = of_score(patients, marker).view("threshold", threshold=0.7)
    cutoff = float(panel.finding.removeprefix("Acting at s ≤ ").split()[0])
    assert 0.1 < np.mean(marker <= cutoff) <= 0.3
    (sensitivity,) = tables(panel)["threshold"]["Sensitivity (recall)"]
    assert sensitivity.value == pytest.approx(np.mean(marker[patients.y == 1] <= cutoff))


def test_figures_from_the_folds_are_not_passed_off_as_those_of_the_cutoff_named(patients, points):
    scored = of_score(patients, points)
    by_rule, typed = scored.view("cut-off"), scored.view("cut-off", cutoff="4 to 7")
    for panel, in_folds in ((by_rule, True), (typed, False)):
        results = " ".join(panel.passage.results)
        assert ("In cross-validation" in panel.finding) == ("afresh in each fold" in results) == in_folds
        assert ("found without them" in results) == in_folds


def test_a_risk_may_be_typed_as_a_percentage(patients):
    comparison = of_score(patients, expit(patients.x[:, 0]).round(2))
    for text in ("29%", "0.29", 0.29):
        assert cutoff_of(comparison.view("cut-off", cutoff=text)) == pytest.approx(29)
    for text in ("29", "high", "1% to 2% to 3%", "nan"):
        with pytest.raises(InputError, match="Type a risk, such as 15%"):
            comparison.view("cut-off", cutoff=text)


def test_an_outcome_without_an_event_is_told_what_it_lacks():
    with pytest.raises(InputError, match="it needs an event"):
        foldwise.Comparison(ran(cohort(60, kind="continuous"), ["linear"])).view("cut-off")


def test_youdens_cutoff_does_not_flatter_a_useless_marker():
    honest, flattered = [], []
    for seed in range(20):
        patients = cohort(80, "none", seed)
        false, true, _ = roc_curve(patients.y, patients.x[:, 0])
        accuracy = tables(of_score(patients, patients.x[:, 0]).view("cut-off"))["cut-off-accuracy"]
        honest.append(accuracy["Sensitivity (recall)"][0].value + accuracy["Specificity"][0].value - 1)
        flattered.append(np.max(true - false))
    assert np.mean(flattered) > 0.1
    assert abs(np.mean(honest)) < 0.05


def test_the_external_file_has_no_say_in_the_cutoff(patients):
    others = cohort(200, seed=4)
    comparison = of_score(patients, patients.x[:, 0], replace(others, scores={"s": others.x[:, 0]}))
    cutoff, outside = cutoff_of(comparison.view("cut-off")), comparison.view("cut-off", column="external")
    assert cutoff_of(outside) == cutoff
    (sensitivity,) = tables(outside)["cut-off-accuracy"]["Sensitivity (recall)"]
    assert sensitivity.value == pytest.approx(np.mean(others.x[others.y == 1, 0] >= cutoff))


@pytest.mark.parametrize("kind", ["binary", "competing"])
@pytest.mark.parametrize("at_least", [0.5, 0.9, 1])
def test_every_patient_is_in_one_group(kind, at_least):
    comparison = foldwise.Comparison(ran(cohort(121, kind=kind), ["ridge"], repeats=2))
    found = tables(comparison.view("cut-off", at_least=at_least))
    assert sum(row[0].value for row in found["cut-off-groups"].values()) == 121
    assert sum(cell.value for row in found["confusion"].values() for cell in row) == 121


def three_risks(risks):
    """With 2, 10 and 7 events among 30, 20 and 10 patients."""
    died = np.concatenate([np.arange(size) < events for size, events in ((30, 2), (20, 10), (10, 7))])
    return foldwise.score(
        pd.DataFrame({"old": np.repeat(risks, (30, 20, 10)), "died": died}), "died", ["old"]
    )


@pytest.mark.parametrize(
    ("risks", "printed"),
    [((0.05, 1 / 6, 2 / 3), "16.6%"), ((0.16661, 1 / 6, 2 / 3), "16.666%"), ((0.5, 5 / 3, 7), "1.66")],
)
def test_a_printed_cutoff_calls_the_same_patients_when_it_is_typed_back(risks, printed):
    result = three_risks(risks)
    found, typed = result.view("cut-off"), result.view("cut-off", cutoff=printed)
    for panel in found, typed:
        assert f" {printed}" in panel.finding
        assert "finds 89%" in panel.finding


def test_a_cutoff_that_rules_nobody_out_has_nobody_in_that_group():
    """Folds that lack one of the two events at the lowest risk find a higher cut-off."""
    exhibits = three_risks((0.05, 0.2, 0.6)).view("cut-off").exhibits
    name, patients, *_ = next(each for each in exhibits if each.key == "cut-off-groups").rows[0]
    assert (name, patients.value) == ("Ruled out: below 5%", 0)


def test_a_rule_that_jumps_about_says_what_the_named_cutoff_does():
    told = 0
    for seed in range(10):
        patients = cohort(150, "none", seed)
        panel = of_score(patients, patients.x[:, 0]).view("cut-off")
        false, true, _ = roc_curve(patients.y, patients.x[:, 0] * (-1 if "≤" in panel.finding else 1))
        best = np.argmax(true - false)
        if "unsteady" in panel.finding:
            told += 1
            assert f"the figures are {true[best]:.0%} and {1 - false[best]:.0%}" in panel.finding
    assert told

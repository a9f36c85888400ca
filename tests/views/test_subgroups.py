import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import brier_score_loss, roc_auc_score

import foldwise
from foldwise.views import offered


def patients(seed, count=400):
    """The marker works in women only, and ward C is tiny."""
    rng = np.random.default_rng(seed)
    marker, sex = rng.normal(size=count), rng.choice(["F", "M"], count)
    died = 2.5 * marker * (sex == "F") + rng.logistic(size=count) > 0
    ward = np.where(np.arange(count) < 6, "C", rng.choice(["A", "B"], count))
    columns = {"marker": marker.round(3), "sex": sex, "ward": ward, "age": rng.integers(30, 90, count)}
    return pd.DataFrame(
        columns | {"id": [f"P{seed}-{row}" for row in range(count)], "died": died.astype(int)}
    )


@pytest.fixture(scope="module")
def comparison():
    external = patients(2).drop(columns="ward")
    return foldwise.compare(
        patients(1), "died", predictors=["marker"], models="logistic", external=external, repeats=1
    )


def rows(comparison, **settings):
    return {row[0]: row[1:] for row in comparison.view("subgroups", **settings).exhibits[1].rows}


def test_any_column_but_the_outcome_and_identifiers_is_offered(comparison):
    picker = offered(comparison.results)["subgroups"].controls(comparison.results)[0]
    assert (list(picker.options), picker.default) == (["marker", "sex", "ward", "age"], "sex")


def test_a_model_that_fails_one_sex_is_found_out(comparison):
    found = rows(comparison)
    assert found["M"][1].lower < 0.5 < found["M"][1].upper < found["F"][1].lower
    assert "(sex = M) to" in comparison.view("subgroups").finding


def test_external_subgroups_match_scikit_learn(comparison):
    external = patients(2)
    risk = comparison.results.final("logistic").fitted.predict(external[["marker"]].to_numpy())
    for sex, (count, auc, brier, *_) in list(rows(comparison, column="external").items())[:2]:
        own = external.sex == sex
        assert count.value == own.sum()
        assert auc.value == pytest.approx(roc_auc_score(external.died[own], risk[own]))
        assert brier.value == pytest.approx(brier_score_loss(external.died[own], risk[own]))


def test_a_small_group_gets_a_dash_and_numbers_make_bands(comparison):
    assert [cell.text for cell in rows(comparison, by="ward")["C"]] == ["6", "–", "–", "–", "–"]
    *bands, everyone = rows(comparison, by="age").values()
    assert (len(bands), sum(band[0].value for band in bands)) == (3, everyone[0].value)


def test_a_column_that_the_external_file_lacks_is_named(comparison):
    panel = comparison.view("subgroups", by="ward", column="external")
    assert not panel.exhibits
    assert "ward" in panel.finding

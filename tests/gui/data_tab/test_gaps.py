"""The choice on missing values."""

import numpy as np
import pandas as pd

from foldwise_gui.data_tab.loaded import FIRST_LOOK
from tests.gui.data_tab.driving import FILES, open_file, rest
from tests.gui.fixtures import click_tab


def gaps_of(qtbot, window, pick_file, path):
    page = open_file(qtbot, window, pick_file, path)
    click_tab(qtbot, page.tabs.tabBar(), "First look")
    rest(qtbot, window)
    return page, page.panes[FIRST_LOOK].gaps


def choose(qtbot, window, gaps, label):
    gaps.way.setCurrentText(label)
    rest(qtbot, window)


def test_without_gaps_there_is_nothing_to_choose(qtbot, window, pick_file, tmp_path):
    pd.read_csv(FILES / "clean.csv").dropna().to_csv(tmp_path / "whole.csv", index=False)
    assert not gaps_of(qtbot, window, pick_file, tmp_path / "whole.csv")[1].card.isVisible()


def test_the_choice_reaches_the_cohort_and_a_refused_one_can_be_taken_back(
    qtbot, window, pick_file, tmp_path
):
    table = pd.read_csv(FILES / "clean.csv")
    table.loc[:79, "age"] = table.loc[70:, "ferritin"] = np.nan
    table.to_csv(tmp_path / "gaps.csv", index=False)
    page, gaps = gaps_of(qtbot, window, pick_file, tmp_path / "gaps.csv")
    assert gaps.card.isVisible() and not gaps.imputations.isVisible()
    choose(qtbot, window, gaps, "Multiple imputation")
    assert "100 imputations" in gaps.meaning.text()
    gaps.imputations.setValue(7)
    rest(qtbot, window)
    assert (gaps.prepared.cohort.missing, gaps.prepared.cohort.imputations) == ("multiple", 7)
    choose(qtbot, window, gaps, "Complete cases")
    assert "No row has every predictor" in page.checks.refusal.label.text() and gaps.way.isVisible()
    choose(qtbot, window, gaps, "Median")
    assert len(gaps.prepared.cohort) == 150

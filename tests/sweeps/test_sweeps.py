"""The short forms. The long ones have their own commands: see docs/building.md."""

import math
import re

import pytest

from foldwise.exhibits import Cell, Panel, Tabulation
from foldwise.measures.measure import Estimate
from foldwise.outcomes import OUTCOMES
from tests.sweeps import clicking, engine
from tests.sweeps.soundness import check_estimate, check_shown


def test_awkward_studies_meet_no_fault(app, monkeypatch):
    monkeypatch.setattr(engine, "SECONDS_A_VIEW", 0.1)
    faults, met = engine.sweep(range(len(OUTCOMES)))
    assert not faults.found, faults.summary()
    assert met["estimates"] >= len(OUTCOMES) / 2


def test_random_clicking_meets_no_fault():
    done = clicking.in_a_process(seed=0, actions=80)
    assert done.returncode == 0, done.stdout
    assert re.search(r"80 actions on \d+ controls, [1-9]\d* runs", done.stdout), done.stdout


def test_the_checks_notice_unsound_figures():
    for shown in (Cell("0.5", math.inf), Cell("nan to nan"), "P = 0.000", "229.3 patients"):
        with pytest.raises(AssertionError):
            check_shown(Panel((Tabulation("", "", (), ((shown,),)),)))
    for found in (Estimate(1.2), Estimate(0.7, 0.8, 0.9), Estimate(math.nan), Estimate(None)):
        with pytest.raises(AssertionError):
            check_estimate(found, OUTCOMES["binary"].lead, "")

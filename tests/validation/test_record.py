"""A saved run says what it said, whatever a later release would say."""

import json
from dataclasses import replace
from itertools import product

import pytest

import foldwise
from foldwise.cli import main
from foldwise.measures.measure import Widening
from foldwise.reporting.document import Heading, Paragraph
from foldwise.reporting.report import write_report
from foldwise.validation.folds import seed_of
from foldwise.validation.splits import NO_ROWS, Split, SplitRole
from tests.project.synthetic import compare
from tests.validation.runs import cohort, ran


@pytest.fixture(scope="module")
def before():
    return compare("binary", ["ridge", "logistic"])


@pytest.fixture
def saved(before, tmp_path):
    before.save(path := tmp_path / "study.foldwise")
    return path


def widen_intervals(monkeypatch):
    monkeypatch.setattr(Widening, "factor", lambda *_: 200.0)


def methods_of(comparison):
    blocks = write_report(comparison.results).blocks
    headings = [at for at, block in enumerate(blocks) if block in (Heading("Methods"), Heading("Results"))]
    return [block.text for block in blocks[slice(*headings)] if isinstance(block, Paragraph)]


def test_a_changed_constant_leaves_a_saved_run_as_it_was(before, saved, monkeypatch):
    said, methods = before.to_dict(), methods_of(before)
    widen_intervals(monkeypatch)
    monkeypatch.setattr("foldwise.validation.methods.INNER_FOLDS", 7)
    today = foldwise.Comparison(replace(before.results, record=None))
    assert today.verdict != said["verdict"]
    assert today.to_dict()["differences"] != said["differences"]

    after = foldwise.open_study(saved)
    assert after.to_dict() | {"notices": None} == said | {"notices": None}
    assert after.model().final.card.key == before.model().final.card.key
    assert [text for text in methods_of(after) if "afresh" not in text] == methods


def test_what_the_record_lacks_is_marked_only_once_the_methods_have_changed(saved, monkeypatch, capsys):
    def shown():
        main(["report", str(saved), "--threshold", "0.3", "--view", "roc"])
        text = capsys.readouterr().out
        main(["report", str(saved), "--threshold", "0.3", "--json"])
        figures = json.loads(capsys.readouterr().out)["models"]["ridge"]["validated"]
        report = repr(write_report(foldwise.open_study(saved).results).blocks)
        return [
            "†" in text,
            "afresh" in figures["sensitivity"],
            "afresh" in report,
            "afresh" in figures["auc"],
        ]

    assert shown() == [False, False, False, False]
    widen_intervals(monkeypatch)
    assert shown() == [True, True, True, False]
    assert "afresh" in foldwise.open_study(saved).view("roc").exhibits[0].caption
    assert "†" not in repr(foldwise.open_study(saved).view("performance"))


def test_saving_again_under_newer_methods_adds_nothing_to_the_record(saved, monkeypatch, tmp_path):
    record = foldwise.open_study(saved).results.record
    widen_intervals(monkeypatch)
    after = foldwise.open_study(saved)
    assert after.difference("ridge", "logistic", "brier").afresh
    after.save(again := tmp_path / "again.foldwise")
    assert foldwise.open_study(again).results.record == record


def test_seeds_are_those_of_the_first_release():
    roles = (SplitRole.FINAL, SplitRole.TEST, SplitRole.BALANCED, SplitRole.SELECTION, SplitRole.LEARNING)
    assert [seed_of(2027, Split(role, 3, NO_ROWS)) for role in roles] == [
        1874561215,
        305482647,
        3372553767,
        2259894230,
        3355838187,
    ]


@pytest.mark.parametrize("scheme", ["cv", "bootstrap"])
def test_what_was_worked_out_for_the_record_changes_no_later_figure(scheme):
    results = ran(cohort(), ("logistic", "ridge"), scheme)
    for model, column, measure in product(results.plan.models, results.columns, results.plan.outcome.main):
        afresh = replace(results, record=None).estimate(model.key, column, measure)
        assert results.estimate(model.key, column, measure) == afresh

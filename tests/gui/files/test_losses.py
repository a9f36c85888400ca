"""Work survives another window, a deleted file, a full disk and a crash."""

import errno
import os
import shutil
import sys

import pytest

from foldwise.models import fitting
from foldwise.project.studies import open_project
from foldwise_gui.files import recovery
from tests.gui.files.test_files import compared, copies, second_window, wait  # noqa: F401
from tests.gui.fixtures import click, open_patients, settle
from tests.project.saving import assert_same

# ruff: noqa: F811


def save(qtbot, window):
    window.files.save.trigger()
    wait(qtbot, lambda: not window.files.study.busy)


@pytest.fixture
def saved(qtbot, compared, pick_file, tmp_path):
    pick_file(path := tmp_path / "mine.foldwise")
    save(qtbot, compared)
    return path


def test_a_save_never_destroys_another_windows_runs_unasked(
    qtbot, compared, saved, second_window, answer, pick_file
):
    other = second_window()
    other.files.study.open(saved)
    wait(qtbot, lambda: other.session.runs)
    other.session.compare()
    settle(qtbot, other.session)
    save(qtbot, other)
    compared.session.choose(seed=9)
    asked = answer("Save under another name")
    pick_file(copy := saved.with_name("copy.foldwise"))
    save(qtbot, compared)
    assert "another Foldwise window" in asked[0]
    assert (len(open_project(saved).runs), open_project(copy).study.seed) == (2, 9)
    save(qtbot, compared)
    assert len(asked) == 1


def test_a_study_deleted_while_open_does_not_close_unasked(compared, saved, answer):
    saved.unlink()
    asked = answer("Cancel")
    assert not compared.close()
    assert "no longer holds this study" in asked[0]
    answer("Save")
    assert compared.close()
    assert len(open_project(saved).runs) == 1


def test_a_failed_safety_copy_is_announced_and_tried_again(qtbot, window, patients, copies, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "full")

    monkeypatch.setattr(recovery, "RETRY", 10)
    trouble = window.files.recovery.trouble
    with monkeypatch.context() as disk:
        disk.setattr(os, "fsync", full)
        open_patients(qtbot, window.session, patients)
        wait(qtbot, trouble.isVisible)
        assert not copies()
    wait(qtbot, lambda: copies() and not trouble.isVisible())


def test_safety_copies_go_on_after_their_folder_is_deleted(qtbot, window, patients, copies):
    open_patients(qtbot, window.session, patients)
    keeper = window.files.recovery
    wait(qtbot, lambda: keeper._copied and keeper._copied.inputs == window.session.inputs)
    shutil.rmtree(keeper._own.folder)
    window.session.choose_data(exclude=("age",))
    wait(qtbot, copies)


def test_after_a_crash_the_table_is_still_an_input_and_still_private(
    qtbot, window, patients, copies, second_window, pick_file, tmp_path
):
    table = shutil.copy(patients, tmp_path / "ward.foldwise")  # a name that the dialog lets through
    open_patients(qtbot, window.session, table)
    keeper = window.files.recovery
    wait(qtbot, lambda: keeper._copied and keeper._copied.inputs == window.session.inputs)
    keeper._own.lock.unlock()  # as the death of its process does
    keeper._own = None
    after = second_window()
    click(qtbot, after.files.recovery.restore)
    wait(qtbot, lambda: after.session.source)
    pick_file(table)
    save(qtbot, after)
    assert table.read_bytes() == patients.read_bytes()
    pick_file(path := tmp_path / "recovered.foldwise")
    save(qtbot, after)
    assert sys.platform == "win32" or path.stat().st_mode & 0o077 == 0


def test_a_chosen_threshold_and_a_finished_view_are_saved(qtbot, compared, saved, second_window, monkeypatch):
    def show(window, key):
        wait(qtbot, lambda: window.results_tab.views)
        window.results_tab.show_view(key)
        wait(qtbot, lambda: not window.results_tab.topic.busy)
        return window.results_tab.topic

    show(compared, "threshold").controls.widgets["threshold"].slider.setValue(7)
    chosen = compared.results_tab.topic.controls.settings["threshold"]
    assert compared.isWindowModified()
    before = show(compared, "importance").panel
    save(qtbot, compared)
    other = second_window()
    other.files.study.open(saved)
    monkeypatch.setattr(fitting, "_Fit", None)
    assert_same(show(other, "importance").panel, before)
    assert other.results_tab.topic.panel is other.session.pages.finished[0].panel
    assert show(other, "threshold").controls.settings["threshold"] == chosen
    assert not other.isWindowModified()

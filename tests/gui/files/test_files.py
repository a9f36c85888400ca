import sys

import pandas as pd
import pytest
from PySide6.QtWidgets import QFileDialog

import foldwise
from foldwise_gui.data_tab.opening import recent_files
from foldwise_gui.files import recovery, snapshots
from foldwise_gui.window import Window
from tests.gui.fixtures import PATIENCE, click, click_tab, open_patients, pick, settle


@pytest.fixture(autouse=True)
def copies(tmp_path, monkeypatch):
    monkeypatch.setattr(recovery, "recovery_folder", lambda: tmp_path / "recovery")
    monkeypatch.setattr(recovery, "DELAY", 10)
    monkeypatch.setattr(recovery, "IDLE_PER_COPY", 0)
    return lambda: list(tmp_path.glob("recovery/*/*.foldwise"))


@pytest.fixture
def compared(copies, qtbot, window, patients):
    open_patients(qtbot, window.session, patients)
    window.session.compare()
    settle(qtbot, window.session)
    return window


@pytest.fixture
def second_window(qtbot):
    windows = []

    def start():
        windows.append(window := Window())
        window.show()
        with qtbot.waitSignal(window.loaded, timeout=PATIENCE):
            window.load()
        return window

    yield start
    for window in windows:
        window.session.may_discard = lambda: True
        window.close()
        window.deleteLater()


def wait(qtbot, done):
    qtbot.waitUntil(lambda: bool(done()), timeout=PATIENCE)


def test_a_saved_study_reopens_as_it_was(qtbot, compared, second_window, pick_file, tmp_path):
    files, session = compared.files, compared.session
    session.choose(seed=5)
    session.compare()
    settle(qtbot, session)
    assert compared.isWindowModified()
    pick_file(path := tmp_path / "mine.foldwise")
    files.save.trigger()
    wait(qtbot, lambda: not files.study.busy)
    assert not compared.isWindowModified()
    assert "holds the patient data" in files.status.label.text()
    other = second_window()
    other.open_path(path)
    wait(qtbot, lambda: other.session.runs)
    settle(qtbot, other.session)
    assert [run.overview.table for run in other.session.runs] == [run.overview.table for run in session.runs]
    assert other.results_tab.isVisible()
    assert "mine.foldwise" in other.windowTitle()
    assert not other.session.out_of_date
    assert not other.isWindowModified()
    other.session.choose(seed=6)
    assert other.isWindowModified()


def test_a_new_table_is_not_saved_over_the_last_study(qtbot, compared, pick_file, patients, tmp_path):
    pick_file(tmp_path / "first.foldwise")
    compared.files.save.trigger()
    wait(qtbot, lambda: compared.files.study.path)
    compared.open_path(patients)
    settle(qtbot, compared.session)
    assert compared.files.study.path is None
    assert not compared.isWindowModified()


def test_closing_asks_and_stays_open_unless_the_work_is_safe(compared, answer, pick_file, tmp_path):
    asked = answer("Cancel")
    assert not compared.close()
    assert "holds the patient data" in asked[0]
    answer("Save")
    pick_file(tmp_path / "nowhere" / "mine.foldwise")
    assert not compared.close()
    assert "could not be saved" in compared.files.status.label.text()
    pick_file(path := tmp_path / "mine.foldwise")
    assert compared.close()
    assert foldwise.open_study(path).models[0] == "logistic"


def test_a_damaged_study_leaves_the_open_one_alone(qtbot, compared, answer, tmp_path):
    (path := tmp_path / "bad.foldwise").write_bytes(b"PK\x03\x04 half a file")
    answer("Don't save")
    compared.open_path(path)
    wait(qtbot, lambda: not compared.files.study.busy)
    assert "bad.foldwise is damaged" in compared.files.status.label.text()
    assert len(compared.session.runs) == 1


def test_work_is_offered_back_only_after_a_crash(qtbot, compared, copies, second_window, answer):
    keeper = compared.files.recovery
    wait(qtbot, lambda: keeper._copied and keeper._copied.runs and not keeper._job.running)
    if sys.platform != "win32":
        assert [path.stat().st_mode & 0o077 for path in (copies()[0], copies()[0].parent)] == [0, 0]
    assert not second_window().files.recovery.banner.isVisible()
    keeper._own.lock.unlock()  # as the death of its process does
    keeper._own = None
    after = second_window()
    assert not second_window().files.recovery.banner.isVisible()
    click(qtbot, after.files.recovery.restore)
    wait(qtbot, lambda: after.session.runs)
    assert after.session.run.overview.table == compared.session.run.overview.table
    assert after.isWindowModified()
    assert after.files.study.path is None
    answer("Don't save")
    assert after.close()
    assert copies() == []


def test_export_for_paper_never_replaces_an_earlier_export(qtbot, compared, monkeypatch, tmp_path):
    (tmp_path / "patients report").mkdir()
    (private := tmp_path / "private.foldwise").touch(0o600)
    compared.files.study.origin = private
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(tmp_path))
    click(qtbot, compared.results_tab.export)
    exporter = compared.files.exporter
    click(qtbot, exporter.change)
    click(qtbot, exporter.start)
    wait(qtbot, lambda: not exporter.job.running)
    assert "patients report 2" in compared.files.status.label.text()
    assert sys.platform == "win32" or (tmp_path / "patients report 2/tables.xlsx").stat().st_mode & 0o077 == 0
    assert {path.suffix for path in (tmp_path / "patients report 2").iterdir()} == {
        "",
        ".docx",
        ".html",
        ".pdf",
        ".xlsx",
    }


def test_a_page_is_added_to_the_report_and_a_figure_retitled(qtbot, compared, tmp_path):
    page = compared.results_tab.topic
    wait(qtbot, lambda: compared.results_tab.views)
    compared.results_tab.show_view("threshold")
    wait(qtbot, lambda: page.panel.exhibits and page.in_report.isEnabled())
    click(qtbot, page.in_report)
    click(qtbot, compared.results_tab.export)
    contents = compared.files.exporter.contents
    wait(qtbot, lambda: contents.items.count() > 1)
    lines = [contents.items.item(at).text() for at in range(contents.items.count())]
    assert any("Confusion table" in line for line in lines)
    contents.items.setCurrentRow(next(at for at, line in enumerate(lines) if "Decision curve" in line))
    qtbot.keyClicks(contents.title, "Net benefit")
    contents.title.editingFinished.emit()
    compared.files.exporter.reject()
    snapshots.save(path := tmp_path / "study.foldwise", snapshots.Snapshot.of(compared.session))
    foldwise.open_study(path).report(tmp_path / "tables.xlsx")
    titles = pd.read_excel(tmp_path / "tables.xlsx", header=None, engine="openpyxl")[1].dropna().tolist()
    assert "Net benefit" in titles
    assert any(title.startswith("Confusion table") for title in titles)


@pytest.fixture
def calculator(qtbot, compared):
    click(qtbot, compared.results_tab.calculator)
    wait(qtbot, lambda: compared.files.calculator)
    pick(qtbot, compared.files.calculator.models, "Logistic")
    return compared.files.calculator


def test_one_patients_risk(qtbot, compared, calculator):
    form = calculator.patient

    def enter(name, text):
        form.fields[name].clear()
        qtbot.keyClicks(form.fields[name], text)
        wait(qtbot, lambda: not form.job.running)
        return form.values[0].text(), form.caution.label.text()

    enter("age", "66")
    enter("points", "10")
    pick(qtbot, form.fields["sex"], "M")
    patient = pd.DataFrame({"age": [66], "marker": [8.5], "sex": ["M"], "points": [10]})
    risk = foldwise.Comparison(compared.session.run.results).predict(patient, "logistic").iloc[0, 0]
    assert enter("marker", "8,5") == enter("marker", "8.5") == (f"{risk:.1%}", "")
    assert "Outside the range of the development data: marker" in enter("marker", "85")[1]
    assert enter("marker", "8,500") == ("–", "Give marker as a plain number, such as 1200 or 1.2.")


def test_a_file_is_predicted_once_its_question_is_answered(
    qtbot, calculator, patients, answer, monkeypatch, tmp_path
):
    table = pd.read_csv(patients)
    table.assign(marker=table.marker * 10).to_csv(new := tmp_path / "new.csv", index=False)
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(new), ""))
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "out.csv"), ""))
    asked = answer("Other units")
    click_tab(qtbot, calculator.tabs, "A file of patients")
    click(qtbot, calculator.file.start)
    wait(qtbot, lambda: "predictions for 200 rows" in calculator.status.label.text())
    assert "marker" in asked[0]
    wanted = foldwise.Model(calculator.model).predict(table).iloc[:, 0].tolist()
    assert pd.read_csv(tmp_path / "out.csv").iloc[:, -2].tolist() == pytest.approx(wanted)


def test_a_model_travels_to_another_hospital(qtbot, calculator, second_window, patients, pick_file, tmp_path):
    pick_file(path := tmp_path / "m.foldwise-model")
    click(qtbot, calculator.save)
    wait(qtbot, lambda: "holds no patient rows" in calculator.status.label.text())
    there = second_window()
    there.open_path(path)
    wait(qtbot, lambda: there.files.calculator)
    click_tab(qtbot, there.files.calculator.tabs, "Another hospital")
    page = there.files.calculator.hospital
    pick_file(patients)
    click(qtbot, page.start)
    wait(qtbot, lambda: page.results)
    assert "too optimistic to report" in page.verdict.text()  # these are its own patients
    pick_file(adjusted := tmp_path / "r.foldwise-model")
    click(qtbot, page.recalibrate)
    wait(qtbot, adjusted.exists)
    assert "recalibrated on 200 patients" in foldwise.open_model(adjusted).final.card.history[-1]


def test_saved_and_opened_studies_are_among_the_recent_files(compared, qtbot, pick_file, tmp_path):
    pick_file(path := tmp_path / "kept.foldwise")
    compared.files.save.trigger()
    qtbot.waitUntil(lambda: recent_files()[0] == path, timeout=PATIENCE)
    compared.data_tab.opener.forget_all()
    compared.open_path(path)
    qtbot.waitUntil(lambda: recent_files() == [path], timeout=PATIENCE)


def test_the_calculator_does_not_outlive_its_results(compared, qtbot):
    click(qtbot, compared.results_tab.calculator)
    qtbot.waitUntil(lambda: compared.files.calculator is not None, timeout=PATIENCE)
    compared.session.choose_data(exclude=("age",))
    settle(qtbot, compared.session)
    assert compared.files.calculator.isVisible()
    compared.session.compare()
    assert not compared.files.calculator.isVisible()


def test_an_anticipated_r2_is_saved_with_the_run_and_leaves_it_in_date(compared, qtbot, pick_file, tmp_path):
    compared.session.choose(anticipated_r2=0.01)
    settle(qtbot, compared.session)
    assert not compared.session.out_of_date
    pick_file(path := tmp_path / "kept.foldwise")
    compared.files.save.trigger()
    qtbot.waitUntil(lambda: not compared.files.study.busy, timeout=PATIENCE)
    foldwise.open_study(path).report(report := tmp_path / "report.html")
    # 4 / ((0.9 - 1) ln(1 - 0.01 / 0.9)) = 3,579.96, in the table and in the text
    assert report.read_text(encoding="utf-8").count("3,580") >= 2
    compared.session.choose_data(outcome="points")
    settle(qtbot, compared.session)
    assert compared.session.study.anticipated_r2 is None
    assert compared.session.run.results.plan.study.anticipated_r2 == 0.01


def test_a_calculator_is_handed_out(qtbot, calculator, pick_file, tmp_path):
    for name in ("risk.html", "risk.xlsx"):
        pick_file(tmp_path / name)
        click(qtbot, calculator.hand_out)
        wait(qtbot, lambda: not calculator.job.running)
        assert calculator.status.label.text() == f"Saved as {name}. It holds no patient data."
    assert "Logistic regression" in (tmp_path / "risk.html").read_text("utf-8")

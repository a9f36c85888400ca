from foldwise_gui import records
from tests.gui.fixtures import QUICK, open_patients, settle


def test_a_failed_open_leaves_the_study_as_it_was(session, patients, qtbot, tmp_path):
    open_patients(qtbot, session, patients)
    before = session.inputs
    (tmp_path / "empty.csv").touch()
    with qtbot.waitSignal(session.refused) as refused:
        session.open(tmp_path / "empty.csv")
    assert "empty.csv is empty" in refused.args[0]
    assert session.inputs == before
    assert session.check.plan.study == before.study


def test_compare_during_a_check_waits_for_the_new_plan(session, patients, qtbot):
    open_patients(qtbot, session, patients)
    session.choose(seed=7)
    session.compare()
    settle(qtbot, session)
    assert session.run.results.complete
    assert session.run.results.plan.study.seed == 7


def test_results_are_out_of_date_only_while_the_choices_differ(session, patients, qtbot):
    open_patients(qtbot, session, patients)
    session.compare()
    settle(qtbot, session)
    assert not session.out_of_date
    session.choose_data(exclude=("age",))
    assert session.out_of_date
    session.choose_data(exclude=())
    assert not session.out_of_date


def test_a_run_stopped_before_any_fold_is_forgotten(session, patients, qtbot):
    open_patients(qtbot, session, patients)
    session.compare()
    session.stop()
    assert (session.runs, session.run) == ((), None)


def test_another_kind_of_outcome_gets_its_own_models(session, patients, qtbot):
    open_patients(qtbot, session, patients)
    session.choose_data(outcome="age")
    settle(qtbot, session)
    assert session.check.plan.models[0].key == "linear"


def test_the_plan_of_other_choices_cannot_be_run_after_a_fault(session, patients, qtbot, monkeypatch):
    open_patients(qtbot, session, patients)
    monkeypatch.setattr(records, "check", lambda *_: 1 / 0)
    with qtbot.captureExceptions() as faults:
        session.choose(seed=7)
        session.compare()
        settle(qtbot, session)
    assert len(faults) == 1
    assert (session.check.plan, session.runs) == (None, ())


def test_a_new_file_needs_leave_to_discard_the_study(session, patients, qtbot):
    open_patients(qtbot, session, patients)
    session.may_discard = lambda: False
    session.open(patients)
    settle(qtbot, session)
    assert session.study.validation == QUICK

import math

import pytest

from build_scripts.installers.self_test import disagreements
from build_scripts.installers.windows import removals

SOURCE = {"version": "0.1.0", "models": {"lasso": {"auc": 0.81, "folds": [0.8, 0.82]}}}


def frozen(**lasso):
    return {"models": {"lasso": lasso}}


def test_rounding_error_is_agreement():
    assert disagreements(SOURCE, frozen(auc=0.81 + 1e-9, folds=[0.8, 0.82])) == []


@pytest.mark.parametrize(
    ("lasso", "place"),
    [
        ({"auc": 0.8101, "folds": [0.8, 0.82]}, "auc"),
        ({"auc": math.nan, "folds": [0.8, 0.82]}, "auc"),
        ({"auc": None, "folds": [0.8, 0.82]}, "auc"),
        ({"auc": 0.81, "folds": [0.8]}, "folds/1"),
        ({"auc": 0.81, "folds": [0.8, 0.82, 0.7]}, "folds/2"),
    ],
)
def test_a_changed_missing_or_extra_number_is_named(lasso, place):
    [fault] = disagreements(SOURCE, frozen(**lasso))
    assert fault.startswith(f"/models/lasso/{place}:")


def test_a_self_test_without_numbers_proves_nothing():
    assert disagreements({}, {})


def test_the_uninstaller_deletes_files_by_name_and_folders_after_their_contents(tmp_path):
    (tmp_path / "a/b").mkdir(parents=True)
    (tmp_path / "a/b/$x.dll").touch()
    assert removals(tmp_path).splitlines() == [
        r'Delete "$INSTDIR\a\b\$$x.dll"',
        r'RMDir "$INSTDIR\a\b"',
        r'RMDir "$INSTDIR\a"',
    ]

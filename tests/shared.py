"""R's values and their data. The synthetic are in the project; the public, being licensed, lie beside it."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

REFERENCE = Path(__file__).resolve().parents[2] / "shared" / "reference"
IN_PROJECT = Path(__file__).resolve().parent / "reference"
ABSENT = "../shared/reference is not there"

needs_reference = pytest.mark.skipif(not REFERENCE.is_dir(), reason=ABSENT)


def reference_path(path):
    """Skips the test if it needs public data that are not there."""
    if path.startswith("synthetic/"):
        return IN_PROJECT / path
    if not REFERENCE.is_dir():
        pytest.skip(ABSENT)
    return REFERENCE / path


def r_values(case):
    """The inputs and results of a case such as "synthetic/fit_binary" or "fit_pima"."""
    path = case.replace("/", "/values/") if case.startswith("synthetic/") else f"expected/{case}"
    stored = json.loads(reference_path(f"{path}.json").read_text(), object_hook=_without_call)
    return {"rows": "TRUE", "test_rows": "TRUE"} | stored["inputs"], stored["results"]


def _without_call(entry):
    """The public values each come with the R expression that made them."""
    return entry["value"] if entry.keys() == {"call", "value"} else entry


def reference_csv(path):
    return pd.read_csv(reference_path(path), keep_default_na=False, na_values=[""])


def assert_matches(got, wanted, tolerance):
    """The reference's own rule: |got - wanted| <= tolerance * max(1, |wanted|)."""
    got, wanted = np.asarray(got, dtype=float), np.asarray(wanted, dtype=float)
    assert got.shape == wanted.shape
    gap = np.abs(got - wanted) / np.maximum(1, np.abs(wanted))
    assert np.all(gap <= tolerance), f"off by {np.max(gap)}: {got} against {wanted}"

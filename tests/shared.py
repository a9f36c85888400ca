"""Public data and R's values for it, kept beside the project because of their licences."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

REFERENCE = Path(__file__).resolve().parents[2] / "shared" / "reference"

needs_reference = pytest.mark.skipif(not REFERENCE.is_dir(), reason="../shared/reference is not there")


def expected(name):
    return json.loads((REFERENCE / "expected" / f"{name}.json").read_text())


def reference_csv(path):
    return pd.read_csv(REFERENCE / path, keep_default_na=False, na_values=[""])


def assert_matches(got, wanted, tolerance):
    """The reference's own rule: |got - wanted| <= tolerance * max(1, |wanted|)."""
    got, wanted = np.asarray(got, dtype=float), np.asarray(wanted, dtype=float)
    assert got.shape == wanted.shape
    gap = np.abs(got - wanted) / np.maximum(1, np.abs(wanted))
    assert np.all(gap <= tolerance), f"off by {np.max(gap)}: {got} against {wanted}"

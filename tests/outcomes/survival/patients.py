"""Synthetic follow-up with tied times, and true risks that are known."""

import numpy as np
import pandas as pd

from foldwise.cohort import Target
from foldwise.measures.sample import Sample

HORIZON = 1.0


def follow_up(n=200, seed=0, competing=False, signal=1.0, grain=0.05, dropout=0.0):
    """`dropout` makes censoring depend on risk. Times are rounded up to `grain`."""
    rng = np.random.default_rng(seed)
    a, b = rng.normal(size=(2, n))
    group = rng.integers(3, size=n)
    hazard = 0.5 * np.exp(signal * (0.8 * a + 0.4 * (group == 2)))
    rival = 0.4 * np.exp(signal * 0.5 * (b + a)) if competing else np.full(n, 1e-100)
    times = rng.exponential(size=(3, n)) / [0.4 * np.exp(dropout * a), hazard, rival]
    return pd.DataFrame(
        {
            "time": (np.ceil(times.min(axis=0) / grain) * grain).round(9),
            "status": times.argmin(axis=0),
            "a": a.round(3),
            "b": b.round(3),
            "group": np.array(["x", "y", "z"])[group],
            "risk": hazard / (hazard + rival) * -np.expm1(-(hazard + rival) * HORIZON),
        }
    )


def sample_of(table, risk="risk", horizon=HORIZON):
    classes = ("0", "1", "2")[: max(2, table["status"].max() + 1)]
    target = Target("survival", "status", "status = 1", classes, "time", horizon)
    return Sample.of(target, table[["time", "status"]].to_numpy(float), table[risk].to_numpy(float))

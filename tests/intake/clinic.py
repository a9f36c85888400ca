"""Synthetic patients whose study needs computed columns, and the same columns made with pandas."""

import numpy as np
import pandas as pd
from scipy.special import expit

FORMULAS = (
    "bmi = [Weight (kg)] / (height / 100) ^ 2",
    "age = (admitted - born) / 365.25",
    'mace = died == "Yes" or mi == "Yes"',
    'old_risk = logistic(-6 + 0.07 * age + 0.3 * (sex == "M"))',
)


def clinic(seed=0, rows=200, follow_up=False):
    rng = np.random.default_rng(seed)

    def days(low, high):
        return pd.to_timedelta(rng.integers(low, high, rows), "D")

    admitted = pd.Timestamp("2019-01-01") + days(0, 900)
    born = admitted - days(40 * 365, 90 * 365)
    risk = expit(((admitted - born).days / 365 - 85) / 15)
    frame = pd.DataFrame(
        {
            "mrn": [f"H{seed}-{row}" for row in range(rows)],
            "born": born,
            "admitted": admitted,
            "sex": rng.choice(["F", "M"], rows),
            "height": rng.normal(170, 8, rows).round(),
            "Weight (kg)": np.where(rng.random(rows) < 0.1, np.nan, rng.normal(78, 12, rows).round(1)),
            "died": np.where(rng.random(rows) < risk, "Yes", "No"),
            "mi": np.where(rng.random(rows) < 0.15, "Yes", "No"),
        }
    )
    if follow_up:
        death = pd.Series(admitted + days(1, 700)).where(frame.pop("died") == "Yes")
        frame = frame.assign(death=death, seen=death.fillna(pd.Series(admitted + days(100, 1500))))
        frame["died"] = rng.choice(["No", "Yes"], rows)  # so that FORMULAS still hold
    return frame


def by_hand(frame):
    age = (frame["admitted"] - frame["born"]).dt.days / 365.25
    return frame.assign(
        bmi=frame["Weight (kg)"] / (frame["height"] / 100) ** 2,
        age=age,
        mace=np.where((frame["died"] == "Yes") | (frame["mi"] == "Yes"), "Yes", "No"),
        old_risk=expit(-6 + 0.07 * age + 0.3 * (frame["sex"] == "M")),
    )

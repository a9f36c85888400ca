"""Writes the example tables: synthetic ones from fixed seeds, and public ones from scikit-learn."""

import numpy as np
import pandas as pd
from sklearn.datasets import load_breast_cancer, load_diabetes

from foldwise_resources.catalogue import EXAMPLES

YEAR = 365
DIABETES_NAMES = {
    "bp": "blood_pressure",
    "s1": "total_cholesterol",
    "s2": "ldl",
    "s3": "hdl",
    "s4": "cholesterol_ratio",
    "s5": "log_triglycerides",
    "s6": "glucose",
    "target": "progression",
}


def heart_failure(count: int, centres: list[str], first_id: int, sicker: float, seed: int) -> pd.DataFrame:
    """Everybody is followed for at least a year, so death within a year is known for all."""
    rng = np.random.default_rng(seed)

    def noise(sd: float = 1.0) -> np.typing.NDArray[np.float64]:
        return rng.normal(0, sd, count)

    severity = sicker + noise()
    age = np.clip(71 + 4 * sicker + 1.5 * severity + noise(11), 28, 97).round()
    male, diabetes = rng.random(count) < 0.6, rng.random(count) < 0.33
    nyha = np.digitize(0.6 * severity + noise(0.8), [-1.1, 0.15, 1.25])
    pressure = np.clip(127 - 5 * severity + noise(19), 75, 210).round()
    ejection = np.clip(40 - 4 * severity - 3 * male + noise(11), 10, 72).round()
    creatinine = np.exp(
        4.55 + 0.1 * severity + 0.005 * (age - 71) + 0.14 * male + 0.1 * diabetes + noise(0.27)
    )
    peptide = np.exp(7.3 + 0.55 * severity + 0.012 * (age - 71) + noise(0.7))
    sodium = (138.5 - 0.9 * severity + noise(3.2)).round()
    log_hazard = (
        0.042 * (age - 71)
        + 0.33 * (nyha - 1.5)
        + 0.45 * (np.log(peptide) - 7.3)
        + 0.9 * (np.log(creatinine) - 4.65)
        + 0.025 * np.maximum(120 - pressure, 0)
        - 0.045 * (sodium - 138)
        + 0.3 * diabetes
    )
    death = np.ceil(YEAR * (rng.exponential(size=count) / (0.13 * np.exp(log_hazard))) ** 1.1)
    last_contact = rng.integers(YEAR + 1, 5 * YEAR, count)
    points = (age - 40) / 5 + 2 * nyha + (50 - ejection) / 6 + (140 - pressure) / 15 + 2 * diabetes + male
    frame = pd.DataFrame(
        {
            "patient_id": [f"S{first_id + row}" for row in range(count)],
            "centre": rng.choice(centres, count),
            "admitted": np.datetime64("2017-01-01") + np.sort(rng.integers(0, 4 * YEAR, count)),
            "age": age,
            "sex": np.where(male, "Male", "Female"),
            "nyha_class": np.array(["I", "II", "III", "IV"])[nyha],
            "diabetes": np.where(diabetes, "Yes", "No"),
            "smoking": rng.choice(["Never", "Former", "Current"], count, p=[0.45, 0.38, 0.17]),
            "bmi": np.clip(27.5 + 2 * diabetes + noise(4.6), 16, 50).round(1),
            "systolic_bp": pressure,
            "ejection_fraction": ejection,
            "creatinine": creatinine.round(),
            "sodium": sodium,
            "nt_probnp": peptide.round(),
            "existing_score": np.maximum(points + 4, 0).round(),
            "followup_days": np.minimum(death, last_contact),
            "died": np.where(death <= last_contact, "Yes", "No"),
            "died_within_1_year": np.where(death <= YEAR, "Yes", "No"),
        }
    )
    no_blood_test = rng.random(count) < 0.03
    frame.loc[no_blood_test, ["creatinine", "sodium", "nt_probnp"]] = np.nan
    for name, share in {"nt_probnp": 0.09, "bmi": 0.07, "smoking": 0.05}.items():
        frame.loc[rng.random(count) < share, name] = np.nan
    return frame


def breast_cancer() -> pd.DataFrame:
    data = load_breast_cancer(as_frame=True)
    means: pd.DataFrame = data.frame.filter(like="mean ")
    means = means.rename(columns=lambda name: name.removeprefix("mean ").replace(" ", "_"))
    return means.assign(diagnosis=data.target_names[data.target])


def diabetes() -> pd.DataFrame:
    frame: pd.DataFrame = load_diabetes(as_frame=True, scaled=False).frame
    return frame.rename(columns=DIABETES_NAMES)


def main() -> None:
    development = heart_failure(600, ["Central", "East", "North", "West"], 1001, sicker=0.0, seed=1)
    external = heart_failure(350, ["Coast", "Valley"], 5001, sicker=0.25, seed=2)
    tables = {
        "heart-failure": [frame.drop(columns=["followup_days", "died"]) for frame in (development, external)],
        "follow-up": [frame.drop(columns="died_within_1_year") for frame in (development, external)],
        "breast-cancer": [breast_cancer()],
        "diabetes": [diabetes()],
    }
    for example in EXAMPLES:
        for frame, path in zip(tables[example.key], (example.path, example.external_path)):
            frame.to_csv(path, index=False, float_format="%.10g", lineterminator="\n")


if __name__ == "__main__":
    main()

"""The example tables that ship with Foldwise. `build_scripts/make_examples.py` writes them."""

from dataclasses import dataclass, field
from importlib.resources import files
from pathlib import Path

FOLDER = Path(str(files("foldwise_resources") / "examples"))
SYNTHETIC = "Synthetic data made for Foldwise. No row describes a real person."


@dataclass(frozen=True)
class Example:
    """The fields from `outcome` on are the suggested data choices, under the same names."""

    key: str
    title: str
    description: str
    credit: str
    path: Path
    external_path: Path | None
    outcome: str
    time: str | None = None
    horizon: float | None = None
    centre: str | None = None
    scores: tuple[str, ...] = ()
    answers: dict[str, str] = field(default_factory=dict)


EXAMPLES = (
    Example(
        "heart-failure",
        "Heart failure (synthetic)",
        "Who dies within a year? 600 patients from four hospitals, an existing risk score, "
        "and 350 more patients from two other hospitals.",
        SYNTHETIC,
        FOLDER / "synthetic_heart_failure.csv",
        FOLDER / "synthetic_heart_failure_external.csv",
        "died_within_1_year",
        centre="centre",
        scores=("existing_score",),
    ),
    Example(
        "follow-up",
        "Heart failure over time (synthetic)",
        "Who dies within three years, when follow-up differs? The same patients, "
        "with the time to death or last contact.",
        SYNTHETIC,
        FOLDER / "synthetic_follow_up.csv",
        FOLDER / "synthetic_follow_up_external.csv",
        "died",
        time="followup_days",
        horizon=1095.0,
        centre="centre",
        scores=("existing_score",),
    ),
    Example(
        "breast-cancer",
        "Breast masses",
        "Is the mass malignant? 569 fine-needle aspirates, "
        "with the means of ten features of the cell nuclei.",
        "Breast Cancer Wisconsin (Diagnostic): Wolberg, Street and Mangasarian, 1995, UCI Machine Learning "
        "Repository. From scikit-learn (BSD 3-Clause), keeping ten of its thirty features.",
        FOLDER / "breast_cancer.csv",
        None,
        "diagnosis",
        answers={"leak:concave_points": "keep"},
    ),
    Example(
        "diabetes",
        "Diabetes progression",
        "How far has the disease progressed after a year? 442 patients, ten baseline measurements, "
        "a numeric outcome.",
        "Efron, Hastie, Johnstone and Tibshirani, Least Angle Regression, Annals of Statistics 2004. "
        "From scikit-learn (BSD 3-Clause), with the columns renamed.",
        FOLDER / "diabetes.csv",
        None,
        "progression",
    ),
)

"""What is simulated, in blocks. A row is a number of patients, their population and a number of studies."""

from dataclasses import replace

from foldwise.study import ModelSpec
from tests.simulations import real
from tests.simulations.populations import Population
from tests.simulations.studies import REGRESSION, Scenario

WEAK, STRONG = Population("binary", 10, "weak"), Population("binary", 10, "strong")
RESAMPLES = 50  # in place of the default 200, which would only make the figures steadier

# The numbers of studies are for regression, the lasso, nearest neighbours and the forest.
_SYNTHETIC = (
    (100, Population("binary", 10, "none"), (500, 200, 200, 100)),
    (100, Population("binary", 10, "weak", 0.5), (500, 200, 200, 100)),
    (100, Population("binary", 10, "strong"), (500, 200, 200, 100)),
    (300, Population("binary", 15, "none"), (500, 0, 0, 0)),
    (300, Population("binary", 15, "weak", 0.2), (500, 200, 150, 80)),
    (300, Population("binary", 15, "strong", 0.05), (500, 200, 150, 0)),
    (300, Population("binary", 15, "strong", 0.5), (500, 200, 150, 80)),
    (1000, Population("binary", 15, "weak", 0.1), (500, 200, 100, 0)),
    (2000, Population("binary", 15, "strong", 0.05), (400, 150, 0, 0)),
    (100, Population("binary", 150, "strong", 0.4), (0, 200, 100, 60)),
    (150, Population("binary", 10, "strong", rows_each=3), (500, 200, 100, 60)),
    (40, Population("binary", 10, "strong", rows_each=10, shared_luck=False), (500, 100, 0, 0)),
    (120, Population("binary", 10, "strong", skewed="predictors"), (500, 200, 100, 0)),
    (400, Population("binary", 10, "strong", skewed="predictors"), (500, 200, 0, 0)),
    (100, Population("continuous", 10, "none"), (500, 0, 0, 0)),
    (100, Population("continuous", 10, "weak"), (500, 200, 200, 80)),
    (300, Population("continuous", 15, "strong"), (500, 200, 100, 0)),
    (300, Population("continuous", 10, "strong", skewed="predictors"), (500, 200, 0, 0)),
    (150, Population("continuous", 10, "strong", skewed="outcome"), (500, 200, 100, 0)),
    (100, Population("survival", 10, "none"), (300, 0, 0, 0)),
    (100, Population("survival", 10, "strong"), (300, 100, 0, 0)),
    (300, Population("survival", 10, "weak"), (300, 100, 0, 0)),
    (300, Population("survival", 10, "strong", skewed="predictors"), (300, 0, 0, 0)),
    (150, Population("multiclass", 10, "none"), (300, 0, 0, 0)),
    (300, Population("multiclass", 10, "strong"), (300, 100, 100, 0)),
    (300, Population("multiclass", 10, "strong", skewed="predictors"), (300, 0, 0, 0)),
)
MODELS = [
    Scenario(patients, population, counts[at], (model,))
    for at, model in enumerate((REGRESSION, "lasso", "knn", "forest"))
    for patients, population, counts in _SYNTHETIC
    if counts[at]
]

REAL = [
    Scenario(300, population, 150)
    for population in (
        real.DEATH,
        real.RELAPSE,
        real.INFARCT,
        real.INJURY,
        real.BREAST_CANCER,
        real.SPENDING,
        real.HEALTH,
    )
]

COMPETING = [
    Scenario(200, Population("competing", 10, "weak"), 150),
    Scenario(300, Population("competing", 10, "strong"), 150),
    Scenario(400, real.CIRCULATORY_DEATH, 150),
    Scenario(400, real.CIRCULATORY_DEATH, 80, ("lasso",), repeats=2),
]

ORDERED_AND_COUNTS = [
    Scenario(patients, population, studies, models, repeats=3)
    for patients, population, most in (
        (120, Population("ordinal", 10, "weak"), 200),
        (300, Population("ordinal", 10, "strong"), 200),
        (200, real.SEVERITY, 200),
        (300, real.STAGE, 200),
        (120, Population("count", 10, "weak"), 60),
        (300, Population("count", 10, "strong"), 60),
        (300, real.VISITS, 60),
        (200, real.STAY, 60),
    )
    for studies, models in ((most, (REGRESSION,)), (most // 2, ("flexible",)))
]

# The bootstrap's constants were set on other draws, and without the infarcts.
BOOTSTRAP = [
    Scenario(patients, population, studies, models, "bootstrap", resamples=RESAMPLES)
    for patients, population, studies, models in (
        (120, Population("binary", 10, "none"), 150, (REGRESSION,)),
        (160, WEAK, 150, (REGRESSION, "flexible")),
        (200, real.INJURY, 80, ("flexible",)),
        (160, STRONG, 150, (REGRESSION,)),
        (280, real.DEATH, 150, (REGRESSION,)),
        (280, real.INFARCT, 150, (REGRESSION,)),
        (280, real.INJURY, 150, (REGRESSION,)),
        (180, real.BREAST_CANCER, 150, (REGRESSION,)),
        (180, real.SPENDING, 150, (REGRESSION,)),
        (180, WEAK, 80, ("lasso", "knn")),
    )
]

CENTRES = [
    Scenario(150 * centres, replace(each, centres=centres), 300, scheme="groups")
    for each in (STRONG, real.INJURY)
    for centres in (3, 4, 8)
]

OTHER_SCHEMES = [
    *(
        Scenario(600, each, 200, scheme=scheme)
        for scheme in ("split", "temporal")
        for each in (STRONG, real.DEATH, real.BREAST_CANCER, real.SPENDING)
    ),
    *(Scenario(100, each, 120, scheme="loo") for each in (WEAK, real.DEATH, real.SPENDING)),
    Scenario(100, real.BREAST_CANCER, 100, scheme="loo"),
]

BOOSTING = [
    Scenario(200, population, 30, ("boosting",), folds=5, repeats=2) for population in (STRONG, real.DEATH)
]

# The default models, of which "best" is the one that is handed over.
HANDED_OVER = [
    Scenario(patients, population, 60, None, repeats=2)
    for patients, population in (
        (300, real.DEATH),
        (300, WEAK),
        (300, real.INJURY),
        (150, replace(STRONG, skewed="predictors")),
        (300, real.BREAST_CANCER),
        (200, real.SPENDING),
    )
]

# One repeat and 20 resamples leave the mean as it is. The three bootstrap schemes share their headline.
NOISE = [
    Scenario(100, Population("binary", 10, "none"), studies, (model,), scheme, repeats=1, resamples=20)
    for scheme in ("bootstrap", "cv", "loo", "split", "groups", "temporal")
    for model, studies in ((REGRESSION, 200), ("lasso", 60), (ModelSpec("knn", "1 neighbour", fixed=1), 100))
]

BLOCKS = {
    "models": MODELS,
    "real": REAL,
    "competing": COMPETING,
    "ordered-and-counts": ORDERED_AND_COUNTS,
    "bootstrap": BOOTSTRAP,
    "centres": CENTRES,
    "schemes": OTHER_SCHEMES,
    "boosting": BOOSTING,
    "handed-over": HANDED_OVER,
    "noise": NOISE,
}

"""How each model was built, for the Methods."""

from foldwise.errors import InputError
from foldwise.models import boosting, forest
from foldwise.models.learner import INNER_FOLDS
from foldwise.reporting.references import Citations
from foldwise.study import ModelSpec
from foldwise.validation.entries import Entry
from foldwise.validation.results import Results
from foldwise.wording import counted, listed

PATH = "on standardised predictors, by coordinate descent"
METHODS = {
    "logistic": ("fitted by maximum likelihood, without a penalty", ("rms",)),
    "linear": ("fitted by least squares, without a penalty", ("rms",)),
    "cox": ("fitted by partial likelihood, with Efron's method for ties", ("cox",)),
    "firth": ("fitted by Firth's penalised likelihood", ("firth",)),
    "lasso": (f"regression with an L1 penalty {PATH}", ("lasso", "glmnet")),
    "ridge": ("regression with an L2 penalty on standardised predictors", ("ridge",)),
    "elastic-net": (f"regression with equally mixed L1 and L2 penalties {PATH}", ("elastic-net", "glmnet")),
    "knn": ("by Euclidean distance between standardised predictors", ("knn",)),
    "tree": ("a single tree", ("tree",)),
    "forest": (f"{forest.TREES} trees", ("forest",)),
    "boosting": (f"trees of depth {boosting.DEPTH}, with a learning rate of {boosting.RATE}", ("boosting",)),
    "svm": ("with a radial kernel on standardised predictors", ("svm",)),
    "naive-bayes": ("taking the predictors as independent within each outcome", ("esl",)),
    "lda": ("with one covariance matrix for all outcomes", ("esl",)),
}
MOST_NAMES = 25


def in_sentence(label: str) -> str:
    """Such as "calibration slope", but still "Brier score" and "AUC"."""
    first = label.split(" ")[0].removesuffix("'s").removesuffix("’s")
    named = first in ("Brier", "Harrell", "Uno", "Cox", "Firth", "Nagelkerke") or not first[1:].islower()
    return label if named else label[0].lower() + label[1:]


def joined(parts: list[str]) -> str:
    """Unlike `listed`, it never shortens a part."""
    return " and ".join(filter(None, (", ".join(parts[:-1]), parts[-1])))


def names(items: tuple[str, ...] | list[str]) -> str:
    return listed(items, most=MOST_NAMES)


def describe_model(results: Results, model: Entry, cite: Citations) -> str:
    if not (model.learner and model.spec):
        use = "to rank patients only" if model.is_marker else "as given, without refitting"
        return f"{model.label}: an existing score or model, used {use}."
    method, sources = METHODS.get(model.learner.key, (in_sentence(model.learner.sentence).rstrip("."), ()))
    kind = f"{in_sentence(model.learner.label)}, " * (model.label != model.learner.label)
    sentences = [f"{model.label}: {kind}{method}{cite(*sources)}.", *_steps(model.spec, cite)]
    if model.spec.recalibrate or model.learner.needs_calibration:
        sentences.append("Its predictions were recalibrated on held-out patients within the training set.")
    return " ".join([*sentences, _tuning(results, model)]).strip()


def _steps(spec: ModelSpec, cite: Citations) -> list[str]:
    splines = [f"{name} ({knots} knots)" for name, knots in spec.splines.items()]
    steps = {
        f"It was given only {names(spec.predictors or ())}.": spec.predictors,
        f"Logarithms were taken of {names(spec.log)}.": spec.log,
        f"Restricted cubic splines were used for {names(splines)}{cite(*['rms'] * bool(splines))}.": splines,
        "It included the products "
        f"{names([' × '.join(pair) for pair in spec.interactions])}.": spec.interactions,
        "Missing values were filled in by chained regressions on the other predictors.": spec.imputation
        != "simple",
        f"Univariate score tests kept the strongest {counted(spec.screen or 0, 'predictor')}.": spec.screen,
        "Predictors were removed by backward selection on Akaike's criterion.": spec.backward,
    }
    return [sentence for sentence, used in steps.items() if used]


def _tuning(results: Results, model: Entry) -> str:
    assert model.learner and model.spec
    spec, hyperparameter, cohort = model.spec, model.learner.hyperparameter, results.plan.cohort
    if hyperparameter is None:
        return ""
    if spec.fixed is not None:
        return f"Its setting “{in_sentence(hyperparameter.label)}” was fixed at {spec.fixed:g}."
    try:
        tuning = results.final(model.key).tuning
    except InputError:
        return "It could not be fitted to all patients."
    assert tuning is not None
    how = f"in inner {INNER_FOLDS}-fold cross-validation"
    if spec.learner == "forest" and cohort.patients == len(cohort) and not (spec.screen or spec.backward):
        resampled = any(
            split.train is not None and len(split.train) >= len(cohort) for split in results.plan.splits
        )
        how = "out of bag" + f" (in a bootstrap sample, {how})" * resampled
    rule = (
        "the simplest within one standard error of the lowest"
        if spec.rule == "1se"
        else "the one with the lowest"
    )
    return (
        f"Of {len(tuning.grid)} values of “{in_sentence(hyperparameter.label)}”, {rule} "
        f"{in_sentence(tuning.loss_label)} {how} was chosen."
    )

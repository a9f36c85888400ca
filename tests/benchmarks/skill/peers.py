"""Other libraries' models, at their defaults. Each returns predictions by patient and output.

For a time to event, CatBoost and the explainable boosting machine predict the event by the horizon with
censoring weights. glmnet and mgcv fit a Cox model, or with competing events do as the others.
Counts get a Poisson loss, or in mgcv a negative binomial one. Only mgcv knows that levels are ordered.
"""

import subprocess
import tempfile
import warnings
from pathlib import Path

import numpy as np
import pandas as pd

from foldwise.models.recipe import RecipeBuilder
from foldwise.outcomes import OUTCOMES
from foldwise.study import ModelSpec

FAMILIES = {"continuous": "gaussian", "multiclass": "multinomial", "ordinal": "ordinal", "count": "poisson"}
EBM_BAGS = 4  # the one departure from a default: its 14 take up to a minute for each fit


def _labelled(training):
    """The rows whose outcome is known, their labels and their weights."""
    outcome = OUTCOMES[training.target.kind]
    y = training.y if outcome.per_class else outcome.family.labels(training)[0]
    weight = outcome.family.weights(training)
    return weight > 0, y, weight


def _predict(classifier, regressor, training, x, new_x):
    outcome, (known, y, weight) = OUTCOMES[training.target.kind], _labelled(training)
    model = classifier if outcome.predicts_risk else regressor
    model.fit(x[known], y[known], sample_weight=weight[known] if outcome.over_time else None)
    if not outcome.predicts_risk:
        return model.predict(new_x)[:, None]
    return model.predict_proba(new_x)[:, 0 if outcome.per_class else 1 :]


def _frame(cohort):
    columns = zip(cohort.predictors, cohort.x.T)
    return pd.DataFrame({p.name: values.astype(str) if p.levels else values for p, values in columns})


def catboost(training, new):
    from catboost import CatBoostClassifier, CatBoostRegressor

    categories = [predictor.name for predictor in training.predictors if predictor.levels]
    options = {"verbose": False, "thread_count": 1, "allow_writing_files": False, "cat_features": categories}
    loss = "Poisson" if training.target.kind == "count" else "RMSE"
    models = CatBoostClassifier(**options), CatBoostRegressor(loss_function=loss, **options)
    return _predict(*models, training, _frame(training), _frame(new))


def ebm(training, new):
    from interpret.glassbox import ExplainableBoostingClassifier, ExplainableBoostingRegressor

    types = ["nominal" if predictor.levels else "continuous" for predictor in training.predictors]
    options = {"feature_types": types, "n_jobs": 1, "outer_bags": EBM_BAGS}
    loss = "poisson_deviance" if training.target.kind == "count" else "rmse"
    models = ExplainableBoostingClassifier(**options), ExplainableBoostingRegressor(objective=loss, **options)
    with warnings.catch_warnings(action="ignore"):
        return _predict(*models, training, _frame(training), _frame(new))


def _in_r(package, training, new):
    """Gaps take the median or the commonest level, and categories become indicators."""
    target, (_, y, weight) = training.target, _labelled(training)
    recipe, z = RecipeBuilder(OUTCOMES[target.kind].family, ModelSpec(""), training).learn(training)
    varies = np.r_[False, recipe.gain > 0]
    family = FAMILIES.get(target.kind, "binomial")
    outcome = {"y": y, "weight": weight}
    if target.kind == "survival" and len(target.classes) == 2:
        family, outcome = "cox", {"y": training.y[:, 0], "weight": training.y[:, 1]}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        pd.DataFrame(outcome).to_csv(folder / "y.csv", index=False)
        for file, terms in (("x", z), ("new", recipe.apply(new.x))):
            pd.DataFrame(terms[varies].T).add_prefix("x").to_csv(folder / f"{file}.csv", index=False)
        script = Path(__file__).with_name("peers.R").resolve()
        subprocess.run(["Rscript", script, package, family, str(target.horizon or 0)], cwd=folder, check=True)
        return pd.read_csv(folder / "predicted.csv").to_numpy()


PEERS = {
    "CatBoost": catboost,
    "EBM": ebm,
    "glmnet": lambda training, new: _in_r("glmnet", training, new),
    "mgcv": lambda training, new: _in_r("mgcv", training, new),
}

"""Foldwise beside scikit-learn and R on the same synthetic data and folds, checking that the answers agree.

Name the work to run (script, paths, optimism, interval, forest); add --large for the slow 5,000 x 40 peers.
Needs Debian's r-cran-glmnet, r-cran-rms, r-cran-proc, r-cran-ranger and r-cran-jsonlite.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV, PredefinedSplit, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

import foldwise
from foldwise.folding import deal
from foldwise.models.fitting import fit, fit_path
from foldwise.outcomes import OUTCOMES
from foldwise.study import ModelSpec, Study, Validation
from foldwise.validation.plan import plan_for
from foldwise.validation.running import finish
from foldwise.workers import Workers
from tests.simulations.populations import Population

SMALL, LARGE, WIDE = (500, 15), (5_000, 40), (200, 2_000)


def cohort_of(size, kind="binary"):
    rng = np.random.default_rng(size)
    cohort = Population(kind, size[1], "strong").draw(size[0], rng)
    return replace(cohort, fold=deal(OUTCOMES[kind].strata(cohort), cohort.patient, 10, rng))


def frame_of(cohort):
    outcome = {"y": cohort.y} if cohort.y.ndim == 1 else {"time": cohort.y[:, 0], "y": cohort.y[:, 1]}
    return pd.concat(
        [pd.DataFrame(cohort.x).add_prefix("x"), pd.DataFrame({**outcome, "fold": cohort.fold})], axis=1
    )


def timed(work):
    """As on the R side: quick work is repeated for two seconds, and its best time counts."""
    times = []
    while sum(times) < 2:
        start = time.perf_counter()
        value = work()
        times.append(time.perf_counter() - start)
    return min(times), value


def in_r(work, cohort):
    with tempfile.TemporaryDirectory() as folder:
        data, out = Path(folder, "data.csv"), Path(folder, "out.json")
        frame_of(cohort).to_csv(data, index=False)
        command = ["Rscript", Path(__file__).with_suffix(".R"), work, data, out]
        subprocess.run(command, check=True, env=os.environ | {"OPENBLAS_NUM_THREADS": "1"})
        return json.loads(out.read_text())


def validated(cohort, models, jobs, scheme="cv"):
    """A whole run, up to the main table's figures with their intervals."""
    study = Study(models=tuple(map(ModelSpec, models)), validation=Validation(scheme, learning_curve=False))
    results = finish(plan_for(cohort, study), Workers(jobs))
    table = np.array(
        [[results.estimate(m, "validated", each).value for each in results.plan.outcome.main] for m in models]
    )
    return table[:, 0]


def script(size):
    cohort, models = cohort_of(size), ("logistic", "lasso", "knn", "forest")
    penalties = fit_path(OUTCOMES["binary"].learners["lasso"], ModelSpec("lasso"), cohort, 0).grid

    def tuned(model, name, values):
        steps = make_pipeline(StandardScaler(), model)
        return GridSearchCV(steps, {f"{steps.steps[-1][0]}__{name}": values}, scoring="neg_log_loss", cv=5)

    def usual():
        pipelines = (
            make_pipeline(StandardScaler(), LogisticRegression(C=np.inf)),
            tuned(LogisticRegression(l1_ratio=1, solver="liblinear"), "C", 1 / (0.9 * size[0] * penalties)),
            tuned(KNeighborsClassifier(), "n_neighbors", [9, 15, 25, 40, 65, 100, 160]),
            tuned(RandomForestClassifier(200, random_state=0), "min_samples_split", [10, 40, 160]),
        )
        folds = PredefinedSplit(cohort.fold)
        risks = [
            cross_val_predict(p, cohort.x, cohort.y, cv=folds, method="predict_proba", n_jobs=2)
            for p in pipelines
        ]
        return [
            np.mean([roc_auc_score(cohort.y[test], p[test, 1]) for _, test in folds.split()]) for p in risks
        ]

    yield (
        "Nested comparison, 2 cores",
        "scikit-learn",
        timed(usual),
        timed(lambda: validated(cohort, models, 2)),
        10,
        0.01,
    )


def paths(size):
    for kind, name in (("binary", "logistic"), ("continuous", "linear"), ("survival", "Cox")):
        cohort, lasso = cohort_of(size, kind), OUTCOMES[kind].learners["lasso"]
        peer = in_r(kind, cohort)
        deviance = 2 if kind == "binary" else 1

        def ours(cohort=cohort, lasso=lasso, peer=peer, deviance=deviance):
            fitted = fit(lasso, ModelSpec("lasso"), cohort, 0, grid=peer["lambda"], inner_folds=cohort.fold)
            return deviance * fitted.tuning.inner_loss.min() / peer["value"]

        yield f"10-fold lasso path, {name}", "cv.glmnet", (peer["seconds"], 1), timed(ours), 2, 0.002


def optimism(size):
    cohort = cohort_of(size)
    peer, ours = in_r("optimism", cohort), timed(lambda: validated(cohort, ["logistic"], 1, "bootstrap"))
    yield "Bootstrap optimism", "rms::validate", (peer["seconds"], peer["value"]), ours, 10, 0.005


def interval(size):
    cohort = cohort_of(size)
    peer, table = in_r("interval", cohort), frame_of(cohort)[["x0", "y"]]
    ours = timed(lambda: foldwise.score(table, "y", "x0").bootstrap_auc("x0", 2000).lower)
    yield "Bootstrap interval of an AUC", "pROC::ci.auc", (peer["seconds"], peer["value"]), ours, 10, 0.005


def forest(size):
    cohort = cohort_of(size)
    peer, ours = in_r("forest", cohort), timed(lambda: validated(cohort, ["forest"], 1))
    yield "Tuned forest, nested", "ranger", (peer["seconds"], peer["value"]), ours, 2, 0.01


def main(arguments):
    slow = [SMALL, LARGE] if "--large" in arguments else [SMALL]
    sizes = {
        script: slow,
        paths: [SMALL, LARGE, WIDE],
        optimism: [SMALL, LARGE],
        interval: [SMALL, LARGE],
        forest: slow,
    }
    chosen = [work for work in sizes if work.__name__ in arguments] or list(sizes)
    validated(cohort_of(SMALL), ("logistic", "lasso", "knn", "forest"), 2)  # loads the kernels
    print(
        "| Work | Size | Peer | Peer, s | Foldwise, s | Ratio | Target | Answers differ by |\n"
        + "|---" * 8
        + "|"
    )
    agree = True
    for work in chosen:
        for size in sizes[work]:
            for name, peer, (theirs, wanted), (ours, found), target, tolerance in work(size):
                gap = np.abs(np.subtract(found, wanted)).max()
                agree &= gap <= tolerance
                print(
                    f"| {name} | {size[0]:,} x {size[1]:,} | {peer} | {theirs:.3g} | {ours:.3g} | "
                    f"{theirs / ours:.1f}x "
                    f"| {target}x | {gap:.4f}{'' if gap <= tolerance else f' (over {tolerance})'} |",
                    flush=True,
                )
    return 0 if agree else 1


if __name__ == "__main__":
    with threadpool_limits(1, "blas"):
        sys.exit(main(sys.argv[1:]))

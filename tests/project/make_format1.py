"""Remakes the files of format 1 from synthetic data: python -m tests.project.make_format1

They stand for what users have on their disks. Once the format is released, do not run this again.
"""

import json
from dataclasses import replace
from pathlib import Path

from foldwise.project.studies import Project, save_project
from tests.project.synthetic import KINDS, every_model, patients, usual

FOLDER = Path(__file__).parent / "format1"
NEW_PATIENTS = 6


def digits(comparison):
    """What a reopened run must show and predict."""
    results, new = comparison.results, patients(2).head(NEW_PATIENTS)
    return {
        "estimates": {
            f"{model} {column.key} {measure.key}": vars(results.estimate(model, column.key, measure))
            for model in comparison.models
            for column in results.main_columns
            for measure in results.plan.outcome.main
        },
        "predictions": {
            model.key: comparison.predict(new, model.key).drop(columns="Caution").to_numpy().tolist()
            for model in results.plan.candidates
        },
    }


def main():
    runs = [every_model("binary"), *map(usual, KINDS)]
    last = runs[-1].results.plan
    project = Project(last.prepared.table, last.prepared.external_table, replace(last.study, seed=1))
    save_project(FOLDER / "study.foldwise", replace(project, runs=tuple(run.results for run in runs)))
    usual("binary").model("logistic").save(FOLDER / "model.foldwise-model")
    patients(2).head(NEW_PATIENTS).to_csv(FOLDER / "new_patients.csv", index=False)
    (FOLDER / "expected.json").write_text(json.dumps([digits(run) for run in runs]) + "\n")


if __name__ == "__main__":
    main()

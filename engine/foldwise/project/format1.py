"""The upgrade of format 1, which Foldwise 0.1.0 wrote, to format 2.

A field that format 1 lacks takes its default. One that has been renamed or reshaped is translated here.
"""

from dataclasses import asdict
from typing import Any

import numpy as np
from numpy.typing import NDArray

from foldwise.data.interview import subjects
from foldwise.errors import Subject, Topic
from foldwise.project.codec import Json

# Format 1 named each part of a model by its class at the time.
MODEL_TAGS = {
    "Boosted": "boosted-trees",
    "Forest": "forest",
    "Incidence": "cause-specific-cox",
    "Linear": "linear",
    "Neighbours": "neighbours",
    "Quadratic": "quadratic",
    "SupportVectors": "support-vectors",
}
UNSCREENED = "the release that first saved it kept values of single patients in such models"
MEDIAN = {"missing": "median"}
BY_CHOICE = ("You switched it off.", "It is not among the chosen predictors.")


def upgrade(kind: str, contents: Json, pools: dict[str, NDArray[Any]]) -> Json:
    """Adds to `pools` the arrays that format 1 kept as lists."""
    steps = _Upgrade()
    root = steps.study(contents) if kind == "study" else _model(contents)
    rows = np.array(steps.word_rows, dtype=np.int64)
    pools["word rows"] = rows
    return {"root": root, "shared": steps.shared}


class _Upgrade:
    def __init__(self) -> None:
        self.shared: list[Json] = []
        self.word_rows: list[int] = []

    def share(self, record: Json) -> int:
        self.shared.append(record)
        return len(self.shared) - 1

    def study(self, saved: Json) -> Json:
        _keep_kinds(saved)
        tables = [self.share(table["values"] | {"columns": self.columns(table)}) for table in saved["tables"]]
        data = [self.prepared(each, tables) for each in saved["data"]]
        return {
            "table": tables[0],
            "external": None if saved["external"] is None else tables[saved["external"]],
            "study": _study(saved["study"]),
            "runs": [self.run(run, data[run["data"]]) for run in saved["runs"]],
        }

    def columns(self, table: Json) -> list[int]:
        values, readings = _rows(table["arrays"]["values"]), iter(_rows(table["arrays"]["readings"]))
        return [
            self.share(
                column
                | {
                    "values": own,
                    "words": {word: self.rows_of_word(rows) for word, rows in column["words"].items()},
                    "readings": {reading: next(readings) for reading in column["readings"]},
                }
            )
            for column, own in zip(table["values"]["columns"], values, strict=True)
        ]

    def rows_of_word(self, rows: list[int]) -> Json:
        place = {"pool": "word rows", "start": len(self.word_rows), "shape": [len(rows)]}
        self.word_rows += rows
        return place

    def prepared(self, saved: Json, tables: list[int]) -> int:
        table, external = tables[saved["table"]], saved["external_table"]
        columns = (*self.shared[table]["columns"], *self.columns(saved["settled"]))
        by_name = {self.shared[column]["name"]: column for column in columns}
        return self.share(
            {
                "table": table,
                "external_table": None if external is None else tables[external],
                "choices": saved["choices"] | MEDIAN,
                "cohort": self.cohort(saved["cohort"]),
                "external": saved["external"] and self.cohort(saved["external"]),
                "columns": [
                    {
                        "column": by_name[name],
                        "type": type,
                        "role": role,
                        "reason": reason,
                        "by_choice": reason in BY_CHOICE,
                    }
                    for name, type, role, reason in saved["columns"]
                ],
                "notices": saved["notices"],
                "questions": [],
                "answered": [each | {"question": _question(each["question"])} for each in saved["answered"]],
                "flow": saved["flow"],
                "external_flow": saved["external_flow"],
                "suggestions": [],
            }
        )

    def cohort(self, saved: Json) -> int:
        return self.share(saved | {"target": _target(saved["target"])} | MEDIAN)

    def run(self, saved: Json, prepared: int) -> Json:
        data, splits = self.shared[prepared], [self.share(split) for split in saved["splits"]]
        kind = self.shared[data["cohort"]]["target"]["kind"]
        plan = {
            "study": _study(saved["study"]),
            "cohort": data["cohort"],
            "external": data["external"],
            "scheme": saved["scheme"],
            "design": saved["design"] | {"splits": [splits[at] for at in saved["designed"]]},
            "models": [_entry(entry, kind) for entry in saved["models"]],
            "splits": splits,
            "notices": saved["notices"],
            "prepared": prepared,
        }
        return {
            "plan": plan,
            "folds": [
                fold | {"fitted": fold["fitted"] and _fitted(fold["fitted"])} for fold in saved["folds"]
            ],
            "seconds": saved["seconds"],
            "record": {"software": saved["software"], "estimates": saved["estimates"]},
            "estimates_only": True,
        }


def _rows(place: Json) -> list[Json]:
    """Where each row of a matrix lies."""
    count, *row = place["shape"]
    return [place | {"start": place["start"] + at * row[0], "shape": row} for at in range(count)]


def _keep_kinds(saved: Json) -> None:
    """A count was an amount and ordered levels were classes. Run again, the study must stay what it was."""
    studies = (saved["study"], *(run["study"] for run in saved["runs"]))
    everywhere = [*(study["data"] for study in studies), *(each["choices"] for each in saved["data"])]
    for each in saved["data"]:
        analysed, kind = dict(each["choices"]), each["cohort"]["target"]["kind"]
        asked = any(subject.topic is Topic.KIND for _, subject in subjects(analysed["answers"]))
        if kind in ("continuous", "multiclass") and not asked:
            for choices in everywhere:
                if choices == analysed:
                    choices["kind"] = kind


def _study(saved: Json) -> Json:
    return saved | {
        "models": saved["models"] and [_spec(spec) for spec in saved["models"]],
        "data": saved["data"] | MEDIAN,
    }


def _spec(saved: Json) -> Json:
    """The median was the default of each model, and is now the choice of the study."""
    return saved | {"imputation": None} if saved.get("imputation") == "simple" else saved


def _question(saved: Json) -> Json:
    question = dict(saved)
    if (subject := Subject.of(question.pop("id"))) is None:
        raise ValueError("No question has such an id.")
    return question | {"subject": asdict(subject)}


def _target(saved: Json) -> Json:
    """A class of several values was kept only as its label."""
    if saved["kind"] not in ("binary", "survival"):
        return saved
    return saved | {"members": [label.split(" or ") for label in saved["classes"]]}


def _entry(saved: Json, kind: str) -> Json:
    entry, spec = dict(saved), saved["spec"]
    entry["ink"] = {"series": entry.pop("series")}
    return entry | {"spec": spec and _spec(spec), "learner": spec and f"{kind}/{spec['learner']}"}


def _fitted(saved: Json) -> Json:
    def part(value: Json) -> Json:
        match value:
            case list():
                return [part(item) for item in value]
            case {"array": name}:
                return saved["arrays"][name]
            case {"float": text}:
                return text
            case {"type": name, "fields": fields}:
                tag = {"tag": MODEL_TAGS[name]} if name in MODEL_TAGS else {}
                return {field: part(item) for field, item in fields.items()} | tag
        return value

    fitted = part(saved["values"])
    return fitted | {"target": _target(fitted["target"])}


def _model(saved: Json) -> Json:
    card, fitted = dict(saved["card"]), _fitted(saved["fitted"])
    tags = {part["tag"] for part in (fitted["model"], *fitted["adjustments"])}
    texts = any(rule["test"] in ("is", "is not") for rule in card["choices"]["filters"])
    risky = card.pop("holds_patient_values") or texts or tags & {"forest", "cause-specific-cox"}
    return {"card": card | {"disclosures": [UNSCREENED] if risky else []}, "fitted": fitted}

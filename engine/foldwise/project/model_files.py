"""The model file: one final model, without the patient table."""

from collections.abc import Iterable
from pathlib import Path

from foldwise.prediction.final import FinalModel
from foldwise.project.archive import read_archive, write_archive


def save_model(path: Path, model: FinalModel, inputs: Iterable[Path] = ()) -> None:
    write_archive(path, "model", model, inputs)


def open_model(path: Path) -> FinalModel:
    return read_archive(path, "model", FinalModel)

"""The model file: one final model, without the patient table."""

from collections.abc import Iterable
from pathlib import Path

from foldwise.errors import InputError
from foldwise.prediction.final import FinalModel
from foldwise.project.archive import holds_study, read_archive, write_archive
from foldwise.project.writing import check_target


def check_model_target(path: Path, inputs: Iterable[Path] = ()) -> None:
    check_target(path, inputs)
    if holds_study(path):
        raise InputError(f"{path.name} holds a study, which a model must not replace. Choose another name.")


def save_model(path: Path, model: FinalModel, inputs: Iterable[Path] = (), *, consent: bool = False) -> None:
    model.check_consent(consent)
    check_model_target(path)
    write_archive(path, "model", model.for_sharing(), inputs)


def open_model(path: Path) -> FinalModel:
    return read_archive(path, "model", FinalModel)

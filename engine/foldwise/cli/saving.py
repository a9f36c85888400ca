"""The files that a command is asked to write."""

import sys
import warnings
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path

from foldwise.api import Comparison, Model
from foldwise.errors import InputError
from foldwise.project import HOLDS_PATIENTS
from foldwise.project.model_files import check_model_target
from foldwise.project.writing import check_target


def tell(text: str) -> None:
    """Beside the result, so that --json stays one object."""
    print(text, file=sys.stderr)


def check_files(arguments: Namespace, inputs: Sequence[Path]) -> None:
    """Before the run, so that a slip in a name costs no time."""
    files = [getattr(arguments, name, None) for name in ("save", "save_model", "recalibrate")]
    calculators = getattr(arguments, "calculator", [])
    targets = [path.resolve() for path in (*files, *arguments.report, *calculators) if path]
    if len(set(targets)) < len(targets):
        raise InputError("Two of the files to write have the same name. Give each its own.")
    study, *models = files
    if study:
        check_target(study, inputs)
    for path in filter(None, models):
        check_model_target(path, inputs)
    if arguments.script and arguments.script.is_file():
        raise InputError(f"{arguments.script.name} is a file. --script needs the name of a folder.")
    for path in calculators:
        from foldwise.reporting.calculator import check_calculator_target

        check_calculator_target(path, inputs)
    if arguments.patient_predictions and not arguments.report:
        raise InputError("--patient-predictions adds a file to a report. Also give --report FOLDER.")
    for path in arguments.report:
        from foldwise.reporting.export import Wishes, check_export

        check_export(
            path, Wishes(dpi=arguments.dpi, patient_predictions=arguments.patient_predictions), inputs
        )


def save_study(comparison: Comparison, arguments: Namespace) -> None:
    if path := getattr(arguments, "save", None):
        comparison.save(path)
        tell(f"Saved {path}. {HOLDS_PATIENTS}")


def write_files(comparison: Comparison, arguments: Namespace) -> None:
    save_study(comparison, arguments)
    for path in arguments.report:
        with warnings.catch_warnings(record=True) as omissions:
            comparison.report(
                path,
                dpi=arguments.dpi,
                patient_predictions=arguments.patient_predictions,
                threshold=arguments.threshold,
                beta=arguments.beta,
                views=arguments.view,
                figures=dict(arguments.figure),
                greyscale=arguments.greyscale,
            )
        tell(" ".join([f"Wrote {path}.", *(str(omission.message) for omission in omissions)]))
    if arguments.script:
        comparison.script(arguments.script)
        tell(
            f"Wrote {arguments.script / 'analysis.R'}. Its folder holds patient data: keep it as you would "
            "the data file."
        )
    if path := getattr(arguments, "save_model", None):  # last, since it may need consent
        save_model(comparison.model(), path, arguments)
    if hasattr(arguments, "save_model") and arguments.calculator:
        write_calculators(comparison.model(), arguments)


def write_calculators(model: Model, arguments: Namespace) -> None:
    for path in arguments.calculator:
        model.calculator(path, allow_patient_values=arguments.allow_patient_values)
        tell(f"Wrote {path}, a calculator for {model.final.card.label}.")


def save_model(model: Model, path: Path, arguments: Namespace) -> None:
    model.save(path, allow_patient_values=arguments.allow_patient_values)
    tell(f"Saved {model.final.card.label} as {path}. {model.final.privacy}")

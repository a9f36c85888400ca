"""The options of each command."""

from argparse import ArgumentParser
from pathlib import Path
from typing import get_args

from foldwise.choices import Handling
from foldwise.cli import syntax
from foldwise.study import DEFAULT_SEED, MethodSet
from foldwise.version import VERSION


def parser() -> ArgumentParser:
    root = ArgumentParser("foldwise", description="Compare clinical prediction models, honestly and offline.")
    root.add_argument("--version", action="version", version=f"Foldwise {VERSION}")
    commands = root.add_subparsers(dest="command", required=True)

    compare = commands.add_parser("compare", help="fit models and estimate how they will do on new patients")
    for add in (_table, _outcome, _predictors, _models, _output, _study_file, _final_model):
        add(compare)

    score = commands.add_parser("score", help="evaluate risks that someone else's model gave")
    for add in (_table, _outcome, _output, _study_file):
        add(score)
    score.add_argument(
        "--predictions",
        required=True,
        type=syntax.names,
        metavar="A,B",
        help="columns of risks, points or markers",
    )
    score.add_argument("--resamples", type=int, metavar="B", help="give the AUC a bootstrap interval")

    inspect = commands.add_parser("inspect", help="show how a table is read")
    for add in (_table, _preparing):
        add(inspect)
    _revising(
        commands.add_parser("update", help="run a saved study again, on a newer file or as an earlier run")
    )
    runs = commands.add_parser("runs", help="set the runs of a saved study side by side, or name one")
    _saved(runs)
    runs.add_argument("--name", help="give that run this name, and save the study")
    runs.add_argument("--json", action="store_true", help="print one JSON object")
    report = commands.add_parser("report", help="show or export a saved study, without fitting again")
    for add in (_saved, _output, _final_model):
        add(report)
    report.add_argument("--json", action="store_true", help="print one JSON object")
    predict = commands.add_parser("predict", help="predict new patients with a saved study or model")
    validate = commands.add_parser(
        "validate", help="test a saved model on other patients, and recalibrate it"
    )
    for command in (predict, validate):
        for add in (_saved, _table, _answers):
            add(command)
        command.add_argument("--model", metavar="KEY", help="of a study's models; else the one handed over")
    predict.add_argument("--out", required=True, type=Path, metavar="FILE", help="ending in .csv or .xlsx")
    validate.add_argument("--prevalence", type=syntax.number, metavar="P", help="for a case-control sample")
    validate.add_argument(
        "--recalibrate", type=Path, metavar="FILE", help="save the model recalibrated on DATA"
    )
    _sharing(validate)
    _output(validate)
    return root


def _saved(command: ArgumentParser) -> None:
    command.add_argument("study", type=Path, metavar="STUDY", help="a file that Foldwise saved")
    command.add_argument("--run", metavar="N|NAME", help="of a study's runs; else the last that finished")


def _revising(command: ArgumentParser) -> None:
    command.add_argument("study", type=Path, metavar="STUDY", help="a study that Foldwise saved")
    command.add_argument("data", nargs="?", metavar="DATA", help="the newer file; else the study's own table")
    command.add_argument("--run", metavar="N|NAME", help="take that run's settings; else the study's own")
    command.add_argument("--json", action="store_true", help="print one JSON object")
    for add in (_answers, _output, _study_file, _final_model):
        add(command)


def _preparing(command: ArgumentParser) -> None:
    add = command.add_argument_group("preparing the data (each is repeatable)").add_argument
    add("--compute", action="append", default=[], metavar="'NAME = FORMULA'", help="add a computed column")
    add("--correct", action="append", default=[], metavar="'COL = VALUE where ID = X'", help="correct a cell")


def _answers(command: ArgumentParser) -> None:
    command.add_argument(
        "--answer", action="append", default=[], type=syntax.answer, metavar="ID=CHOICE", help="repeatable"
    )


def _study_file(command: ArgumentParser) -> None:
    command.add_argument(
        "--save", type=Path, metavar="STUDY", help="a .foldwise file; it holds the patient data"
    )
    command.add_argument("--name", default="", help="of this run, in the study")


def _final_model(command: ArgumentParser) -> None:
    add = command.add_argument_group("final model").add_argument
    add("--final-model", metavar="KEY", help="hand over this model in place of the one that Foldwise chooses")
    add("--save-model", type=Path, metavar="FILE", help="a .foldwise-model file, without the patient table")
    _sharing(command)


def _sharing(command: ArgumentParser) -> None:
    command.add_argument(
        "--calculator",
        action="append",
        default=[],
        type=Path,
        metavar="FILE",
        help="the model as a web page (.html) or a workbook (.xlsx) to hand out; repeatable",
    )
    command.add_argument(
        "--allow-patient-values",
        action="store_true",
        help="write a model even if it holds single patients' values",
    )


def _table(command: ArgumentParser) -> None:
    command.add_argument("data", metavar="DATA", help="CSV, text, Excel, ODS, SPSS, Stata or SAS file")
    command.add_argument("--json", action="store_true", help="print one JSON object")
    add = command.add_argument_group("reading (decided from the file unless given)").add_argument
    add("--sheet")
    add("--encoding")
    add("--separator")
    add("--decimal", choices=[".", ","])
    add("--header-row", type=int, metavar="N", help="0 if there is none")


def _outcome(command: ArgumentParser) -> None:
    _preparing(command)
    add = command.add_argument_group("outcome and patients").add_argument
    add("--outcome", required=True, metavar="COL")
    add(
        "--kind",
        help="where it is not recognised: binary, continuous, count, multiclass, ordinal or survival",
    )
    add("--event", action="append", default=[], metavar="VALUE", help="what counts as the event; repeatable")
    add("--cutoff", type=syntax.cutoff, metavar="'>=5'", help="make a yes/no outcome from a number")
    add("--time", metavar="COL", help="follow-up time for a time to an event; exposure time for a count")
    add(
        "--horizon", type=syntax.number, metavar="T", help="predict the risk by this time, or the count in it"
    )
    add(
        "--follow-up",
        type=syntax.names,
        default=(),
        metavar="START,EVENT,LAST",
        help="work out the outcome and its time in days from these columns of dates",
    )
    add("--cut-at-horizon", action="store_true", help="censor all follow-up at the horizon")
    add("--prevalence", type=syntax.number, metavar="P", help="the true one, for a case-control sample")
    add("--patient", metavar="COL", help="rows with the same value are one patient")
    add("--centre", metavar="COL")
    add(
        "--filter",
        action="append",
        default=[],
        metavar="'age>=18'",
        help="repeatable",
    )
    add(
        "--columns",
        type=syntax.column_choices,
        default={},
        metavar="JSON",
        help="types, missing codes, levels, valid ranges, labels and units",
    )
    _answers(command)


def _predictors(command: ArgumentParser) -> None:
    group = command.add_argument_group("predictors")
    either = group.add_mutually_exclusive_group()
    either.add_argument("--predictors", type=syntax.names, metavar="A,B", help="these and no others")
    either.add_argument("--exclude", type=syntax.names, default=(), metavar="A,B")
    group.add_argument(
        "--scores", type=syntax.names, default=(), metavar="A,B", help="existing scores to rank too"
    )
    group.add_argument(
        "--added-value", type=syntax.names, default=(), metavar="A,B", help="ask what these add to the others"
    )
    group.add_argument(
        "--missing", default="regression", choices=get_args(Handling), help="how gaps are handled"
    )
    group.add_argument("--imputations", type=int, metavar="M", help="else the percentage of incomplete rows")


def _models(command: ArgumentParser) -> None:
    add = command.add_argument_group("models and validation").add_argument
    add(
        "--models",
        type=syntax.models,
        metavar="LIST",
        help="such as logistic,lasso:rule=1se,knn:fixed=1,forest",
    )
    add("--validation", default="cv", metavar="cv|loo|split|bootstrap|632|632plus|groups|temporal|apparent")
    add("--methods", default="foldwise", choices=get_args(MethodSet), help="standard: published ones only")
    add("--external", metavar="FILE", help="also validate the final models on these patients")
    add(
        "--correct-external",
        action="append",
        default=[],
        metavar="'...'",
        help="like --correct, for that file",
    )
    add("--date", metavar="COL", help="for temporal validation")
    add("--folds", type=int, metavar="K")
    add("--repeats", type=int, metavar="R")
    add("--resamples", type=int, metavar="B")
    add("--fold-column", metavar="COL", help="use these folds")
    add("--learning-curve", action="store_true")
    add("--seed", type=int, default=DEFAULT_SEED, metavar="N")
    add("--jobs", type=int, metavar="N", help="cores to use; it changes no digit")
    add("--cluster", metavar="ADDRESS", help="send the fits, and so the patients, to this Dask scheduler")


def _output(command: ArgumentParser) -> None:
    add = command.add_argument_group("output").add_argument
    add(
        "--report",
        action="append",
        default=[],
        type=Path,
        metavar="FILE",
        help=".docx, .html, .pdf or .xlsx; a folder gets them all, and the figures; repeatable",
    )
    add("--dpi", type=int, default=300, choices=[300, 600], help="of the folder's PNG and TIFF figures")
    add("--patient-predictions", action="store_true", help="add each patient's predictions to the folder")
    add(
        "--script", type=Path, metavar="FOLDER", help="an R script that checks the figures, with patient data"
    )
    add("--greyscale", action="store_true", help="draw the report's figures in grey")
    add(
        "--figure",
        action="append",
        default=[],
        type=syntax.figure,
        metavar="KEY[:SETTING=VALUE]",
        help="such as decision-curve:x=0,0.4:hide=Lasso+Random forest:title=Net benefit; repeatable",
    )
    add("--threshold", type=syntax.number, metavar="T", help="add sensitivity, PPV and the like at this risk")
    add("--beta", type=syntax.number, default=2.0, metavar="B", help="of F-beta at that threshold (2)")
    add(
        "--view",
        action="append",
        default=[],
        type=syntax.view,
        metavar="KEY[:SETTING=VALUE]",
        help="repeatable",
    )

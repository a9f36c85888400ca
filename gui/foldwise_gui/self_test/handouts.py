"""What leaves with a model: its calculators and the R script. Both are made from bundled templates."""

import json
import re
from pathlib import Path
from zipfile import ZipFile

from foldwise.api import Comparison
from foldwise_gui.self_test.checks import expect

MODEL_IN_PAGE = re.compile(r'<script type="application/json" id="model">(.*?)</script>')


def calculator(comparison: Comparison, key: str, folder: Path) -> object:
    """The model as the web page holds it."""
    page, workbook = folder / "calculator.html", folder / "calculator.xlsx"
    for file in (page, workbook):
        comparison.calculator(file, key, allow_patient_values=True)
    with ZipFile(workbook) as sheets:
        expect(b"<f>" in sheets.read("xl/worksheets/sheet1.xml"), f"the workbook of {key} has formulas")
    model = MODEL_IN_PAGE.search(page.read_text("utf-8"))
    expect(model, f"the web calculator of {key} holds its model")
    assert model
    return json.loads(model[1])


def script(comparison: Comparison, folder: Path) -> int:
    """How many lines of R were written."""
    comparison.script(folder)
    return len((folder / "analysis.R").read_text("utf-8").splitlines())

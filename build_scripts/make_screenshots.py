"""Takes the pictures of the help and the README: .venv/bin/python -m build_scripts.make_screenshots"""

import gc
import os
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image, ImageQt
from PySide6.QtCore import QPoint, QRect
from PySide6.QtWidgets import QLineEdit, QWidget

from build_scripts.dev import ROOT
from foldwise_gui import theme
from foldwise_gui.data_tab.new_column import NewColumn
from foldwise_gui.data_tab.recipes import Bmi
from foldwise_gui.help import PAGES
from foldwise_gui.self_test.driving import Driver, driven
from foldwise_gui.window import DATA, MODELS
from foldwise_gui.worker import Job
from foldwise_resources.catalogue import EXAMPLES

LAPTOP, NARROW = (1366, 768), (1060, 700)  # the help's pages are narrow, so it gets parts of a small window
SETTLING = 600  # milliseconds
WITH_A_QUESTION = ROOT / "tests/files/trap_999.csv"
WITH_HEIGHTS = ROOT / "tests/files/study_chest_pain.xlsx"
NUMBERS = {"age": 78, "bmi": 26, "creatinine": 140, "ejection_fraction": 30, "nt_probnp": 3200}
NUMBERS |= {"sodium": 136, "systolic_bp": 115}


def take(driver: Driver, file: Path, *parts: QWidget) -> None:
    """The smallest rectangle that holds the parts, once nothing is left to draw."""
    driver.pause(SETTLING)
    driver.wait(lambda: not any(job.running for job in driver.window.findChildren(Job)))
    driver.pause(SETTLING)
    window, area = parts[0].window(), QRect()
    for part in parts:
        area |= QRect(part.mapTo(window, QPoint()), part.size())
    picture = ImageQt.fromqpixmap(window.grab(area.adjusted(-4, -4, 4, 4) & window.rect())).convert("RGB")
    picture.quantize(256, Image.Quantize.MAXCOVERAGE, 2, dither=Image.Dither.NONE).save(file, optimize=True)


def tour(driver: Driver) -> None:
    window = driver.window
    theme.choose("Light")
    window.showNormal()
    window.resize(*NARROW)
    welcome = window.data_tab.welcome
    take(driver, PAGES / "start.png", welcome.open.parentWidget() or welcome, *welcome.examples.values())
    window.open_path(WITH_A_QUESTION)
    driver.wait(driver.is_idle)
    page = window.data_tab.loaded
    driver.press(page.outcome.confirm)
    take(driver, PAGES / "outcome.png", page.outcome, page.checks)
    window.session.may_discard = lambda: True
    window.open_path(WITH_HEIGHTS)
    driver.wait(driver.is_idle)
    window.session.choose_data(answers={"value:Height (cm)": "x100"})
    driver.wait(driver.is_idle)
    recipe = NewColumn(page.columns, Bmi)
    recipe.resize(740, 500)
    recipe.open()
    take(driver, PAGES / "new-column.png", recipe)
    recipe.reject()
    window.data_tab.opener.try_example(EXAMPLES[0])
    driver.wait(driver.is_idle)
    window.tabs.setCurrentIndex(MODELS)
    take(driver, PAGES / "models.png", window.models_tab.learners)
    window.resize(*LAPTOP)
    window.tabs.setCurrentIndex(DATA)
    take(driver, PAGES / "columns.png", page.columns)
    driver.press(window.compare_bar.button)
    take(driver, ROOT / "docs/screenshot.png", window)
    take(driver, PAGES / "results.png", window.results_tab.overview)
    driver.press(window.results_tab.calculator, until=lambda: window.files.calculator)
    assert window.files.calculator
    for name, field in window.files.calculator.patient.fields.items():
        if isinstance(field, QLineEdit):
            field.insert(str(NUMBERS[name]))
        else:
            field.setCurrentIndex(2)
            field.chosen.emit(field.value)
    take(driver, PAGES / "patient.png", window.files.calculator)


def main() -> None:
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    gc.disable()  # as the application does
    with TemporaryDirectory() as folder, driven(Path(folder)) as driver:
        tour(driver)


if __name__ == "__main__":
    main()

"""The first example as a clinician would go through it: compare, export, save, reopen, predict."""

import threading
from pathlib import Path

import docx
from PySide6.QtGui import QImage

from foldwise.api import Comparison
from foldwise.workers import cores
from foldwise_gui.self_test.checks import expect
from foldwise_gui.self_test.driving import Driver, driven
from foldwise_resources.catalogue import EXAMPLES

SIGNATURES = {
    ".docx": b"word/document.xml",
    ".xlsx": b"xl/workbook.xml",
    ".html": b"<table",
    ".pdf": b"%PDF",
    ".svg": b"<svg",
    ".png": b"PNG",
    ".tiff": b"II*",
}
SECTIONS = {"Abstract", "Introduction", "Methods", "Results", "Discussion", "References", "Supplement"}


def through_the_window(folder: Path) -> dict[str, object]:
    with driven(folder) as driver:
        window = driver.window
        driver.press(window.data_tab.welcome.examples[EXAMPLES[0].key])
        at_once = _compare(driver)
        estimates, verdict = _shown(driver)
        report = _export(driver)

        study = folder / "example.foldwise"
        window.files.study.path = study  # as if chosen in the system's dialog, which cannot be driven
        window.files.save.trigger()
        driver.wait(driver.is_idle)
        saved = driver.session.run
        window.open_path(study)
        driver.wait(driver.is_idle)
        expect(driver.session.run is not saved, "the saved study opens")
        expect(_shown(driver) == (estimates, verdict), "the reopened study shows the same results")

        driver.press(window.results_tab.calculator, until=lambda: window.files.calculator)
        window.menus.show_help()
        expect(window.menus.viewer and window.menus.viewer.page.toPlainText(), "the help opens")
    return {"cores": str(at_once), "verdict": verdict, "estimates": estimates, "report": report}


def _compare(driver: Driver) -> int:
    """How many fits ran at once."""
    most = 0

    def watch() -> bool:
        nonlocal most
        most = max(most, sum(thread.name.startswith("foldwise-fit") for thread in threading.enumerate()))
        return driver.is_idle()

    driver.press(driver.window.compare_bar.button, until=watch)
    expect(most >= min(2, cores()), "the comparison uses several cores")
    return most


def _shown(driver: Driver) -> tuple[object, str]:
    run, page = driver.session.run, driver.window.results_tab.overview
    assert run and run.results
    expect(run.results.complete, "the comparison finishes")
    expect(all(card.isVisible() and card.view.figure for card in page.cards), "the curves are on screen")
    return Comparison(run.results).to_dict()["models"], page.verdict.headline.text()


def _export(driver: Driver) -> dict[str, int]:
    driver.press(driver.window.results_tab.export)
    exporter = driver.window.files.exporter
    assert exporter
    exporter.patients.setChecked(True)
    driver.press(exporter.start)
    found = {}
    for suffix, signature in SIGNATURES.items():
        files = list(exporter.folder.rglob(f"*{suffix}"))
        expect(
            files and all(signature in file.read_bytes() for file in files), f"{suffix} files are exported"
        )
        found[suffix] = len(files)
    for suffix in (".png", ".tiff"):
        picture = QImage(str(min(exporter.folder.rglob(f"*{suffix}"))))
        expect(not picture.allGray(), f"a {suffix} figure has something drawn on it")
    word = docx.Document(str(exporter.folder / "report.docx"))
    expect(word.tables and word.inline_shapes, "the Word report has tables and figures")
    expect({each.text for each in word.paragraphs} >= SECTIONS, "the Word report is a whole manuscript")
    return found | {"tables": len(word.tables), "figures": len(word.inline_shapes)}

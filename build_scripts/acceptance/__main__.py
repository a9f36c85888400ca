"""Installs the download in dist/, uses it and uninstalls it, leaving screenshots in build/acceptance."""

import argparse
import os
import shutil
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

import docx
from PIL import ImageGrab

from build_scripts.acceptance import on_linux, on_windows
from build_scripts.acceptance.computer import Computer
from build_scripts.installers.self_test import self_test
from build_scripts.installers.tools import BUILD, emptied, need
from foldwise_resources.catalogue import EXAMPLES

COMPUTERS = {"windows": on_windows.computer, "linux": on_linux.computer}
PATIENCE = 120
SETTLING = 15

Checks = Iterator[tuple[str, bool]]


def window_is_shown() -> bool:
    search = ["xdotool", "search", "--onlyvisible", "--name", "Foldwise"]
    return subprocess.run(search, capture_output=True).returncode == 0


def seconds_to_window(computer: Computer, study: Path | None = None, picture: Path | None = None) -> float:
    started = time.monotonic()
    with computer.opened(study):
        while not window_is_shown():
            if time.monotonic() - started > PATIENCE:
                raise SystemExit(f"No window appeared within {PATIENCE} s.")
            time.sleep(0.02)
        seconds = time.monotonic() - started
        if picture:
            time.sleep(SETTLING)
            ImageGrab.grab(xdisplay=os.environ["DISPLAY"]).save(picture)
            if not window_is_shown():
                raise SystemExit("The window closed by itself.")
    return seconds


def files_in(folder: Path) -> dict[Path, int]:
    return {file: file.stat().st_mtime_ns for file in folder.rglob("*") if not file.is_dir()}


def use(computer: Computer, evidence: Path) -> Checks:
    prepared = files_in(computer.kernels)
    seconds_to_window(computer, picture=evidence / "first-start.png")
    seconds = min(seconds_to_window(computer) for _ in range(3))
    yield f"the shortcut shows the window in {seconds:.2f} s (best of 3)", seconds <= computer.start_limit

    self_test(computer.run, computer.program, computer.documents)
    compiled = files_in(computer.kernels)
    yield "installing compiled all that the self-test needs", bool(prepared) and prepared == compiled

    data, study, report = (computer.documents / name for name in ("a.csv", "a.foldwise", "a.docx"))
    shutil.copyfile(EXAMPLES[0].path, data)
    compare = ["compare", "--outcome", EXAMPLES[0].outcome, "--jobs", "2", "--learning-curve"]
    computer.run(computer.command_line, *compare, data, "--save", study, "--report", report)
    yield "the command line writes a Word report with tables", bool(docx.Document(str(report)).tables)
    seconds_to_window(computer, study, evidence / "saved-study.png")

    computer.run(computer.program, "--self-test", computer.documents / "again.json")
    yield "a second start compiles nothing again", compiled.items() <= files_in(computer.kernels).items()
    yield from computer.own_checks().items()


def journey(computer: Computer, evidence: Path) -> Checks:
    computer.run(*computer.install)
    yield "a silent installation adds its entries", all(computer.entries())
    yield from use(computer, evidence)

    folder = computer.program.parent
    installed = set(files_in(folder))
    kept = folder / "saved here.foldwise"
    kept.write_text("a user's own file")
    computer.run(*computer.install)
    upgraded = set(files_in(folder)) == installed | {kept} and all(computer.entries())
    yield "an upgrade in place restores everything and keeps the user's file", upgraded
    computer.uninstall()
    yield "uninstalling leaves the user's file and nothing else", list(folder.iterdir()) == [kept]
    yield "uninstalling removes entries and cache", not any([*computer.entries(), computer.kernels.exists()])


def main() -> None:
    parser = argparse.ArgumentParser(prog="dev.py accept", description=__doc__)
    parser.add_argument("system", choices=COMPUTERS)
    system = parser.parse_args().system
    need({"xdotool": "xdotool"})
    evidence = emptied(BUILD / "acceptance" / system)
    results = []
    with COMPUTERS[system]() as computer:
        for claim, holds in journey(computer, evidence):
            print("ok    " if holds else "FAILED", claim, flush=True)
            results.append(holds)
    print(f"Look at the screenshots in {evidence}\n{sum(results)} passed, {results.count(False)} failed")
    raise SystemExit(not all(results))


if __name__ == "__main__":
    main()

"""From the source tree to a folder that runs without Python, by way of the wheel."""

import os
import sys
from pathlib import Path

from build_scripts.dev import FREEZING, PYTHON, SHIPPED, VENV
from build_scripts.installers.icons import draw_icons
from build_scripts.installers.tools import BUILD, HERE, Runner, emptied, run, uv


def install_wheel(*destination: str | Path) -> None:
    """Leaves there the wheel, what it needs and PyInstaller, and nothing else."""
    wheels = emptied(BUILD / "wheel")
    uv("build", "--wheel", "--python", sys.executable, "--out-dir", wheels)
    exactly = ["--exact", "--only-binary", ":all:", "--reinstall-package", "foldwise"]
    uv("pip", "install", *destination, *exactly, "-r", SHIPPED, "-r", FREEZING, *wheels.glob("*.whl"))


def freeze(work: Path, python: Path, runner: Runner) -> None:
    draw_icons()
    folders = ["--workpath", work / "analysis", "--distpath", emptied(work / "frozen")]
    runner(python, "-m", "PyInstaller", "--noconfirm", *folders, HERE / "foldwise.spec")


def freeze_natively(work: Path) -> Path:
    """Freezes for the system this runs on, and returns the folder of the packages that went in."""
    environment = work / "environment"
    python = environment / PYTHON.relative_to(VENV)
    uv("venv", "--allow-existing", "--python", sys.executable, environment)
    install_wheel("--python", python)
    freeze(work, python, run)
    return next(environment.glob("Lib/site-packages" if os.name == "nt" else "lib/*/site-packages"))

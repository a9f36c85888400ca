"""What the journey needs to know of the computer that it installs on."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

from build_scripts.installers.tools import Runner

Command = Sequence[str | Path]


@dataclass(frozen=True)
class Computer:
    run: Runner
    opened: Callable[[Path | None], AbstractContextManager[object]]
    """Keeps the window open, started from its shortcut or, given a study, as by a double-click on it."""
    install: Command
    uninstall: Callable[[], None]
    program: Path
    command_line: Path
    documents: Path
    kernels: Path
    entries: Callable[[], list[bool]]
    """Whether each thing that the installer adds outside the program's folder is there."""
    start_limit: float
    own_checks: Callable[[], dict[str, bool]]

"""Other tables or earlier settings, with the choices carried over. It all runs off the GUI thread."""

from __future__ import annotations

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from foldwise.choices import DataChoices
from foldwise.errors import Notice
from foldwise_gui.records import Inputs, Source

if TYPE_CHECKING:
    from foldwise.data.table import Progress


@dataclass(frozen=True)
class Revised:
    inputs: Inputs
    changes: tuple[Notice, ...] = ()  # for the user


def updated(inputs: Inputs, path: Path, progress: Progress) -> Revised:
    from foldwise.data import ReadOptions
    from foldwise.intake import guess_outcome
    from foldwise.intake.updating import read_newer

    assert inputs.source
    table = read_newer(path, inputs.source.table, progress)
    asked = ReadOptions(sheet=table.options.sheet)
    return carried_to(inputs, Source(path, table, asked, likely_outcome=guess_outcome(table)))


def carried_to(inputs: Inputs, source: Source) -> Revised:
    from foldwise.intake.updating import update

    assert inputs.source
    found = update(inputs.source.table, source.table, inputs.study.data)
    return Revised(_with_choices(replace(inputs, source=source), found.choices), found.changes)


def with_tables(inputs: Inputs, source: Source | None, external: Source | None) -> Revised:
    """For a file that is read another way, and an external file that is replaced or removed."""
    from foldwise.intake.updating import move_corrections

    choices, changes = inputs.study.data, list[Notice]()
    for old, new, is_external in ((inputs.source, source, False), (inputs.external, external, True)):
        if old and old is not new:
            found = move_corrections(old.table, new.table if new else None, choices, is_external)
            choices = found.choices
            changes += found.changes
    lost = len(choices.corrections) < len(inputs.study.data.corrections)
    revised = _with_choices(replace(inputs, source=source, external=external), choices)
    return Revised(revised, tuple(changes) if lost else ())


def _with_choices(inputs: Inputs, choices: DataChoices) -> Inputs:
    return replace(inputs, study=replace(inputs.study, data=choices))

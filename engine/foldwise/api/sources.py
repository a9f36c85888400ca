"""Where patients may come from, and the renderer of reports."""

from pathlib import Path

import pandas as pd

from foldwise.data import Table, read_table, table_from_frame
from foldwise.errors import InputError
from foldwise.reporting.document import Renderer

Source = str | Path | pd.DataFrame | Table


def table_of(source: Source) -> Table:
    if isinstance(source, pd.DataFrame):
        return table_from_frame(source)
    return source if isinstance(source, Table) else read_table(source)


def files_among(*sources: Source | None) -> tuple[Path, ...]:
    """Those that nothing may overwrite."""
    paths = (source.path if isinstance(source, Table) else source for source in sources)
    return tuple(Path(path).absolute() for path in paths if isinstance(path, str | Path))


def renderer() -> Renderer:
    """The engine's one use of Qt, and only once a figure is to be drawn."""
    try:
        from foldwise_drawing import printing
    except ImportError as error:
        raise InputError(
            f"Figures cannot be drawn here, because Qt did not load ({error}). Install that library, or ask "
            "for the tables alone, as .xlsx."
        ) from error
    return printing.renderer()

"""Tables and panels for a terminal."""

import textwrap
from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

import msgspec
import numpy as np

from foldwise.errors import Notice
from foldwise.exhibits import Cell, Figure, Panel, Tabulation

WIDTH = 100


def paragraph(text: str) -> str:
    return textwrap.fill(text, WIDTH, break_on_hyphens=False, break_long_words=False)


def notices_text(notices: Iterable[Notice]) -> str:
    words = {"info": "Note", "warning": "Warning"}
    return "\n".join(paragraph(f"{words[notice.level]}: {notice.text}") for notice in notices)


def table_text(table: Tabulation) -> str:
    rows = [
        [cell.text if isinstance(cell, Cell) else cell for cell in row] for row in (table.header, *table.rows)
    ]
    widths = [max(map(len, column)) for column in zip(*rows)]
    rows.insert(1, ["-" * width for width in widths])
    lines = ["  ".join(text.ljust(width) for text, width in zip(row, widths)).rstrip() for row in rows]
    return "\n".join([table.title, *lines, *map(paragraph, table.notes)])


def panel_text(panel: Panel) -> str:
    tables = [table_text(exhibit) for exhibit in panel.exhibits if isinstance(exhibit, Tabulation)]
    return "\n\n".join([*tables, paragraph(panel.finding)]).strip()


def panel_values(panel: Panel) -> dict[str, Any]:
    """With the curves of its figures. Clouds of single patients stay out."""
    return {
        "finding": panel.finding,
        "tables": [asdict(exhibit) for exhibit in panel.exhibits if isinstance(exhibit, Tabulation)],
        "figures": [
            {
                "title": exhibit.title,
                "x": exhibit.x.label,
                "y": exhibit.y.label,
                "marks": [
                    {"kind": type(mark).__name__.lower(), **asdict(mark)}
                    for mark in exhibit.marks
                    if not getattr(mark, "small", False)
                ],
            }
            for exhibit in panel.exhibits
            if isinstance(exhibit, Figure)
        ],
    }


def print_parts(*parts: str) -> None:
    print("\n\n".join(part for part in parts if part))


def print_json(values: dict[str, Any]) -> None:
    """Whatever is not finite becomes null."""
    print(
        msgspec.json.format(
            msgspec.json.encode(values, enc_hook=lambda value: np.asarray(value).tolist())
        ).decode()
    )

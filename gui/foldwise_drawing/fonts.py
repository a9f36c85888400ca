"""Letters for which this computer has no font. Qt would leave them out of a PDF without a trace."""

import unicodedata
from collections.abc import Iterator
from dataclasses import fields, is_dataclass, replace
from functools import cache
from typing import Any, TypeVar

from PySide6.QtGui import QFont, QTextLayout

from foldwise.wording import listed

BOX = "□"
NO_GLYPH = 0
Drawn = TypeVar("Drawn")


def with_boxes(drawn: Drawn) -> Drawn:
    """A figure or a part of a report, with a box in place of each such letter."""
    part: Any = drawn
    if isinstance(part, str):
        part = part if part.isascii() else "".join(BOX if _lacks_font(letter) else letter for letter in part)
    elif isinstance(part, tuple):
        part = tuple(map(with_boxes, part))
    elif is_dataclass(part) and not isinstance(part, type):
        part = replace(part, **{field.name: with_boxes(getattr(part, field.name)) for field in fields(part)})
    boxed: Drawn = part
    return boxed


def on_missing_fonts(drawn: object) -> str:
    """What to tell the user, if anything. It names the scripts and quotes no text."""
    letters = {letter for text in _texts(drawn) if not text.isascii() for letter in text}
    scripts = {unicodedata.name(letter, "other").split()[0] for letter in letters if _lacks_font(letter)}
    if not scripts:
        return ""
    return (
        f"This computer has no font for some letters ({listed(sorted(scripts))}), so the PDF and the figures "
        f"show {BOX} in their place. Install a font for them and export again, or give those columns and "
        "levels other labels."
    )


def _texts(part: object) -> Iterator[str]:
    if isinstance(part, str):
        yield part
    elif isinstance(part, tuple):
        for item in part:
            yield from _texts(item)
    elif is_dataclass(part):
        for field in fields(part):
            yield from _texts(getattr(part, field.name))


@cache
def _lacks_font(letter: str) -> bool:
    if letter.isascii() or letter.isspace() or unicodedata.category(letter) == "Cf":  # nothing to see
        return False
    layout = QTextLayout(letter, QFont())
    layout.beginLayout()
    layout.createLine()
    layout.endLayout()
    return any(NO_GLYPH in run.glyphIndexes() for run in layout.glyphRuns())

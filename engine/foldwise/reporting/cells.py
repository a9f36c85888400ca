"""Keeps the user's text as text, wherever it goes."""

import re

from foldwise.exhibits import Cell

# What a spreadsheet would work out as a formula; a plain signed number is not one.
FORMULA = re.compile(r"\s*(?![+-]?[\d.,]*(e[+-]?\d+)?%?$)[=+\-@]")
UNPRINTABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
NEGATIVE = re.compile(r"−[\d.,]+(e[+−-]?\d+)?%?")


def as_cell(entry: str | Cell) -> Cell:
    return entry if isinstance(entry, Cell) else Cell(entry)


def plain_minus(text: str) -> str:
    """A spreadsheet takes a number with the typographer's minus sign for text."""
    return text.replace("−", "-") if NEGATIVE.fullmatch(text) else text


def inert(text: str) -> str:
    """For CSV, which has no way to say that a cell is text."""
    return f"'{text}" if FORMULA.match(text) else text


def printable(text: str) -> str:
    """One control character makes a whole Word or SVG file unreadable."""
    return UNPRINTABLE.sub(" ", text)

"""A figure as the author wants it: its title, ranges and curves."""

import re
from dataclasses import replace

from foldwise.errors import InputError
from foldwise.exhibits import Axis, Bars, Figure, Line, Mark, Points, Rule, Shading
from foldwise.report_choices import FigureChoices, Range, ReportChoices

BRACKETED = re.compile(r" \([−\d.,]+†?\)$")


def curves_of(figure: Figure) -> dict[str, Line | Points | Bars]:
    """Those in the legend, by their labels less any figure in brackets."""
    labelled = (mark for mark in figure.marks if isinstance(mark, Line | Points | Bars) and mark.label)
    return {BRACKETED.sub("", mark.label): mark for mark in labelled}


def _ranged(axis: Axis, limits: Range | None) -> Axis:
    if limits is None or axis.hidden:
        return axis
    if not limits[0] < limits[1] or (axis.log and limits[0] <= 0):
        above = ", above 0 since the axis is logarithmic" if axis.log else ""
        raise InputError(
            f"“{axis.label}” cannot run from {limits[0]:g} to {limits[1]:g}. Give a rising range{above}."
        )
    named = any(letter.isalpha() for _, text in axis.ticks or () for letter in text)
    return replace(axis, limits=limits, ticks=axis.ticks if named else None)


def _without(figure: Figure, hidden: tuple[str, ...]) -> tuple[Mark, ...]:
    """A model's band and points go with its line."""
    gone = [mark for name, mark in curves_of(figure).items() if name in hidden]
    kept = {mark.ink.series for name, mark in curves_of(figure).items() if name not in hidden}
    series = {mark.ink.series for mark in gone} - kept - {None}
    return tuple(
        mark
        for mark in figure.marks
        if isinstance(mark, Rule | Shading) or not (mark in gone or mark.ink.series in series)
    )


def styled(figure: Figure, choices: ReportChoices) -> Figure:
    own = choices.figures.get(figure.key, FigureChoices())
    return replace(
        figure,
        title=own.title or figure.title,
        x=_ranged(figure.x, own.x),
        y=_ranged(figure.y, own.y),
        marks=_without(figure, own.hidden),
    )

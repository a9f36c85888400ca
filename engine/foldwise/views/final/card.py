"""The bedside score as a card to print, and as two tables."""

import textwrap

import numpy as np

from foldwise.cohort import Cohort
from foldwise.exhibits import (
    Axis,
    Cell,
    Control,
    Figure,
    Ink,
    Line,
    Mark,
    Panel,
    Passage,
    Section,
    Settings,
    Tabulation,
    Text,
    Topic,
)
from foldwise.measures.measure import number
from foldwise.measures.score import Undefined
from foldwise.models.score_card import Scale, ScoreCard, score_card
from foldwise.models.segments import SMALLEST_BAND
from foldwise.outcomes import OUTCOMES
from foldwise.validation.entries import Entry
from foldwise.validation.results import Results
from foldwise.validation.rivals import cost_of_points
from foldwise.views.choosing import model_picker
from foldwise.views.view import Place, View, at_once
from foldwise.wording import counted

LEFT, RIGHT = (0.0, 0.5), (1.0, 0.5)  # anchors of text
# Across the card, from 0 to 100, and how many letters fit there.
BANDS_AT, POINTS_AT, TOTALS_AT = 3, 52, 60
ITEM_LETTERS, HEADING_LETTERS, CARD_LETTERS = 42, 26, 92
TOTAL_WIDTH, MOST_LEVELS = 8, 10  # more levels' risks have no room, and are left to the table
LINE_HEIGHT = 1.2
LEAST_RISK = 0.01  # that a card states
WHOLE_PERCENTS_FROM = 0.1
FEW = "*"
FEW_NOTE = f"{FEW} Fewer than {SMALLEST_BAND} patients scored so far out, so the figure is an extrapolation."
RULE, FAINT_RULE = Ink(line="solid"), Ink(faint=True, line="solid")


def _rows_of(scale: Scale) -> dict[str, int]:
    """Levels with the same points share a row."""
    if not scale.predictor.levels:
        return scale.points
    worth = sorted(set(scale.points.values()))
    return {", ".join(name for name, own in scale.points.items() if own == each): each for each in worth}


def _risk(risk: float) -> str:
    if risk < LEAST_RISK:
        return f"<{LEAST_RISK:.0%}"
    if risk > 1 - LEAST_RISK:
        return f">{1 - LEAST_RISK:.0%}"
    return f"{risk:.1%}" if risk < WHOLE_PERCENTS_FROM else f"{risk:.0%}"


def _predictions(card: ScoreCard, cohort: Cohort) -> Tabulation:
    outcome, target = OUTCOMES[cohort.target.kind], cohort.target
    heading = f"{'Risk of' if outcome.predicts_risk else 'Predicted'} {target.label}"
    ordered = np.sort(card.scored.round(6))
    rows: list[tuple[str | Cell, ...]] = []
    for total, predicted in zip(card.totals.tolist(), card.predicted.tolist()):
        mark = "" if ordered[SMALLEST_BAND - 1] <= total <= ordered[-SMALLEST_BAND] else FEW
        cells = (Cell(_risk(value) if outcome.predicts_risk else number(value), value) for value in predicted)
        rows.append((Cell(f"{total}{mark}", total), *cells))
    extrapolates = card.totals[0] < ordered[SMALLEST_BAND - 1] or card.totals[-1] > ordered[-SMALLEST_BAND]
    return Tabulation(
        "score-totals",
        f"{heading}, by total points",
        ("Total", *(target.classes if outcome.per_class else (heading,))),
        tuple(rows),
        (FEW_NOTE,) if extrapolates else (),
    )


def _items(card: ScoreCard, model: Entry) -> Tabulation:
    rows = tuple(
        ("" if place else scale.predictor.title, band, Cell(str(points), points))
        for scale in card.scales
        for place, (band, points) in enumerate(_rows_of(scale).items())
    )
    return Tabulation("score-points", f"Points: {model.label}", ("Predictor", "Value", "Points"), rows)


def _rule(start: float, end: float, under: int, ink: Ink) -> Line:
    return Line(np.array([start, end]), np.full(2, under + 0.55), ink)


def _lines(text: str, letters: int, x: float, top: int) -> list[Mark]:
    return [Text(x, top + at, line, anchor=LEFT) for at, line in enumerate(textwrap.wrap(text, letters))]


def _item_marks(card: ScoreCard, top: int) -> tuple[list[Mark], int]:
    """With the first free line."""
    marks: list[Mark] = [Text(0, top, "Add up", anchor=LEFT), Text(POINTS_AT, top, "Points", anchor=RIGHT)]
    line = top + 1
    for scale in card.scales:
        title = _lines(scale.predictor.title, ITEM_LETTERS, 0, line)
        marks += [_rule(0, POINTS_AT, line - 1, RULE if line == top + 1 else FAINT_RULE), *title]
        line += len(title)
        for band, points in _rows_of(scale).items():
            name = _lines(band, ITEM_LETTERS, BANDS_AT, line)
            marks += [*name, Text(POINTS_AT, line, str(points), anchor=RIGHT)]
            line += len(name)
    return marks, line


def _level_marks(totals: Tabulation, top: int) -> tuple[list[Mark], int]:
    """The risk of each level, across the whole card. With the first free line."""
    marks, levels = _lines(totals.title, CARD_LETTERS, 0, top), [str(each) for each in totals.header[1:]]
    ends = np.linspace(TOTAL_WIDTH, 100, len(levels) + 1)[1:].tolist()
    letters = int(CARD_LETTERS * (1 - TOTAL_WIDTH / 100) / len(levels)) - 2
    names = [textwrap.wrap(level, letters) for level in levels]
    line = top + len(marks) + max(map(len, names)) - 1
    marks += [Text(0, line, "Total", anchor=LEFT), _rule(0, 100, line, RULE)]
    for end, name in zip(ends, names):
        marks += [Text(end, line - up, text, anchor=RIGHT) for up, text in enumerate(reversed(name))]
    for at, (total, *risks) in enumerate(totals.rows, line + 1):
        marks += [Text(0, at, _text(total), anchor=LEFT), _rule(0, 100, at, FAINT_RULE)]
        marks += [Text(end, at, _text(risk), anchor=RIGHT) for end, risk in zip(ends, risks)]
    return marks, line + 1 + len(totals.rows)


def _text(cell: str | Cell) -> str:
    return cell.text if isinstance(cell, Cell) else cell


def _figure(card: ScoreCard, totals: Tabulation, model: Entry, performance: str) -> Figure:
    single, fits = len(totals.header) == 2, len(totals.header) <= 1 + MOST_LEVELS
    heading = textwrap.wrap(str(totals.header[1]), HEADING_LETTERS) if single else [""]
    top = len(heading) - 1
    marks, line = _item_marks(card, top)
    notes = [performance, "For research. It needs every item: for a patient with gaps, use the calculator."]
    if single:
        marks += [Text(100, at, text, anchor=RIGHT) for at, text in enumerate(heading)]
        marks += [Text(TOTALS_AT, top, "Total", anchor=LEFT), _rule(TOTALS_AT, 100, top, RULE)]
        for at, (total, predicted) in enumerate(totals.rows, top + 1):
            marks += [
                Text(TOTALS_AT, at, _text(total), anchor=LEFT),
                Text(100, at, _text(predicted), anchor=RIGHT),
            ]
            marks.append(_rule(TOTALS_AT, 100, at, FAINT_RULE))
        line = max(line, top + 1 + len(totals.rows))
    elif fits:
        below, line = _level_marks(totals, line + 1)
        marks += below
    where = "" if fits else " in the table of risks"
    for note in [*totals.notes, *notes] if fits else notes:
        written = _lines(note, CARD_LETTERS, 0, line + 1)
        marks, line = [*marks, *written], line + len(written)
    return Figure(
        key="score-card",
        title=model.label,
        x=Axis(limits=(-1, 101), hidden=True),
        y=Axis(limits=(-0.8, line + 0.8), hidden=True, reverse=True),
        marks=tuple(marks),
        caption=f"Add up the points that apply to the patient, and look up the total{where}.",
        lines=LINE_HEIGHT * (line + 2),
    )


def _performance(results: Results, model: Entry) -> str:
    lead, column = results.plan.outcome.lead, results.headline
    found = results.estimate(results.picking(model.key).lineup[0].key, column, lead)
    made = f"Made from {results.plan.cohort.patients:,} patients."
    return (
        made
        if found.value is None
        else f"{made} {results.columns[column].label} {lead.label}: {lead.text(found)}."
    )


def _scores(results: Results) -> list[Entry]:
    return [final.entry for final in results.finals.values() if final.learner.gives_points]


def _draw(results: Results, settings: Settings) -> Panel:
    final, cohort = results.final(str(settings["model"])), results.plan.cohort
    if not final.fitted.kept:
        raise Undefined("No predictor earned any points.")
    card, model = score_card(final.fitted, cohort), final.entry
    totals, cost = _predictions(card, cohort), cost_of_points(results, model)
    reach = f"from 0 to {card.totals[-1]} points, from {counted(len(card.scales), 'predictor')}"
    return Panel(
        (_figure(card, totals, model, _performance(results, model)), _items(card, model), totals),
        f"The score runs {reach}. {cost}".strip(),
        passage=Passage(Section.FINAL_MODEL, results=(f"The bedside score ran {reach}.",)),
    )


def _controls(results: Results) -> tuple[Control, ...]:
    return (model_picker(_scores(results)),)


SCORE_CARD = View(
    key="score-card",
    topic=Topic.USE,
    title="Bedside score",
    how_to_read="Items, cut-points and points were chosen afresh in every training set, so the validated "
    "figures allow for choosing them.",
    panels=at_once(_draw, as_saved=True),
    controls=_controls,
    offered=lambda results: bool(_scores(results)),
    needs="It needs the model points, which serves every outcome but unordered classes.",
    place=lambda results: Place.MANUSCRIPT,
)

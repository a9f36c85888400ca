"""What a definition says about itself in a paper."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Cited:
    """A sentence or a phrase of the Methods. The report numbers its references and puts them at its end."""

    text: str
    references: tuple[str, ...] = ()  # each written out in full, as in `references.py`


@dataclass(frozen=True)
class Methods:
    """The part of a paper's Methods that rests on how this release defines things."""

    outcome: tuple[Cited, ...] = ()
    missing: tuple[Cited, ...] = ()
    models: tuple[tuple[Cited, ...], ...] = ()  # a paragraph each
    validation: tuple[Cited, ...] = ()
    measures: tuple[Cited, ...] = ()  # each completes "Performance was summarised by ..."
    intervals: tuple[Cited, ...] = ()
    own: tuple[str, ...] = ()  # paragraphs on what is not a published method


def in_sentence(label: str, eponym: bool = False) -> str:
    """Such as "calibration slope", but still "AUC" and, being an `eponym`, "Brier score"."""
    abbreviation = not label.partition(" ")[0][1:].islower()
    return label if eponym or abbreviation else label[0].lower() + label[1:]


def joined(parts: list[str]) -> str:
    """Unlike `wording.listed`, it never shortens a part."""
    return " and ".join(filter(None, (", ".join(parts[:-1]), *parts[-1:])))

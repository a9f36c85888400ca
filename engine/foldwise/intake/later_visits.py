"""Finds columns that were measured at the outcome's own visit or a later one, by the pattern of the names."""

import re
from collections.abc import Sequence
from functools import lru_cache

from foldwise.intake.follow_up import OF_THE_PAST, SHORTEST_STEM, TIME_WORD
from foldwise.names import natural, tokens

AT_START = re.compile(r"\bpre(?:op\w*|test|treat\w*)?\b|base|^(?:bl|start|before|initial|adm\w*|\D*0+\D*)$")
NUMBERED = ("column", "var", "feature", "gene", "item")
_UNIT = r"(?:min|h|hrs?|hours?|d|days?|w|wks?|weeks?|m|mo|months?|y|yrs?|years?)"
MOMENT = re.compile(rf"(\d+) ?({_UNIT})\b|\b({_UNIT}|visit) ?(\d+)\b")
FIRST = re.compile(
    r"\b(?:at |on )?(?:pre(?:op\w*)?|base(?:line)?|bl|start|before|initial|adm\w*)\b"
    rf"|\b(?:(?:t|{_UNIT}|visit) ?0|0 ?{_UNIT})\b"
)
AGAIN = re.compile(
    rf"\b(?:(?:at |on )?(?:post(?:op\w*)?|after|end|final|last|disch\w*|follow ?up)|t\d+)\b|{MOMENT.pattern}"
)
SHORT_NAME = 3  # characters
PAIRED = re.compile(r"left|right|(?:sys|dia)(?:s?tolic|s?t)?")


def not_before(outcome: str, names: Sequence[str], others: Sequence[str]) -> set[str]:
    """Those of the `names` that date a column no earlier than the outcome. `others` are the table's rest."""
    dated = {name for name in names if _measured_again(name, outcome) or _timed_later(name, outcome)}
    return dated | _same_visit(outcome, names, others)


def repeated(names: Sequence[str]) -> dict[str, str]:
    """Each later measurement with its baseline, as nihss_discharge with nihss_admission.

    Without a baseline, 6m and 12m may as well be stretches of the past.
    """
    first = {stem: name for name in names if (stem := _without(FIRST, name))}
    later = (name for name in names if first and not _without(FIRST, name))
    return {name: first[stem] for name in later if (stem := _without(AGAIN, name)) in first}


@lru_cache(maxsize=100_000)
def _without(visit: re.Pattern[str], name: str) -> str:
    """What was measured, if the name has such a visit."""
    stem, found = visit.subn("", tokens(name))
    return " ".join(stem.split()) if found and not OF_THE_PAST.search(stem) else ""


def twin(name: str, outcome: str) -> bool:
    """Whether a name is the outcome's but for a detail, as of what one examination gives: dbp beside sbp."""
    own, other = ("".join(tokens(each).split()) for each in (name, outcome))
    if PAIRED.sub("-", own) == PAIRED.sub("-", other):
        return True
    if not 2 <= len(own) == len(other) <= SHORT_NAME:
        return False
    changes = [one + two for one, two in zip(own, other) if one != two]
    # A lower number is an earlier visit.
    return len(changes) == 1 and (changes[0].isalpha() or (changes[0].isdigit() and own > other))


def _measured_again(name: str, outcome: str) -> bool:
    """Whether a column is the outcome's own measurement at a time that may be later: bdi_4m beside bdi_2m."""
    stem, when = _measured(outcome)
    if len(stem) < SHORTEST_STEM or not when:
        return False
    other_stem, other_when = _measured(name)
    if stem != other_stem or not other_when or AT_START.search(other_when):
        return False
    if re.sub(r"\d+", "", when) != re.sub(r"\d+", "", other_when):
        return True  # in other units, which the user can compare
    return natural(other_when) > natural(when)


@lru_cache(maxsize=100_000)
def _measured(name: str) -> tuple[str, str]:
    """What was measured, and when."""
    parts = re.findall(r"[^\W_]+", name.casefold())
    if len(parts) == 1 and (joined := re.fullmatch(r"(\D+)(\d.*)", parts[0])):
        parts = [joined[1], joined[2]]
    timed = [part for part in parts if re.search(r"\d", part) or TIME_WORD.fullmatch(part)]
    return " ".join(part for part in parts if part not in timed and part not in NUMBERED), " ".join(timed)


def _timed_later(name: str, outcome: str) -> bool:
    """Such as cough_30min or cough_90min, for pain_30min."""
    if not (end := _moment(outcome)) or not (own := _moment(name)):
        return False
    return own[0] == end[0] and own[1] >= end[1] > 0 and not OF_THE_PAST.search(tokens(name))


@lru_cache(maxsize=100_000)
def _moment(name: str) -> tuple[str, int] | None:
    """The unit and the number. A unit goes by its initial, apart from minutes."""
    if not (found := MOMENT.search(tokens(name))):
        return None
    unit = found[2] or found[3]
    return unit if unit == "min" else unit[0], int(found[1] or found[4])


def _same_visit(outcome: str, names: Sequence[str], others: Sequence[str]) -> set[str]:
    """Where ALT_end has a twin ALT_start, "end" is a visit, and AST_end beside AST_start belongs to it."""
    found: set[str] = set()
    for end in (0, -1):
        stem, visit = _tagged(outcome, end)
        if len(stem) < 2 or stem in NUMBERED or AT_START.search(visit):
            continue
        tagged = {name: _tagged(name, end) for name in (*names, *others)}
        present = set(tagged.values())
        visits = {tag for own, tag in present if own == stem and _may_precede(tag, visit)}
        for name in names:
            own, tag = tagged[name]
            if tag == visit and any((own, other) in present for other in visits):
                found.add(name)
    return found


def _may_precede(tag: str, visit: str) -> bool:
    """Not just any word, or pre_sbp beside pre_dbp would be taken for visits called sbp and dbp."""
    if tag[:1].isdigit() and visit[:1].isdigit():
        return natural(tag) < natural(visit)
    return bool(AT_START.search(tag)) or (len(tag) == len(visit) == 1 and tag != visit)


@lru_cache(maxsize=100_000)
def _tagged(name: str, end: int) -> tuple[str, str]:
    """The name without its first or last word or number, and that."""
    words = re.findall(r"\d+[^\W\d]?\b|\d+|[^\W\d]+", tokens(name)) or [""]
    tag = words.pop(end)
    return " ".join(words), tag

"""A model as a paper prints it, turned into the formula of a computed column."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum

import numpy as np

from foldwise.data.column import Column
from foldwise.errors import InputError
from foldwise.formulas.spelling import written_name, written_text
from foldwise.models.links import LINKS
from foldwise.names import tokens

MOST_TERMS = 60
_NUMBER = r"[-+]?\s?(?:\d+(?:[.,]\d+)?|\.\d+)(?:[eE][-+]?\d+)?"
_DECIMAL = r"[-+]?\d*[.,]\d+"
# What a paper prints after a term's number: an interval, a standard error or a P value.
_AFTERWARDS = re.compile(
    rf"""(?ix) (\d)[*†‡,;\s]* (?: [(\[] [^()\[\]]*? {_NUMBER} \s*(?:-|to|,|;)\s* {_NUMBER} \s*[)\]]
        | \b95\s?%\s?ci\b | \bp\s*[=<>] | <\s*0?[.,]0\d*\W*$ ) .*
    | ([.,]\d+) [*†‡,;]*\s+ (?: {_DECIMAL} (?:-|\s-\s|\sto\s) {_DECIMAL} | \( (?:se\W*)? {_DECIMAL} \) ) .*"""
)
_ENDS_IN_NUMBER = re.compile(rf"(?i)(\S+?)\s+{_DECIMAL}$")
_TAKES_A_NUMBER = re.compile(r"(?i).*[<>=≤≥^*/-]|per|to|and|or|over|under|above|below|than")
_POWER_OF_TEN = re.compile(r"(?<=\d)\s*[×x]\s*10\^?([-+]\d+)")
_PLAIN_SIGNS = str.maketrans("−–‐‑", "----")
_PLAIN_LIMITS = str.maketrans({"≥": ">=", "≤": "<="})
_RAISED = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789")
_LAST_NUMBER = re.compile(rf"(.*?\S)[\s:=,;]+({_NUMBER})\W*")
_PER = re.compile(r"\bper\s+(\d+(?:\.\d+)?)")
_LIMIT = re.compile(r"(<=|>=|<|>)\s*(\d+(?:\.\d+)?)")
# Words by which a paper turns a term round, rescales it or makes a category of it.
_CHANGES_MEANING = re.compile(
    r"\b(no|non|not|never|without|absent|absence|negative|normal|low\w*|less|decrease|reduction|drop|fall|"
    r"decades?|sd|deviation|iqr|interquartile|doubling|fold|five|ten|cent(e?red)|\w+[tc]ile|"
    r"high|raised|elevated|abnormal|over|under|above|below|older|younger|male|female|men|women|"
    r"mean|average)\b"
)
_TRANSFORMED = re.compile(r"\b(log|ln|sqrt|squared?|root|cubed|inverse)|[²³^√]")
_CONSTANTS = ("intercept", "constant", "cons")
DOUBTFUL_ODDS = (
    "Beside ratios, a positive constant could be the odds or their logarithm. Give the baseline risk "
    "instead: odds / (1 + odds), or 1 / (1 + exp(−intercept))."
)
DOUBTFUL_RATE = (
    "Beside ratios, a positive constant could be the rate or its logarithm. Give the baseline rate instead, "
    "which is exp(intercept)."
)


class Form(Enum):
    """What the paper gives for each term."""

    COEFFICIENTS = "coefficients"
    RATIOS = "ratios"
    POINTS = "points"


_HEADINGS = {
    Form.COEFFICIENTS: re.compile(r"(?i)coef|beta|β|\b(log|ln)\b"),
    Form.RATIOS: re.compile(r"\b(a?OR|[as]?HR|I?RR)\b|(?i:ratio|exp\()"),
    Form.POINTS: re.compile(r"(?i)\bpoints?\b"),
}


class Start(Enum):
    """What it gives for a patient whose terms are all 0."""

    INTERCEPT = "intercept"
    RISK = "risk"
    SURVIVAL = "survival"
    RATE = "rate"  # of a count


@dataclass(frozen=True)
class Line:
    words: str  # as printed
    value: float

    @property
    def is_intercept(self) -> bool:
        return tokens(self.words) in _CONSTANTS


def _value(text: str) -> float:
    return float("".join(text.split()).replace(",", "."))


def _as_typed(text: str) -> str:
    """Journals print −1·2 × 10⁻³ for -1.2e-3."""
    text = re.sub(r"(?<=\d)[·∙⋅](?=\d)", ".", text.translate(_PLAIN_SIGNS))
    return _POWER_OF_TEN.sub(r"e\1", re.sub(r"⁻[⁰¹²³⁴-⁹]+", lambda power: power[0].translate(_RAISED), text))


def read_number(text: str) -> float | None:
    """None if nothing is written. 12% is 0.12."""
    if not (written := _as_typed(text).strip()):
        return None
    if not (found := re.fullmatch(rf"({_NUMBER})\s*(%?)", written)):
        raise InputError(f"“{text.strip()}” is not a number.")
    return _value(found[1]) / 100 if found[2] else _value(found[1])


def read_lines(text: str) -> list[Line]:
    """One term a line, with its number last, or in the second cell of a table. Intervals are passed over."""
    lines = []
    for line in filter(str.strip, _as_typed(text).splitlines()):
        if "\t" in line.strip():
            words, cell, *_ = filter(str.strip, line.split("\t"))
            found = re.match(rf"()\s*({_NUMBER})(?![\d%]|[.,]\d|\s*[-×x]\s*\d)", cell)
        else:
            found = _LAST_NUMBER.fullmatch(_AFTERWARDS.sub(r"\1\2", line).strip())
            words = found[1] if found else ""
            if (before := _ENDS_IN_NUMBER.search(words)) and not _TAKES_A_NUMBER.fullmatch(before[1]):
                raise InputError(f"“{line.strip()[:60]}” has several numbers. Keep only the one to be used.")
        if found:
            lines.append(Line(words.strip(), _value(found[2])))
        elif re.search(r"\d[.,]\d+(?!\d|\s?%)", line):
            raise InputError(f"“{line.strip()[:60]}” cannot be read. Write a term, and then only its number.")
        elif lines:  # a first line without a number is a heading
            raise InputError(f"“{line.strip()[:60]}” has no number. Write a term, and then its number.")
    if len(lines) > MOST_TERMS:
        raise InputError(f"A published model can have up to {MOST_TERMS} terms.")
    return lines


def guess_form(text: str) -> Form | None:
    """From the heading of a pasted table, over the column whose numbers are read."""
    first, *_ = text.strip().splitlines() or [""]
    if read_lines(first):
        return None
    cells = [cell for cell in first.split("\t") if cell.strip()]
    heading = cells[1] if len(cells) > 1 else first
    named = [form for form, words in _HEADINGS.items() if words.search(heading)]
    return named[0] if len(named) == 1 else None


def terms_of(columns: Sequence[Column]) -> list[str]:
    """Each number, and each level of each category, as a formula writes it."""
    return [term for column in columns for term in _own_terms(column)]


def _own_terms(column: Column) -> list[str]:
    name = written_name(column.name)
    return [f"{name} == {written_text(level)}" for level in column.levels] or [name]


def guess_term(words: str, columns: Sequence[Column]) -> str:
    """Empty unless the words name one column, and say nothing that might change its meaning."""
    said = f" {tokens(words)} "
    named = [
        (name, each)
        for each in columns
        for name in {tokens(each.name), tokens(each.title)}
        if f" {name} " in said
    ]
    if not named:
        return ""
    name, column = max(named, key=lambda pair: len(pair[0]))
    if any(other is not column and own not in name for own, other in named):
        return ""
    rest, term = said.replace(f" {name} ", " ", 1), written_name(column.name)
    if column.levels:
        rest = re.split(r" vs | versus ", rest)[0].strip()
        return next(
            (own for own, level in zip(_own_terms(column), column.levels) if tokens(level) == rest), ""
        )
    if _CHANGES_MEANING.search(rest) or (column.distinct == 2 and column.tally[0].tolist() != [0, 1]):
        return ""
    operation = _operation(words.lower().replace(column.name.lower(), "", 1))
    return "" if operation is None else term + operation


def _operation(words: str) -> str | None:
    """What "per 10" or "< 90" does to a number, as a formula writes it. None unless that is certain."""
    plain, numbers = words.translate(_PLAIN_LIMITS), re.findall(r"\d+(?:\.\d+)?", words)
    if _TRANSFORMED.search(words) or len(numbers) > 1:
        return None
    if limit := _LIMIT.search(plain):
        return f" {limit[1]} {limit[2]}"
    if step := _PER.search(plain):
        return "" if float(step[1]) == 1 else f" / {step[1]}"
    return None if numbers else ""


def _is_bare(term: str, columns: Sequence[Column]) -> bool:
    """A measurement as it stands. A yes/no column has its limit already."""
    return any(written_name(each.name) == term and not each.levels and each.distinct > 2 for each in columns)


def completed_term(words: str, term: str, columns: Sequence[Column]) -> str:
    """A column that the user has picked, with the paper's "per 10" or "< 90" if that is all it says."""
    plain = _is_bare(term, columns) and not _CHANGES_MEANING.search(tokens(words))
    return term + (_operation(words.lower()) or "") if plain else term


@dataclass(frozen=True, kw_only=True)
class Published:
    link: str  # a key of LINKS
    form: Form
    terms: tuple[tuple[str, float], ...]  # each is a formula, and the number that the paper gives for it
    start: Start = Start.INTERCEPT
    start_value: float | None = None  # without it, the model only ranks patients
    centre: float = 0.0  # taken from the sum first, where the start is for an average patient
    per_point: float = 1.0  # the coefficient of one point

    @property
    def formula(self) -> str:
        """Raises InputError."""
        return self._formula().replace(" + -", " - ")

    def _formula(self) -> str:
        if not self.terms:
            raise InputError("The model has no terms yet. Type or paste them, one on each line.")
        link = LINKS[self.link]
        total = " + ".join(f"{self._weight(value)} * ({term})" for term, value in self.terms)
        if self.start_value is None:
            if not link.is_risk:
                raise InputError("Give the intercept too. Without it, the model predicts nothing to test.")
            return total
        if self.centre:
            total += f" - ({_written(self.centre)})"
        if self.form is Form.POINTS and self.per_point != 1:
            total = f"{_written(self.per_point)} * ({total})"
        if self.start is Start.INTERCEPT:
            if self.form is Form.RATIOS and self.start_value > 0:
                raise InputError(DOUBTFUL_ODDS if link.is_risk else DOUBTFUL_RATE)
            score = f"{_written(self.start_value)} + {total}"
            if link.baseline_hazard:
                return f"1 - exp(-exp({score}))"
            if link.is_risk:
                return f"logistic({score})"
            return f"exp({score})" if link.ratio else score
        if self.start is Start.RATE:
            if self.start_value <= 0:
                raise InputError("The baseline rate must be above 0. If this is the intercept, say so.")
            return f"exp(log({_written(self.start_value)}) + {total})"
        if not 0 < self.start_value < 1:
            raise InputError(f"The baseline {self.start.value} must lie between 0 and 1. Write 12% as 0.12.")
        given = _written(self.start_value)
        risk, free = (given, f"(1 - {given})") if self.start is Start.RISK else (f"(1 - {given})", given)
        if link.baseline_hazard:
            return f"1 - {free} ^ exp({total})"
        return f"logistic(log({risk} / {free}) + {total})"

    def _weight(self, value: float) -> str:
        if self.form is not Form.RATIOS:
            return _written(value)
        if value <= 0:
            raise InputError(f"A ratio cannot be {value:g}. If these are coefficients, say so above.")
        return f"log({_written(value)})"


def doubt_about(published: Published, lines: Sequence[Line], columns: Sequence[Column]) -> str:
    """A slip that would give a plausible but wrong model, though it may be no slip."""
    for line, (term, _) in zip(lines, published.terms):
        if _TRANSFORMED.search(line.words.lower()) and not _TRANSFORMED.search(term.lower()):
            return f"“{line.words}” is transformed, but its term is not. Write a formula, such as log(crp)."
        plain = line.words.lower().translate(_PLAIN_LIMITS)
        said = _LIMIT.search(plain) or _PER.search(plain)
        if said and said[0] != "per 1" and _is_bare(term, columns):
            return (
                f"“{line.words}” says “{said[0]}”, but its term is just {term}. Check whether it needs more."
            )
    values = [line.value for line in lines]
    as_logarithms = published.form is Form.COEFFICIENTS and LINKS[published.link].ratio
    if as_logarithms and len(values) > 1 and min(values) > 0 and np.median(values) > 1:
        return "These numbers look like ratios or points. If they are, choose that under “The paper gives”."
    return ""


def _written(value: float) -> str:
    return np.format_float_positional(value, trim="-")

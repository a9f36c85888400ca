"""Numbers and dates as people write them."""

import re
from collections.abc import Iterable, Sequence
from itertools import islice
from math import isnan

import numpy as np
import pandas as pd

from foldwise.arrays import Floats
from foldwise.data.column import SECONDS_A_DAY
from foldwise.stopping import checkpoint

_SIGNS = str.maketrans({"−": "-", "–": "-", "’": "'", "\u202f": " ", "\xa0": " ", "\u2009": " "})
_BARE = re.compile(r"-?\d+(?:\.\d+)?", re.ASCII)
_NUMBER = {
    decimal: re.compile(
        rf"[+-]?(?:(?:\d+|[1-9]\d{{0,2}}(?:(?:[{group}]\d\d)*[{group} ']\d{{3}})+)(?:[{decimal}]\d*)?"
        rf"|[{decimal}]\d+)(?:[eE](?:[+-]\d{{1,2}}|-\d{{3}}|\d{{1,2}}))?",
        re.ASCII,
    )
    for decimal, group in (".,", ",.")
}
_PLAIN = {".": str.maketrans("", "", ", '"), ",": str.maketrans(",", ".", ". '")}
LIMIT = re.compile(r"([<>≤≥])=? ?(.+)")
UNIT = re.compile(r"([$€£]?) ?([-+−]?[\d.,' ]*\d)( ?[%€]| [^\W\d][\w/²]{0,9}|[a-zµ][a-zA-Z/²]{0,9}|)")

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
DAY_AND_MONTH = re.compile(r"(\d\d?)([./-]) ?(\d\d?)\2 ?(?:\d{4}|\d\d)\b")
_FULL_YEAR = re.compile(r"(?<![\d:+])\d{4}")
_YEAR_FIRST = re.compile(r"^(\d{4})[./-](0?[1-9]|1[0-2])[./-](\d\d?)(?=,? )")
_YEAR_LAST = re.compile(r"(\d\d?)[./-](\d\d?)[./-](\d{4})(.*)")
DATE = re.compile(
    rf"(?:{DAY_AND_MONTH.pattern}|\d{{4}}[./-]\d\d?[./-]\d\d?|(?:19|20)\d\d-[01]\d"
    rf"|(?:[a-z]+day, )?(?:\d\d?(?:st|nd|rd|th|\.)?[ /-]?{_MONTH}[ /,-]*\d{{2,4}}"
    rf"|{_MONTH}(?: \d\d?\w{{0,2}},?)?[ -]\d{{4}}))"
    r"(?:,?[ T]\d\d?:\d\d.*)?",
    re.IGNORECASE,
)
CLOCK = re.compile(r"(-?)(\d{1,5}):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?")


def parse_number(text: str, decimal: str = ".") -> float:
    """NaN unless the whole text is a number with this decimal mark, perhaps with its thousands marked."""
    if decimal == "." and _BARE.fullmatch(text):
        return float(text)
    text = text.translate(_SIGNS).removeprefix("'")
    return float(text.translate(_PLAIN[decimal])) if _NUMBER[decimal].fullmatch(text) else np.nan


def parse_hours(text: str) -> float:
    """3:30 is 3.5, and 56:00 is 56."""
    if not (found := CLOCK.fullmatch(text)):
        return np.nan
    hours = int(found[2]) + int(found[3]) / 60 + float(found[4] or 0) / 3600
    return -hours if found[1] else hours


def typed_number(text: str) -> float:
    """One number on its own, with either decimal mark."""
    return parse_number(text, decimal_mark([text]) or ".")


def plain_number(text: str) -> float:
    """Like `typed_number`, but 1,500 is NaN: to one user it is a thousand times what it is to another."""
    return typed_number(text) if decimal_mark([text]) or "," not in text else np.nan


def typed_date(text: str) -> float:
    """One date on its own, as days. NaN if it could be read two ways, like 03/04/2020."""
    day_first = day_comes_first([text])
    return np.nan if day_first is None else float(parse_dates([text], day_first)[0])


def is_number(text: str) -> bool:
    return not (isnan(parse_number(text, ".")) and isnan(parse_number(text, ",")))


def decimal_mark(texts: Iterable[str]) -> str | None:
    """The mark that most of these cells can only be read with: 0,435 tells, and 1,435 does not."""
    marked = (text for text in texts if "," in text or "." in text)
    told = (isnan(parse_number(text, ",")) - isnan(parse_number(text, ".")) for text in marked)
    votes = sum(islice(filter(None, told), 200))
    return None if votes == 0 else "." if votes > 0 else ","


def one_way_only(texts: Sequence[str]) -> dict[bool, str]:
    """A date whose day must come first, under True, and one whose month must, if there are such."""
    parts = (found for found in map(DAY_AND_MONTH.match, texts) if found)
    return {int(p[1]) > 12: p.string for p in parts if (int(p[1]) > 12) != (int(p[3]) > 12)}


def day_comes_first(texts: Sequence[str]) -> bool | None:
    """None if the cells read as dates either way round, or contradict one another."""
    if told := one_way_only(texts):
        return True in told if len(told) == 1 else None
    parts = (found for found in map(DAY_AND_MONTH.match, texts) if found)
    return True if all(found[2] == "." or int(found[1]) == int(found[3]) for found in parts) else None


def parse_dates(texts: Sequence[str], day_first: bool) -> Floats:
    def year_first(text: str) -> str:
        if found := _YEAR_LAST.match(text):
            first, second, year, time = found.groups()
            return f"{year}-{second}-{first}{time}" if day_first else f"{year}-{first}-{second}{time}"
        return "" if len(text) < 7 or text.isdigit() else text

    # The parser of ISO dates is a hundred times quicker than the general one, which gets only what is left.
    cells = pd.Series([year_first(text) for text in texts], dtype=object)
    days = days_since_1970(pd.to_datetime(cells, format="ISO8601", errors="coerce", utc=True))
    rest = [at for at in np.flatnonzero(np.isnan(days)).tolist() if DATE.fullmatch(texts[at])]
    for start in range(0, len(rest), 2000):
        checkpoint()
        some = rest[start : start + 2000]
        # Told that the day comes first, the parser would read 2020-02-03 3:04 PM as 2 March.
        in_order = r"\3/\2/\1" if day_first else r"\2/\3/\1"
        cells = pd.Series([_YEAR_FIRST.sub(in_order, texts[at]) for at in some], dtype=object)
        moments = pd.to_datetime(cells, format="mixed", dayfirst=day_first, errors="coerce", utc=True)
        # The parser looks up to 50 years ahead, which would put a birth in '45 in 2045.
        ahead = cells.map(has_short_year) & (moments > pd.Timestamp.now("UTC") + pd.DateOffset(years=1))
        days[some] = days_since_1970(moments.mask(ahead, moments[ahead] - pd.DateOffset(years=100)))
    return days


def has_short_year(text: str) -> bool:
    return not _FULL_YEAR.search(text) and bool(DATE.fullmatch(text))


def days_since_1970(moments: "pd.Series[pd.Timestamp]") -> Floats:
    seconds = moments.dt.tz_localize(None).to_numpy("datetime64[s]")
    return np.where(np.isnat(seconds), np.nan, seconds.astype(np.int64) / SECONDS_A_DAY)

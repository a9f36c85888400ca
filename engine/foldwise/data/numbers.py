"""Numbers and dates as people write them."""

import re
from collections.abc import Iterable, Sequence
from itertools import islice
from math import isnan

import numpy as np
import pandas as pd

from foldwise.arrays import Floats
from foldwise.data.column import SECONDS_A_DAY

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
UNIT = re.compile(r"([$€£]?) ?([-+−]?[\d.,' ]*\d)( ?[%€]| [^\W\d][\w/²]{0,9}|)")

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DAY_AND_MONTH = re.compile(r"(\d\d?)([./-]) ?(\d\d?)\2 ?(?:\d{4}|\d\d)\b")
DATE = re.compile(
    rf"(?:{_DAY_AND_MONTH.pattern}|\d{{4}}[./-]\d\d?[./-]\d\d?|(?:19|20)\d\d-[01]\d"
    rf"|(?:[a-z]+day, )?(?:\d\d?(?:st|nd|rd|th|\.)?[ /-]?{_MONTH}[ /,-]*\d{{2,4}}"
    rf"|{_MONTH}(?: \d\d?\w{{0,2}},?)?[ -]\d{{4}}))"
    r"(?:,?[ T]\d\d?:\d\d.*)?",
    re.IGNORECASE,
)


def parse_number(text: str, decimal: str = ".") -> float:
    """NaN unless the whole text is a number with this decimal mark, perhaps with its thousands marked."""
    if decimal == "." and _BARE.fullmatch(text):
        return float(text)
    text = text.translate(_SIGNS).removeprefix("'")
    return float(text.translate(_PLAIN[decimal])) if _NUMBER[decimal].fullmatch(text) else np.nan


def is_number(text: str) -> bool:
    return not (isnan(parse_number(text, ".")) and isnan(parse_number(text, ",")))


def decimal_mark(texts: Iterable[str]) -> str | None:
    """The mark that most of these cells can only be read with: 0,435 tells, and 1,435 does not."""
    marked = (text for text in texts if "," in text or "." in text)
    told = (isnan(parse_number(text, ",")) - isnan(parse_number(text, ".")) for text in marked)
    votes = sum(islice(filter(None, told), 200))
    return None if votes == 0 else "." if votes > 0 else ","


def day_comes_first(texts: Iterable[str]) -> bool | None:
    """None if the cells read as dates either way round."""
    parts = [found.groups() for text in texts if (found := _DAY_AND_MONTH.match(text))]
    votes = sum((int(first) > 12) - (int(second) > 12) for first, _, second in parts)
    if votes:
        return votes > 0
    return True if all(mark == "." or int(first) == int(second) for first, mark, second in parts) else None


def parse_dates(texts: Sequence[str], day_first: bool) -> Floats:
    cells = pd.Series(texts, dtype=object)
    days = days_since_1970(pd.to_datetime(cells, format="ISO8601", errors="coerce", utc=True))
    days[[len(text) < 7 or text.isdigit() for text in texts]] = np.nan
    rest = [at for at in np.flatnonzero(np.isnan(days)).tolist() if DATE.fullmatch(texts[at])]
    moments = pd.to_datetime(cells.iloc[rest], format="mixed", dayfirst=day_first, errors="coerce", utc=True)
    days[rest] = days_since_1970(moments)
    return days


def days_since_1970(moments: "pd.Series[pd.Timestamp]") -> Floats:
    seconds = moments.dt.tz_localize(None).to_numpy("datetime64[s]")
    return np.where(np.isnat(seconds), np.nan, seconds.astype(np.int64) / SECONDS_A_DAY)

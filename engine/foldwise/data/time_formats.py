"""Dates and durations in SPSS, Stata and SAS files, which are numbers with a format."""

import re
from dataclasses import dataclass

import numpy as np

from foldwise.arrays import Floats
from foldwise.data.column import SECONDS_A_DAY

SPSS_ZERO, SAS_ZERO = -141_428, -3653  # 14 October 1582 and 1 January 1960, in days since 1970
FIRST_DAY, LAST_DAY = -135_140, 84_005  # the years 1600 to 2199
SECOND = 1 / SECONDS_A_DAY


@dataclass(frozen=True)
class TimeFormat:
    pattern: str
    step: float  # what 1 in the file is worth: in days for a date, and otherwise in `unit`
    zero: int = 0
    unit: str = ""  # of a duration; empty for a date
    months: bool = False  # the step is in months, which differ in length

    def read(self, numbers: Floats) -> Floats:
        """Days since 1970, or a duration."""
        if not self.months:
            return np.round(numbers * self.step + self.zero, 9)
        months = np.nan_to_num(numbers * self.step + self.zero).clip(-1e6, 1e6).astype("datetime64[M]")
        return np.where(np.isnan(numbers), np.nan, months.astype("datetime64[D]").astype(float))


SPSS = (
    TimeFormat(r"(?:[AEJS]?DATE|DATETIME|YMDHMS|MOYR|QYR|WKYR)[\d.]*", SECOND, SPSS_ZERO),
    TimeFormat(r"DTIME[\d.]*", SECOND, unit="days"),
    TimeFormat(r"TIME[\d.]*", 1 / 3600, unit="hours"),
    TimeFormat(r"MTIME[\d.]*", 1 / 60, unit="minutes"),
)
STATA = (
    TimeFormat(r"%-?tc[^ydn]*hh[^ydn]*", 1 / 3_600_000, unit="hours"),
    TimeFormat(r"%-?tc.*", SECOND / 1000, SAS_ZERO),
    TimeFormat(r"%-?t?d.*", 1, SAS_ZERO),
    TimeFormat(r"%-?tw.*", 365.25 / 52, SAS_ZERO),
    TimeFormat(r"%-?tm.*", 1, -120, months=True),
    TimeFormat(r"%-?tq.*", 3, -120, months=True),
    TimeFormat(r"%-?th.*", 6, -120, months=True),
)
SAS = (
    TimeFormat(r"(?:DATETIME|DATEAMPM|DTDATE|MDYAMPM|NLDATM\w*|[BEI]S?8601D[TNZX])[\d.]*", SECOND, SAS_ZERO),
    TimeFormat(
        r"(?:DATE|(?:DDMMYY|MMDDYY|YYMMDD|MMYY|YYMM|YYQR?)[BCDNPS]?|MONYY|YYMON|JULIAN|WEEKDAT[EX]|WORDDAT[EX]"
        r"|EURDF(?:DD|DE|MY)|NLDATE\w*|[BEI]S?8601DA)[\d.]*",
        1,
        SAS_ZERO,
    ),
    TimeFormat(r"(?:TIME|TIMEAMPM|TOD|HHMM|HOUR|[BEI]S?8601TM)[\d.]*", 1 / 3600, unit="hours"),
    TimeFormat(r"MMSS[\d.]*", 1 / 60, unit="minutes"),
)


def time_format(written: str | None, formats: tuple[TimeFormat, ...]) -> TimeFormat | None:
    return next((each for each in formats if re.fullmatch(each.pattern, written or "", re.IGNORECASE)), None)

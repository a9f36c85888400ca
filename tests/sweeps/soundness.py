"""What must hold of anything that the user is shown, and a tally of where it did not."""

import math
import re
import traceback
from collections import defaultdict
from dataclasses import fields, is_dataclass
from pathlib import Path

import numpy as np

from foldwise.exhibits import Cell

UNSOUND = re.compile(
    r"\b(nan|inf|NaN|Traceback)\b|[=(] ?None\b|\bP (= )?0\.000\b|\d\.\d+ patients\b|object at 0x|np\.float"
)
ROUNDING = 1e-9


def check_text(text):
    found = UNSOUND.search(text)
    assert not found, f"Shown: {text[max(found.start() - 60, 0) : found.end() + 30]}"


def check_shown(part):
    """A panel, a document or any part of one. NaN may break a line or mark a gap; infinity never."""
    if isinstance(part, str):
        check_text(part)
    elif isinstance(part, np.ndarray):
        assert not np.isinf(part).any(), "An infinite point is drawn."
    elif isinstance(part, Cell):
        check_text(part.text)
        numbers = (part.value, part.lower, part.upper)
        assert all(each is None or math.isfinite(each) for each in numbers), f"A cell holds {numbers}."
    elif isinstance(part, float):
        assert math.isfinite(part), f"{part} is drawn."
    elif isinstance(part, tuple | list):
        for item in part:
            check_shown(item)
    elif is_dataclass(part):
        for field in fields(part):
            check_shown(getattr(part, field.name))


def check_estimate(found, measure, where):
    numbers = [each for each in (found.lower, found.value, found.upper) if each is not None]
    low, high = measure.bounds
    sound = all(math.isfinite(each) and low - ROUNDING <= each <= high + ROUNDING for each in numbers)
    ordered = all(a <= b + ROUNDING * (1 + abs(b)) for a, b in zip(numbers, numbers[1:]))  # noqa: RUF007
    assert sound and ordered, f"{measure.key} is {numbers} for {where}."
    assert found.value is not None or found.note, f"{measure.key} is a dash without a reason for {where}."


class Faults:
    """Grouped by where they arose, so that one cause makes one entry."""

    def __init__(self):
        self.found = defaultdict(list)

    def add(self, error, case):
        frames = traceback.extract_tb(error.__traceback__)
        ours = [f"{Path(each.filename).name}:{each.lineno}" for each in frames if "foldwise" in each.filename]
        cause = (
            ours[-1]
            if ours and not isinstance(error, AssertionError)
            else re.sub(r"[-−\d.]+", "", str(error))[:30]
        )
        cases = self.found[type(error).__name__, cause]
        cases.append(case)
        if len(cases) == 1:
            print(
                f"{case}\n    {type(error).__name__}: {str(error)[:300]}\n    {' > '.join(ours[-6:])}",
                flush=True,
            )

    def summary(self):
        return "\n".join(f"{len(cases):4} x {' at '.join(cause)}" for cause, cases in self.found.items())

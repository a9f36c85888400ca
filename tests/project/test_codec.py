import json
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Literal

import numpy as np
import pytest

from foldwise.arrays import Floats
from foldwise.tagged import TAGS, Tagged
from tests.project.saving import reopened
from tests.project.schema import SNAPSHOT, schema


class Side(StrEnum):
    LEFT = "left"


@dataclass(frozen=True, eq=False)
class Shape(Tagged, tag="test shape"):
    points: Floats


@dataclass(frozen=True, eq=False)
class Ring(Shape, tag="test ring"):
    inner: Shape | None = None


@dataclass(frozen=True)
class Everything:
    shapes: tuple[Shape, ...]
    limits: tuple[float, float]
    side: Side
    rule: Literal["min", "1se"]
    by_pair: dict[tuple[str, int], float | str | None] = field(default_factory=dict)


def test_the_format_has_not_changed_unannounced():
    announced, now = set(SNAPSHOT.read_text("utf-8").splitlines()), schema()
    changes = sorted([f"- {line}" for line in announced - now] + [f"+ {line}" for line in now - announced])
    assert not changes, "\n".join(["See docs/studies.md, then run python -m tests.project.schema", *changes])


def test_values_keep_their_types_and_one_object_stays_one():
    dot = Shape(np.arange(6.0).reshape(2, 3).T)
    before = Everything((Ring(np.empty(0), dot), dot), (-np.inf, 0.1), Side.LEFT, "1se", {("a", 1): "inf"})
    after = reopened(before)
    assert [type(shape) for shape in after.shapes] == [Ring, Shape]
    assert after.shapes[0].inner is after.shapes[1]
    np.testing.assert_array_equal(after.shapes[1].points, dot.points)
    assert (after.limits, after.rule, after.by_pair) == (before.limits, "1se", before.by_pair)
    assert after.side is Side.LEFT


@pytest.mark.parametrize(
    ("old", "new"),
    [('"test ring"', '"ring"'), ('"inner"', '"outer"'), ('"1se"', '"2se"'), ('"left"', '"up"')],
)
def test_an_unknown_tag_field_or_choice_is_never_passed_over(old, new):
    record = Everything((Ring(np.ones(2)),), (0, 1), Side.LEFT, "1se")
    with pytest.raises((LookupError, ValueError)):
        reopened(record, lambda document: json.loads(json.dumps(document).replace(old, new)))


def test_a_class_may_be_renamed_but_not_its_tag(monkeypatch):
    before = schema()
    assert not any(kind.__name__ in line for kind in TAGS.values() for line in before)
    monkeypatch.setitem(TAGS, "naive-bayes", TAGS["quadratic"])
    monkeypatch.delitem(TAGS, "quadratic")
    assert schema() != before


def test_a_subclass_needs_a_tag_of_its_own():
    class Square(Shape):
        pass

    with pytest.raises(TypeError, match="needs a tag"):
        reopened(Square(np.ones(1)))
    with pytest.raises(TypeError, match="Two classes"):
        type("Disc", (Shape,), {}, tag="test ring")

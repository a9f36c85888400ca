import pandas as pd
import pytest

from foldwise.data.interview import lasting
from foldwise.errors import InputError, Subject, Topic
from tests.data.tables import clean_frame, prepared

RELEASED = {
    "event:died": Subject(Topic.EVENT, "died"),
    "leak:time: days": Subject(Topic.LEAK, "time: days"),
    "leaks": Subject(Topic.LEAKS),
    "repeats:rows": Subject(Topic.REPEATS, "rows"),
    "external-duplicates": Subject(Topic.EXTERNAL_DUPLICATES),
    "code999:age": Subject(Topic.CODE, "age", 999),
    "code-99.9:age": Subject(Topic.CODE, "age", -99.9),
    "zero:chol": Subject(Topic.ZERO, "chol"),
}


@pytest.mark.parametrize(("id", "subject"), RELEASED.items())
def test_the_released_ids_are_written_and_read(id, subject):
    assert (subject.id, Subject.of(id)) == (id, subject)


def test_only_answers_on_what_values_mean_go_with_a_model():
    answers = {
        "Code999:Age": "missing",
        "leak:age": "keep",
        "text:age": "zero",
        "na:ward": "keep",
        "nap:age": "x",
    }
    assert lasting(answers, ["age"]) == {"Code999:Age": "missing"}


def test_a_value_that_holds_the_word_or_is_one_value():
    frame = clean_frame()
    development = frame.assign(died=frame.died.map({"Yes": "MI or stroke", "No": "Neither"}))
    assert prepared(development, event=("MI or stroke",)).cohort.target.members == (
        ("Neither",),
        ("MI or stroke",),
    )
    external = pd.concat([development[:100], development[100:].replace("Neither", "stroke")])
    with pytest.raises(InputError, match="holds “stroke”"):
        prepared(development, external, event=("MI or stroke",), answers={"overlap": "keep"})

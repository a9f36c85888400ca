"""Collects what the user must be told and asked while their choices are applied."""

from collections.abc import Mapping
from dataclasses import dataclass

from foldwise.errors import InputError, Notice, Question
from foldwise.names import folded
from foldwise.wording import listed

COLUMN_QUESTIONS = (
    "leak",
    "absent",
    "levels",
    "units",
    "type",
    "limit",
    "text",
    "na",
    "reading",
    "code",
    "zero",
)


@dataclass(frozen=True)
class Answered:
    question: Question
    choice: str
    assumed: bool = False  # a safe default that the user may change


class WrongAnswer(InputError):
    """Answers to questions that are not asked, or that are not among a question's choices."""

    def __init__(self, message: str, ids: tuple[str, ...]) -> None:
        super().__init__(message)
        self.ids = ids


class Interview:
    def __init__(self, answers: Mapping[str, str], lenient: bool = False) -> None:
        """`lenient` is for answers given about another file: one that does not fit is asked again."""
        self._lenient = lenient
        self._given = {folded(id): (id, choice) for id, choice in answers.items()}
        self._asked: set[str] = set()
        self._open: dict[str, Question] = {}
        self._answered: dict[str, Answered] = {}
        self._notices: dict[Notice, None] = {}  # in order, each once

    @property
    def questions(self) -> tuple[Question, ...]:
        return tuple(self._open.values())

    @property
    def answers(self) -> tuple[Answered, ...]:
        return tuple(self._answered.values())

    @property
    def notices(self) -> tuple[Notice, ...]:
        """Without those that may only follow from an answer that stands in for the user's."""
        waiting = {question.column for key, question in self._open.items() if not key.startswith("leak:")} - {
            None
        }
        return tuple(notice for notice in self._notices if notice.column not in waiting)

    def tell(self, text: str, column: str | None = None) -> None:
        self._notices[Notice("info", text, column)] = None

    def warn(self, text: str, column: str | None = None) -> None:
        self._notices[Notice("warning", text, column)] = None

    def given(self, id: str) -> bool:
        return folded(id) in self._given

    def ask(self, question: Question, meanwhile: str) -> str:
        """The user's answer. Until there is one, the question stays open and `meanwhile` stands in."""
        key = folded(question.id)
        self._asked.add(key)
        id, given = self._given.get(key, (None, ""))
        choice = (
            given
            if given in question.choices
            else next((c for c in question.choices if folded(c) == folded(given)), None)
        )
        if id is None or (choice is None and self._lenient):
            self._open.setdefault(key, question)
            return meanwhile
        if choice is None:
            raise WrongAnswer(
                f"“{given}” is no answer to {id}. Choose {listed(question.choices, 'or', 25)}.", (id,)
            )
        self._answered.setdefault(key, Answered(question, choice))
        return choice

    def assume(self, question: Question, default: str) -> str:
        """Like `ask`, where the default cannot give a wrong result."""
        if self.given(question.id):
            return self.ask(question, default)
        self._answered.setdefault(folded(question.id), Answered(question, default, assumed=True))
        return default

    def excuse(self, unused: set[str], named: set[str]) -> None:
        """Questions about unused columns lapse, like leaks of named ones; answers to them are let pass."""
        self._open = {
            key: q for key, q in self._open.items() if q.column not in unused or key.startswith("repeats:")
        }
        lapsed, kept = set(map(folded, unused)), {folded(f"leak:{name}") for name in named}
        for key, (_, choice) in self._given.items():
            kind, _, column = key.partition(":")
            if (column in lapsed and kind.startswith(COLUMN_QUESTIONS)) or (key in kept and choice == "keep"):
                self._asked.add(key)

    def refuse_unasked(self) -> None:
        if unasked := tuple(id for key, (id, _) in self._given.items() if key not in self._asked):
            waiting = [question.id for question in self._open.values()]
            remedy = (
                f"The open questions are {listed(waiting, most=25)}." if waiting else "Leave that answer out."
            )
            raise WrongAnswer(
                f"There is no question {listed(unasked, 'or')} for these data. {remedy}", unasked
            )

"""Collects what the user must be told and asked while their choices are applied."""

from collections.abc import Mapping
from dataclasses import dataclass

from foldwise.data.words import folded, listed
from foldwise.errors import InputError, Notice, Question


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
    def __init__(self, answers: Mapping[str, str]) -> None:
        self._given = {folded(id): (id, choice) for id, choice in answers.items()}
        self._asked: set[str] = set()
        self.open: dict[str, Question] = {}
        self.answered: dict[str, Answered] = {}
        self.notices: dict[Notice, None] = {}  # in order, each once

    def tell(self, text: str, column: str | None = None) -> None:
        self.notices[Notice("info", text, column)] = None

    def warn(self, text: str, column: str | None = None) -> None:
        self.notices[Notice("warning", text, column)] = None

    def given(self, id: str) -> bool:
        return folded(id) in self._given

    def ask(self, question: Question, meanwhile: str) -> str:
        """The user's answer. Until there is one, the question stays open and `meanwhile` stands in."""
        key = folded(question.id)
        self._asked.add(key)
        if key not in self._given:
            self.open.setdefault(key, question)
            return meanwhile
        id, given = self._given[key]
        choice = given if given in question.choices else next((c for c in question.choices if folded(c) == folded(given)), None)
        if choice is None:
            raise WrongAnswer(f"“{given}” is no answer to {id}. Choose {listed(question.choices, 'or', 25)}.", (id,))
        self.answered.setdefault(key, Answered(question, choice))
        return choice

    def assume(self, question: Question, default: str) -> str:
        """Like `ask`, where the default cannot give a wrong result."""
        if self.given(question.id):
            return self.ask(question, default)
        self.answered.setdefault(folded(question.id), Answered(question, default, assumed=True))
        return default

    def refuse_unasked(self) -> None:
        if unasked := tuple(id for key, (id, _) in self._given.items() if key not in self._asked):
            waiting = [question.id for question in self.open.values()]
            remedy = f"The open questions are {listed(waiting, most=25)}." if waiting else "Leave that answer out."
            raise WrongAnswer(f"There is no question {listed(unasked, 'or')} for these data. {remedy}", unasked)

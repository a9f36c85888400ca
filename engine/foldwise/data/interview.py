"""Collects what the user must be told and asked while their choices are applied."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass

from foldwise.errors import InputError, Notice, Question, Subject, Topic
from foldwise.names import folded
from foldwise.wording import listed

# Answers on what a column's values mean hold for any file. The others are about one file only.
LASTING = {Topic.CODE, Topic.ZERO, Topic.TYPE, Topic.LIMIT, Topic.NA, Topic.TEXT}
ABOUT_A_COLUMN = LASTING | {Topic.LEAK, Topic.ABSENT, Topic.LEVELS, Topic.LABELS, Topic.UNITS, Topic.READING}
ABOUT_A_COLUMN |= {Topic.VALUE, Topic.EXTERNAL_VALUE, Topic.PERCENT}
VISITS = {Topic.VISIT, Topic.OUTCOME_VISIT}
EARLY = "early"  # the question about outcomes from no later than the visit at which the prediction is made
EACH = "each"  # the answer that takes a question about several columns apart


def subjects(answers: Mapping[str, str]) -> Iterator[tuple[str, Subject]]:
    """Each answer's id, with what it is about."""
    return ((id, subject) for id in answers if (subject := Subject.of(id)))


def lasting(answers: Mapping[str, str], columns: Collection[str]) -> dict[str, str]:
    """The answers about these columns that go with a model to other files."""
    names = set(map(folded, columns))
    return {
        id: answers[id]
        for id, subject in subjects(answers)
        if subject.topic in LASTING | VISITS
        and (folded(subject.name) in names or (subject.topic in VISITS and subject.name in ("", EARLY)))
        # That "none" meant 0 says nothing of another file's "haemolysed".
        and (subject.topic, folded(answers[id])) != (Topic.TEXT, "zero")
    }


def without(answers: Mapping[str, str], topics: Collection[Topic]) -> dict[str, str]:
    dropped = {id for id, subject in subjects(answers) if subject.topic in topics}
    return {id: choice for id, choice in answers.items() if id not in dropped}


@dataclass(frozen=True)
class Answered:
    question: Question
    choice: str
    assumed: bool = False  # a safe default that the user may change


@dataclass(frozen=True)
class Cause:
    """What may raise the same question in many columns. From `fewest` columns on, it is asked once."""

    subject: Subject
    text: str  # it follows the columns' names
    choices: dict[str, str]
    fewest: int
    title: str  # of the column in which it was met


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
        self._causes: dict[str, Cause] = {}  # of open questions
        self._answered: dict[str, Answered] = {}
        self._notices: dict[Notice, None] = {}  # in order, each once

    @property
    def questions(self) -> tuple[Question, ...]:
        alike: dict[Subject, list[Question]] = {}
        for key, question in self._open.items():
            alike.setdefault(self._causes.get(key, question).subject, []).append(question)
        questions = []
        for same in alike.values():
            causes = [cause for each in same if (cause := self._causes.get(folded(each.id)))]
            questions += [_together(causes, same)] if causes and len(same) >= causes[0].fewest else same
        return tuple(questions)

    @property
    def answers(self) -> tuple[Answered, ...]:
        return tuple(self._answered.values())

    @property
    def notices(self) -> tuple[Notice, ...]:
        """Without those that may only follow from an answer that stands in for the user's."""
        waiting = {q.column for q in self._open.values() if q.column and q.topic is not Topic.LEAK}
        return tuple(notice for notice in self._notices if notice.column not in waiting)

    def tell(self, text: str, column: str | None = None) -> None:
        self._notices[Notice("info", text, column)] = None

    def warn(self, text: str, column: str | None = None) -> None:
        self._notices[Notice("warning", text, column)] = None

    def given(self, subject: Subject) -> bool:
        return folded(subject.id) in self._given

    def said(self, subject: Subject) -> str:
        """Empty if there is no answer."""
        return self._given.get(folded(subject.id), ("", ""))[1]

    def answer(self, subject: Subject, choices: Collection[str]) -> str | None:
        """What the user said to an earlier question, if it is among these. While that is open, the first."""
        if folded(subject.id) in self._open:
            return next(iter(choices))
        given = folded(self.said(subject))
        return next((choice for choice in choices if folded(choice) == given), None)

    def ask(self, question: Question, meanwhile: str, cause: Cause | None = None) -> str:
        """The user's answer. Until there is one, the question stays open and `meanwhile` stands in."""
        key = folded(question.id)
        self._asked.add(key)
        id, given = self._given.get(key, (None, ""))
        if cause:
            self._asked.add(common := folded(cause.subject.id))
            if common not in self._given:
                self._causes[key] = cause
            elif id is None and folded(self._given[common][1]) != EACH:
                id, given = self._given[common]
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
        if self.given(question.subject):
            return self.ask(question, default)
        self._answered.setdefault(folded(question.id), Answered(question, default, assumed=True))
        return default

    def let_pass(self, subject: Subject) -> None:
        """An answer to this question is no mistake, though it is not asked."""
        self._asked.add(folded(subject.id))

    def excuse(self, unused: set[str], named: set[str], read: Collection[str] = ()) -> None:
        """Questions about unused columns lapse, like leaks of named ones; answers to them are let pass.

        Those about columns that are `read` by a formula in use stay open.
        """
        idle = unused.difference(read)
        self._open = {
            key: q for key, q in self._open.items() if q.column not in idle or q.topic is Topic.REPEATS
        }
        lapsed, kept = set(map(folded, unused)), set(map(folded, named))
        answers = {key: choice for key, (_, choice) in self._given.items()}
        for key, subject in subjects(answers):
            confirmed = subject.topic is Topic.LEAK and subject.name in kept and answers[key] == "keep"
            if confirmed or (subject.topic in ABOUT_A_COLUMN and subject.name in lapsed):
                self._asked.add(key)

    def refuse_unasked(self) -> None:
        if unasked := tuple(id for key, (id, _) in self._given.items() if key not in self._asked):
            waiting = [question.id for question in self.questions]
            remedy = (
                f"The open questions are {listed(waiting, most=25)}." if waiting else "Leave that answer out."
            )
            raise WrongAnswer(
                f"There is no question {listed(unasked, 'or')} for these data. {remedy}", unasked
            )


def _together(causes: list[Cause], questions: list[Question]) -> Question:
    cause = causes[0]
    return Question(
        cause.subject,
        f"{listed(each.title for each in causes)} {cause.text}",
        cause.choices | {EACH: "It differs: ask for each column"},
        parts=tuple(question.subject for question in questions),
    )


def as_answers(question: Question, choice: str) -> dict[str, str]:
    """An answer about several columns is kept for each, so that it stays with them when the others change."""
    about = question.parts if question.parts and choice != EACH else (question.subject,)
    return {subject.id: choice for subject in about}

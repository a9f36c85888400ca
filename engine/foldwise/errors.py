"""What the user is told: faults in their input, notices, and questions to settle before a run."""

from dataclasses import dataclass
from typing import Literal


class InputError(Exception):
    """Something the user can put right. The message names the cause, then the remedy."""


class FitError(Exception):
    """A model cannot be fitted to these patients. The message is for the user and holds no patient values."""


@dataclass(frozen=True)
class Notice:
    level: Literal["info", "warning"]
    text: str
    column: str | None = None


@dataclass(frozen=True)
class Question:
    """Asked where going on could give a wrong result. `DataChoices.answers` keeps the answer under `id`."""

    id: str
    text: str
    choices: dict[str, str]  # what to store -> what the button says
    column: str | None = None


class Unanswered(InputError):
    def __init__(self, questions: tuple[Question, ...]) -> None:
        self.questions = questions
        lines = ["Answer before the run:"]
        for question in questions:
            lines.append(f"\n{question.text}")
            lines += [f"  {question.id}={choice}    {label}" for choice, label in question.choices.items()]
        super().__init__("\n".join(lines))

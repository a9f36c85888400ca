"""A formula as it was written, and as the tree of plain numbers that it stands for."""

from dataclasses import dataclass
from typing import Literal

from foldwise.errors import InputError
from foldwise.tagged import Tagged


class FormulaError(InputError):
    """A mistake in a formula, and the characters at fault."""

    def __init__(self, message: str, start: int, end: int) -> None:
        super().__init__(message)
        self.start, self.end = start, end


@dataclass(frozen=True)
class Phrase:
    """A part of a formula as written. Its `text` is the number, text or name, or the operator or function."""

    kind: Literal["number", "text", "name", "call"]
    text: str
    start: int
    end: int
    arguments: tuple["Phrase", ...] = ()
    depth: int = 0

    def mistake(self, message: str) -> FormulaError:
        return FormulaError(message, self.start, self.end)


@dataclass(frozen=True)
class Number(Tagged, tag="formula-number"):
    value: float


@dataclass(frozen=True)
class Name(Tagged, tag="formula-name"):
    """A column's values: a number, the index of a level, or days since 1970."""

    name: str


@dataclass(frozen=True)
class Call(Tagged, tag="formula-call"):
    operation: str  # a key of operations.OPERATIONS
    arguments: tuple["Number | Name | Call", ...]


Node = Number | Name | Call


def call(operation: str, *arguments: Node | float) -> Call:
    return Call(
        operation, tuple(each if isinstance(each, Node) else Number(float(each)) for each in arguments)
    )


def switch(node: Node, becomes: dict[float, float]) -> Call:
    """Turns each listed value into another, and any other value into a gap."""
    return call("switch", node, *(number for pair in becomes.items() for number in pair))


def names_in(part: Phrase | Node) -> tuple[str, ...]:
    """The columns that it reads, each once, in the order written."""
    match part:
        case Name(name) | Phrase("name", name):
            return (name,)
        case Number():
            return ()
    assert not isinstance(part, Name)
    return tuple(dict.fromkeys(name for each in part.arguments for name in names_in(each)))

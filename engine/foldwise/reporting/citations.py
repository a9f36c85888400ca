"""Numbers the references in the order in which a report cites them."""

from foldwise.prose import Cited


class Citations:
    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}

    def __call__(self, cited: Cited) -> str:
        """Its text with the numbers, such as "[2,3]", before any final full stop."""
        if not cited.references:
            return cited.text
        numbers = sorted(self._numbers.setdefault(each, len(self._numbers) + 1) for each in cited.references)
        words = cited.text.removesuffix(".")
        return f"{words} [{','.join(map(str, numbers))}]{cited.text[len(words) :]}"

    def listing(self) -> list[str]:
        return [f"{number}. {reference}" for reference, number in self._numbers.items()]

"""Values as R source. Whatever a user typed stays inside a string."""

from collections.abc import Iterable


def _letter(letter: str) -> str:
    if letter in '"\\':
        return f"\\{letter}"
    if letter.isascii() and letter.isprintable():
        return letter
    # R has no string with a null or half a surrogate pair in it.
    code = 0xFFFD if letter == "\0" or 0xD800 <= ord(letter) <= 0xDFFF else ord(letter)
    return f"\\U{{{code:x}}}"


def r_string(text: str) -> str:
    """In ASCII, so that it reads the same under any encoding."""
    return f'"{"".join(map(_letter, text))}"'


def r_strings(texts: Iterable[str]) -> str:
    return f"c({', '.join(map(r_string, texts))})"


def r_number(value: float) -> str:
    return repr(float(value))


def r_list(entries: Iterable[tuple[str, str]], indent: int = 0) -> str:
    """Of names, which may be empty, and values that are R source already."""
    margin = " " * indent
    lines = [f"{margin}  {name} = {value}" if name else f"{margin}  {value}" for name, value in entries]
    return "list(\n" + ",\n".join(lines) + f"\n{margin})" if lines else "list()"

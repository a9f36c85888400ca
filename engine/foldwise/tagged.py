"""How a saved file tells apart the classes that can stand in one place, such as the kinds of model."""

from typing import ClassVar

TAGS: dict[str, type["Tagged"]] = {}


class Tagged:
    """Written `class Forest(Model, tag="forest")`. The class may be renamed or moved; its tag may not."""

    tag: ClassVar[str | None] = None

    def __init_subclass__(cls, tag: str | None = None) -> None:
        cls.tag = tag  # never inherited, or a subclass would reopen as its parent
        if tag is not None and TAGS.setdefault(tag, cls) is not cls:
            raise TypeError(f"Two classes have the tag '{tag}'.")

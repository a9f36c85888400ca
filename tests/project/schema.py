"""The saved format, one field a line. To announce a change to it: python -m tests.project.schema

No line holds the name of a class, so classes can be renamed and moved freely.
"""

import json
from collections import deque
from collections.abc import Mapping
from dataclasses import MISSING, fields, is_dataclass
from enum import Enum
from pathlib import Path
from typing import Literal, get_args, get_origin

import numpy as np

from foldwise.prediction.final import FinalModel
from foldwise.project.archive import FORMAT
from foldwise.project.codec import SCALARS, alternatives, is_tagged, saved_fields
from foldwise.project.definitions import LEARNERS, NAMED, SCHEMES_BY_KEY
from foldwise.project.studies import SavedStudy
from foldwise.tagged import TAGS

SNAPSHOT = Path(__file__).with_name("schema.txt")


class Schema:
    """A record is listed once: under its tag, or else under the shortest path that leads to it."""

    def __init__(self, roots):
        self.names = {kind: name for name, kind in roots.items()}
        self.waiting, self.lines = deque(roots.values()), set()
        while self.waiting:
            kind = self.waiting.popleft()
            for field in fields(kind):
                if field.name in saved_fields(kind):
                    path = f"{self.names[kind]}.{field.name}"
                    self.lines.add(
                        f"{path}: {self.shape(saved_fields(kind)[field.name], path)}{default(field)}"
                    )

    def shape(self, annotation, path):
        members = alternatives(annotation)
        origin, parts = get_origin(annotation) or annotation, get_args(annotation)
        if members != (annotation,):
            told_apart = all(map(is_tagged, members)) or len(set(members) - {str}) == 1
            assert len(members) == 1 or told_apart, f"{path}: the members of this union need tags."
            shapes = sorted(self.shape(member, path) for member in members)
            return " | ".join(shapes if len(members) == len(parts) else [*shapes, "null"])
        if origin in (*SCALARS, float):
            return origin.__name__
        if origin is Literal or (isinstance(origin, type) and issubclass(origin, Enum)):
            # A line for each value, so that changes which add different ones merge.
            values = parts or [member.value for member in origin]
            name = path if origin is Literal else self.names.setdefault(origin, path)
            self.lines |= {f"{name} may be {json.dumps(value)}" for value in values}
            return "choice" if name == path else f"as {name}"
        if origin is np.ndarray:
            return "array"
        if origin in NAMED:
            return "name"
        if is_tagged(origin):
            return "tagged"
        if is_dataclass(origin):
            if origin in self.names:
                return f"as {self.names[origin]}"
            self.names[origin] = f"{path}[{n}]" if (n := list(self.names.values()).count(path)) else path
            self.waiting.append(origin)
            return "record"
        assert origin in (tuple, list, frozenset, dict, Mapping), f"{path}: {annotation} cannot be saved."
        inner = ", ".join("..." if part is Ellipsis else self.shape(part, path) for part in parts)
        return f"{{{inner}}}" if origin in (dict, Mapping) else f"[{inner}]"


def default(field):
    """What a file that lacks the field means by that."""
    value = field.default.value if isinstance(field.default, Enum) else field.default
    if isinstance(value, (*SCALARS, float)):
        return f" = {json.dumps(value)}"
    return "" if value is MISSING and field.default_factory is MISSING else ", optional"


def schema():
    tagged = {f"<{tag}>": TAGS[tag] for tag in sorted(TAGS) if TAGS[tag].__module__.startswith("foldwise.")}
    return {
        f"format {FORMAT}",
        *(f"learner {name}" for name in LEARNERS),
        *(f"scheme {name}" for name in SCHEMES_BY_KEY),
        *Schema({"study": SavedStudy, "model": FinalModel, **tagged}).lines,
    }


if __name__ == "__main__":
    SNAPSHOT.write_text("".join(f"{line}\n" for line in sorted(schema())), encoding="utf-8", newline="\n")

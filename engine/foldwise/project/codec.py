"""Dataclasses as JSON values and plain arrays, and back again by their annotations. No code is ever run.

a dataclass            an object of its fields, with "tag" if it is `Tagged`
one with eq=False      its place in the list "shared", so what was one object reopens as one
an array               its pool, start and shape
infinity and NaN       text
a dict                 an object, or a list of pairs if its keys are not text
"""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields, is_dataclass
from enum import Enum
from functools import cache
from types import NoneType, UnionType
from typing import Any, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

import numpy as np
from numpy.typing import NDArray

from foldwise.tagged import TAGS, Tagged

Json = Any
Pools = Mapping[str, NDArray[Any]]
Saved = TypeVar("Saved")
SCALARS = (str, int, bool, NoneType)


@dataclass(frozen=True)
class ByName:
    """For a class that holds code, such as a learner: the file names the one that is meant."""

    name: Callable[[Any], str]
    find: Callable[[str], Any]


Named = Mapping[type, ByName]


@cache
def saved_fields(kind: type) -> dict[str, Any]:
    """Each field's annotation. One with init=False, or with metadata={"saved": False}, is left out."""
    hints = get_type_hints(kind)
    return {
        field.name: hints[field.name]
        for field in fields(kind)
        if field.init and field.metadata.get("saved", True)
    }


def alternatives(annotation: Any) -> tuple[Any, ...]:
    """The members of a union, other than None."""
    members = get_args(annotation) if get_origin(annotation) in (Union, UnionType) else (annotation,)
    return tuple(member for member in members if member is not NoneType)


def is_tagged(annotation: Any) -> bool:
    return isinstance(annotation, type) and issubclass(annotation, Tagged)


class Encoder:
    def __init__(self, named: Named) -> None:
        self._named = named
        self._shared: list[Json] = []
        self._seen: dict[int, tuple[object, Json]] = {}  # holding the object keeps its id from being reused
        # Arrays of one type lie end to end, since leave-one-out alone makes tens of thousands.
        self.pools: dict[str, list[NDArray[Any]]] = defaultdict(list)
        self._sizes = Counter[str]()

    def document(self, root: object) -> Json:
        return {"root": self._encode(root), "shared": self._shared}

    def _encode(self, value: Any) -> Json:
        if isinstance(value, Enum):
            return value.value
        if isinstance(value, np.generic):
            value = value.item()
        if isinstance(value, SCALARS):
            return value
        if isinstance(value, float):
            return value if math.isfinite(value) else str(value)
        if isinstance(value, tuple | list | frozenset):
            return [self._encode(item) for item in value]
        if isinstance(value, Mapping):
            pairs = [(self._encode(key), self._encode(item)) for key, item in value.items()]
            return dict(pairs) if all(isinstance(key, str) for key in value) else pairs
        if type(value) in self._named:
            return self._named[type(value)].name(value)
        if id(value) not in self._seen:
            place = self._array(value) if isinstance(value, np.ndarray) else self._record(value)
            self._seen[id(value)] = value, place
        return self._seen[id(value)][1]

    def _array(self, array: NDArray[Any]) -> Json:
        if array.dtype.kind not in "biuf":
            raise TypeError(f"An array of {array.dtype} cannot be saved.")
        pool = array.dtype.name
        place = {"pool": pool, "start": self._sizes[pool], "shape": array.shape}
        self.pools[pool].append(array)
        self._sizes[pool] += array.size
        return place

    def _record(self, record: object) -> Json:
        kind: Any = type(record)
        values = {name: self._encode(getattr(record, name)) for name in saved_fields(kind)}
        if isinstance(record, Tagged):
            if record.tag is None:
                raise TypeError(f"{kind.__name__} needs a tag to be saved.")
            values["tag"] = record.tag
        if kind.__eq__ is not object.__eq__:
            return values
        self._shared.append(values)
        return len(self._shared) - 1


class Decoder:
    """A document that does not fit raises LookupError, TypeError, ValueError or AttributeError."""

    def __init__(self, document: Json, pools: Pools, named: Named) -> None:
        self._document, self._pools, self._named = document, pools, named
        self._shared: dict[int, Any] = {}
        self._reader: Callable[[Any], Callable[[Json], Any]] = cache(self._make_reader)

    def root(self, kind: type[Saved]) -> Saved:
        root: Saved = self._reader(kind)(self._document["root"])
        return root

    def _make_reader(self, annotation: Any) -> Callable[[Json], Any]:
        origin, parts = get_origin(annotation) or annotation, get_args(annotation)
        if origin in (Union, UnionType):
            return self._union_reader(alternatives(annotation))
        if origin in SCALARS:
            return lambda value: value
        if origin is Literal:
            return {choice: choice for choice in parts}.__getitem__
        if origin is float or issubclass(origin, Enum):
            return origin  # type: ignore[no-any-return]
        if origin is np.ndarray:
            return self._array
        if origin in self._named:
            return self._named[origin].find
        if is_dataclass(origin) or is_tagged(origin):
            return lambda value: self._record(value, origin)
        readers = [self._reader(part) for part in parts if part is not Ellipsis]
        if issubclass(origin, Mapping):
            return lambda value: {
                readers[0](key): readers[1](item)
                for key, item in (value.items() if isinstance(value, dict) else value)
            }
        if origin is tuple and Ellipsis not in parts:
            return lambda value: tuple(read(item) for read, item in zip(readers, value, strict=True))
        return lambda value: origin(map(readers[0], value))

    def _union_reader(self, members: tuple[Any, ...]) -> Callable[[Json], Any]:
        """Tagged classes say which they are, and so do JSON's own scalars."""
        read = self._reader(next((each for each in members if each not in (*SCALARS, float)), members[0]))
        as_it_is = str if str in members else NoneType
        return lambda value: value if value is None or isinstance(value, as_it_is) else read(value)

    def _array(self, place: Json) -> NDArray[Any]:
        start, size = place["start"], math.prod(place["shape"])
        return self._pools[place["pool"]][start : start + size].reshape(place["shape"])

    def _record(self, value: Json, kind: type) -> Any:
        if isinstance(value, int):
            if value not in self._shared:
                self._shared[value] = self._record(self._document["shared"][value], kind)
            return self._shared[value]
        if is_tagged(kind):
            value = dict(value)
            kind = TAGS[value.pop("tag")]
        # An unknown field is refused: to pass over it could change a prediction.
        annotations = saved_fields(kind)
        return kind(**{name: self._reader(annotations[name])(item) for name, item in value.items()})

"""A record as a zip of one JSON file and a few plain arrays. Opening one runs no code."""

import math
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, Literal, TypeVar
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

import msgspec
import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from foldwise.errors import InputError
from foldwise.project.writing import ORDINARY, replacing
from foldwise.stopping import checkpoint
from foldwise.version import VERSION

FORMAT = 1
MANIFEST, CONTENTS = "manifest.json", "contents.json"
MOST_BYTES = 16_000_000_000
CHUNK = 1 << 18  # numbers written between two chances to stop
DAMAGE = (BadZipFile, zlib.error, EOFError, LookupError, ValueError, TypeError, RuntimeError, StopIteration)

Kind = Literal["study", "model"]
Record = TypeVar("Record")


@dataclass(frozen=True)
class Manifest:
    """All that a release must understand of a file from any later one."""

    format: int
    kind: str = ""
    written_by: str = ""


@dataclass(frozen=True, eq=False)
class Plain:
    """What a Table or a fitted model makes of itself."""

    values: Any
    arrays: dict[str, NDArray[Any]]


class _Pools:
    """Arrays of one type lie end to end, since leave-one-out alone makes tens of thousands."""

    def __init__(self) -> None:
        self.arrays: dict[str, list[NDArray[Any]]] = defaultdict(list)
        self.sizes = Counter[str]()
        self._places: dict[int, dict[str, Any]] = {}

    def place(self, array: Any) -> Any:
        if not isinstance(array, np.ndarray):
            return array.item()
        if id(array) not in self._places:
            pool = array.dtype.name
            self._places[id(array)] = {"pool": pool, "start": self.sizes[pool], "shape": array.shape}
            self.arrays[pool].append(array)
            self.sizes[pool] += array.size
        return self._places[id(array)]

    def write(self, pool: str, file: IO[bytes]) -> None:
        header = {"descr": np.dtype(pool).str, "fortran_order": False, "shape": (self.sizes[pool],)}
        npy.write_array_header_1_0(file, header)
        for flat in map(np.ravel, self.arrays[pool]):
            for start in range(0, flat.size, CHUNK):
                checkpoint()
                file.write(flat[start : start + CHUNK].tobytes())


def _finite(value: Any) -> Any:
    """JSON has no infinity, so it goes as text."""
    if isinstance(value, dict):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_finite(item) for item in value]
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value


def write_archive(
    path: Path, kind: Kind, record: object, inputs: Iterable[Path] = (), mode: int = ORDINARY
) -> None:
    pools = _Pools()
    contents = msgspec.json.encode(_finite(msgspec.to_builtins(record, enc_hook=pools.place)))
    with replacing(path, inputs, mode) as file, ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(MANIFEST, msgspec.json.encode(Manifest(FORMAT, kind, VERSION)))
        archive.writestr(CONTENTS, contents)
        for pool in pools.arrays:
            with archive.open(f"{pool}.npy", "w", force_zip64=True) as entry:
                pools.write(pool, entry)


def kind_of(path: Path) -> str:
    with _opened(path) as (_, manifest):
        return manifest.kind


@contextmanager
def reading(path: Path, kind: Kind, shape: type[Record]) -> Iterator[Record]:
    """Whatever does not add up inside the block is reported as damage to the file."""
    with _opened(path) as (archive, manifest):
        if manifest.kind != kind:
            raise InputError(f"{path.name} holds a {manifest.kind}, not a {kind}. Choose a saved {kind}.")
        pools = {}
        for name in archive.namelist():
            if name.endswith(".npy"):
                with archive.open(name) as entry:
                    pools[name.removesuffix(".npy")] = npy.read_array(entry, allow_pickle=False)
                    if entry.read(1):  # the checksum is tested only at the very end
                        raise ValueError(name)

        def array(_: type, place: Any) -> Any:
            start, size = place["start"], math.prod(place["shape"])
            return pools[place["pool"]][start : start + size].reshape(place["shape"])

        yield msgspec.json.decode(archive.read(CONTENTS), type=shape, dec_hook=array, strict=False)


@contextmanager
def _opened(path: Path) -> Iterator[tuple[ZipFile, Manifest]]:
    try:
        with ZipFile(path) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > MOST_BYTES:
                raise MemoryError
            manifest = msgspec.json.decode(archive.read(MANIFEST), type=Manifest)
            if manifest.format > FORMAT:
                raise InputError(
                    f"{path.name} was saved by a newer Foldwise, in format {manifest.format}. This one "
                    f"({VERSION}) reads up to format {FORMAT}. Update Foldwise to open it."
                )
            yield archive, manifest
    except FileNotFoundError as error:
        raise InputError(f"There is no file {path}. Check its name and folder.") from error
    except (PermissionError, IsADirectoryError) as error:
        raise InputError(
            f"{path.name} is locked, or is not a file that you may read. Open a copy."
        ) from error
    except MemoryError as error:
        raise InputError(
            f"{path.name} is damaged, or too large for this computer. Try another copy."
        ) from error
    except (*DAMAGE, OSError, msgspec.DecodeError) as error:
        raise InputError(
            f"{path.name} is damaged, or was not saved by Foldwise. Open another copy, or run the comparison "
            "again from the patient table."
        ) from error

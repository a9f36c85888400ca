"""A record as a zip of one JSON file and a few plain arrays. Opening one runs no code."""

import zlib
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
from foldwise.project import format1
from foldwise.project.codec import Decoder, Encoder
from foldwise.project.definitions import NAMED
from foldwise.project.writing import replacing
from foldwise.stopping import checkpoint
from foldwise.version import VERSION

FORMAT = 2
UPGRADES = {1: format1.upgrade}  # each turns a document of that format into one of the next
MANIFEST, CONTENTS = "manifest.json", "contents.json"
MOST_BYTES = 16_000_000_000
CHUNK = 1 << 18  # numbers written between two chances to stop
UNREADABLE = (BadZipFile, zlib.error, EOFError, RuntimeError, OSError, msgspec.DecodeError)
ILL_FITTING = (LookupError, TypeError, ValueError, AttributeError, StopIteration)

Kind = Literal["study", "model"]
Saved = TypeVar("Saved")


@dataclass(frozen=True)
class Manifest:
    """All that a release must understand of a file from any later one."""

    format: int
    kind: str = ""
    written_by: str = ""


def write_archive(path: Path, kind: Kind, root: object, inputs: Iterable[Path] = ()) -> None:
    encoder = Encoder(NAMED)
    contents = msgspec.json.encode(encoder.document(root))
    with replacing(path, inputs) as file, ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(MANIFEST, msgspec.json.encode(Manifest(FORMAT, kind, VERSION)))
        archive.writestr(CONTENTS, contents)
        for pool, arrays in encoder.pools.items():
            with archive.open(f"{pool}.npy", "w", force_zip64=True) as entry:
                _write_pool(entry, arrays)


def _write_pool(file: IO[bytes], arrays: list[NDArray[Any]]) -> None:
    size = sum(array.size for array in arrays)
    npy.write_array_header_1_0(file, {"descr": arrays[0].dtype.str, "fortran_order": False, "shape": (size,)})
    for flat in map(np.ravel, arrays):
        for start in range(0, flat.size, CHUNK):
            checkpoint()
            file.write(flat[start : start + CHUNK].tobytes())


def kind_of(path: Path) -> str:
    with _opened(path) as (_, manifest):
        return manifest.kind


def holds_study(path: Path) -> bool:
    try:
        return path.is_file() and kind_of(path) == "study"
    except InputError:
        return False


def read_archive(path: Path, kind: Kind, shape: type[Saved]) -> Saved:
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
        document = msgspec.json.decode(archive.read(CONTENTS))
        for format in range(manifest.format, FORMAT):
            document = UPGRADES[format](kind, document, pools)
        return Decoder(document, pools, NAMED).root(shape)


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
    except (*UNREADABLE, *ILL_FITTING) as error:
        raise InputError(
            f"{path.name} is damaged, or was not saved by Foldwise. Open another copy, or run the comparison "
            "again from the patient table."
        ) from error

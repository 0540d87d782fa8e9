"""Users' files: the error for bad input, TOML reading, and writing that is all or nothing."""

import os
import tomllib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import msgspec

from personas.faults import explained

MAX_TOML_BYTES = 5_000_000


class InputError(ValueError):
    """Something the user gave cannot be used. The message names the file, the place and the cause."""


def read_toml(path: Path) -> dict[str, Any]:
    """The tables of a TOML file, which may begin with a byte-order mark."""
    try:
        if path.stat().st_size > MAX_TOML_BYTES:
            raise InputError(f"{path}: larger than the limit of {MAX_TOML_BYTES:,} bytes")
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: byte {error.start} is not UTF-8; save the file as UTF-8") from error
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path}: {error}") from error
    except RecursionError as error:
        raise InputError(f"{path}: values are nested too deeply") from error


def checked[T](data: object, kind: type[T], where: object) -> T:
    """`data` as a record of the given kind, or an error that begins with `where`."""
    try:
        return msgspec.convert(data, kind, strict=False)
    except msgspec.ValidationError as error:
        raise InputError(f"{where}: {explained(data, kind, error)}") from error


def check_output(path: Path, inputs: Iterable[Path]) -> None:
    """Refuse, before any work, an output that is a folder or would destroy an input."""
    if path.is_dir():
        raise InputError(f"{path}: is a folder; give a file name")
    if path.is_file() and any(each.exists() and path.samefile(each) for each in inputs):
        raise InputError(f"{path}: is also an input; write to another file")


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only if the block ends without an error."""
    check_output(path, ())
    if path.exists() and not path.is_file():  # a pipe or a device, such as /dev/stdout, cannot be replaced
        with path.open("wb") as file:
            yield file
        return
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        with partial.open("wb") as file:
            yield file
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)

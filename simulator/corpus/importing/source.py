"""What every reader is given, and what it gives back."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal, TextIO

import msgspec

from personas.dates import DateOrder
from personas.files import InputError
from simulator.corpus.logs import Fields, malformed

MAX_BYTES = 500_000_000  # of one file; its turns are held in memory, as a dialogue's rows may lie anywhere in it


class Options(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """How to read a file."""

    columns: dict[str, str] = {}  # our name -> the file's column or key
    system: str | None = None  # the speaker who is the listener
    costs: bool = False  # lower scores are better
    language: str | None = None  # of dialogues that name none
    date_order: DateOrder | None = None
    decimal: Literal[".", ","] | None = None
    quotes: bool = True  # quotation marks enclose cells
    audio: bool = True  # clips are kept
    audio_root: str | None = None  # where clips may be cut from; the file's folder if None
    dialogue_pattern: str | None = None  # finds the dialogue's id in an utterance's
    reference: str | None = None  # Kaldi: the true texts
    cost_file: str | None = None  # Kaldi: graph costs, or whole costs
    acoustic_cost_file: str | None = None
    acoustic_scale: float = 0.1


class Source(msgspec.Struct, frozen=True):
    """A reader adds to `notes` what the user should know of how it read the file."""

    path: Path
    options: Options
    notes: list[str]


class Read(msgspec.Struct, frozen=True):
    """A dialogue, with scores and audio paths as the file has them. `places` says where each turn stands there."""

    fields: Fields
    places: list[str]
    ranked: bool = True  # the lists are in the recogniser's order, and not just in the file's
    own: bool = False  # it is from our own export, whose scores and fields mean what they do in a log


Reader = Callable[[Source], Iterator[Read]]


def check_size(path: Path) -> None:
    if path.is_dir():
        raise InputError(f"{path}: is a folder; give a file")
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path}: larger than the limit of {MAX_BYTES:,} bytes; split it")


@contextmanager
def opened(path: Path) -> Iterator[TextIO]:
    """A text file with its line ends as they stand."""
    try:
        check_size(path)
        with path.open(encoding="utf-8-sig", newline="") as file:
            yield file
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: is not UTF-8; save the file as UTF-8 (in Excel, as CSV UTF-8)") from error
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error


def read_json(path: Path) -> Any:
    with opened(path) as file:
        text = file.read()
    try:
        return msgspec.json.decode(text)
    except msgspec.DecodeError as error:
        line, cause = malformed(text, error)
        raise InputError(f"{path}, line {line}: {cause or 'is cut off'}") from error
    except RecursionError as error:
        raise InputError(f"{path}: values are nested too deeply") from error

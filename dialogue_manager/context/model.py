"""A model: the named parts learned from logs, kept in one ZIP file of JSON and arrays."""

import io
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, ClassVar, Self, cast

import msgspec
import numpy as np

from dialogue_manager.context.corpus import Corpus
from personas.files import InputError, replacing

FORMAT_VERSION = 1
MAX_UNPACKED_BYTES = 2_000_000_000
HEADER = "model.json"
PACKING_SAMPLE, WORTH_PACKING = 50_000, 0.8  # bytes, and the share that deflating must bring them under
# What zipfile, msgspec and NumPy raise for a broken archive; RuntimeError, if it seems encrypted or oddly packed.
DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    OSError,
    RuntimeError,
    ValueError,
    KeyError,
    MemoryError,
    msgspec.DecodeError,
)


class Unsupported(InputError):
    """The logs lack what a part needs, or the model was trained without that part."""


class Part(msgspec.Struct, dict=True):
    """Something learned from logs. Its fields, which may hold NumPy arrays, are what is stored."""

    name: ClassVar[str]

    @classmethod
    def train(cls, corpus: Corpus, model: Model) -> Self:
        """Learn from the corpus, taking other parts from the model. Raises `Unsupported` if it cannot."""
        raise NotImplementedError


class Version(msgspec.Struct):
    """Read first and alone, since a newer format may have changed all the rest."""

    format: int


class Header(Version):
    scheduling: bool = False
    language: str | None = None


class Model:
    """`model[SomePart]` gives that part, read or trained when it is first asked for."""

    def __init__(self, corpus: Corpus | None = None, parts: Iterable[Part] = ()) -> None:
        self.scheduling = corpus is not None and corpus.scheduling
        self.language = corpus.pack.language if corpus and corpus.pack else None  # of a scheduling model
        self._corpus = corpus
        self._parts = {part.name: part for part in parts}
        self._refusals: dict[str, str] = {}
        self._file: zipfile.ZipFile | None = None  # held in memory; a member is unpacked when it is read
        self._source = "the model"

    def __getitem__[P: Part](self, kind: type[P]) -> P:
        if kind.name not in self._parts:
            if kind.name in self._refusals:  # every listener asks again, and finding out may take a pass over the logs
                raise Unsupported(self._refusals[kind.name])
            try:
                self._parts[kind.name] = self._read(kind) if self._corpus is None else kind.train(self._corpus, self)
            except Unsupported as error:
                self._refusals[kind.name] = str(error)
                raise
        return cast(P, self._parts[kind.name])

    def add(self, part: Part) -> None:
        """Use a part that was made some other way."""
        self._parts[part.name] = part

    def supports(self, kinds: Iterable[type[Part]]) -> bool:
        """Whether all these parts can be had."""
        try:
            for kind in kinds:
                self[kind]
        except Unsupported:
            return False
        return True

    def save(self, path: str | Path) -> None:
        """Write every part that has been trained, added or read, and the rest of a loaded file as it was."""
        members = {HEADER: msgspec.json.encode(Header(FORMAT_VERSION, self.scheduling, self.language))}
        for name, part in self._parts.items():
            members |= _encode(name, part)
        if self._file:
            with _refusing(f"{self._source}: is damaged"):
                kept = [name for name in self._file.namelist() if _part_of(name) not in self._parts]
                members = {name: self._file.read(name) for name in kept} | members
        with replacing(Path(path)) as file, zipfile.ZipFile(file, "w") as archive:
            for name in sorted(members):  # a bare ZipInfo has a fixed date, so equal models are equal files
                archive.writestr(zipfile.ZipInfo(name), members[name], _packing(members[name]))

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """Check the file's version, size and list of members. Its parts are read when they are asked for."""
        try:
            file = Path(path).open("rb")  # noqa: SIM115
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}") from error
        with file, _refusing(f"{path}: not a model written by `duologue train`, or damaged"):
            listed = zipfile.ZipFile(file).infolist()
            if max(file.seek(0, io.SEEK_END), sum(member.file_size for member in listed)) > MAX_UNPACKED_BYTES:
                raise InputError(f"{path}: unpacks to more than the limit of {MAX_UNPACKED_BYTES:,} bytes")
            file.seek(0)
            archive = zipfile.ZipFile(io.BytesIO(file.read()))
            if (version := msgspec.json.decode(archive.read(HEADER), type=Version).format) > FORMAT_VERSION:
                raise InputError(f"{path}: model format {version} comes from a newer Duologue; upgrade to read it")
            header = msgspec.json.decode(archive.read(HEADER), type=Header)
            for member in listed:  # a damaged name would otherwise pass for a part that was never trained
                archive.open(member).close()
        model = cls()
        model.scheduling, model.language = header.scheduling, header.language
        model._file, model._source = archive, str(path)
        return model

    def _read[P: Part](self, kind: type[P]) -> P:
        if (file := self._file) is None or f"{kind.name}.json" not in file.namelist():
            raise Unsupported(f"{self._source}: has no {kind.name} part; train it on logs that support one")

        def array(_: type, member: str) -> Any:
            return np.load(io.BytesIO(file.read(member)), allow_pickle=False)

        with _refusing(f"{self._source}: the {kind.name} part is damaged"):
            return msgspec.json.decode(file.read(f"{kind.name}.json"), type=kind, dec_hook=array)


@contextmanager
def _refusing(message: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except DAMAGE as error:
        raise InputError(f"{message} ({error})") from error


def _part_of(member: str) -> str:
    return member.removesuffix(".json") if member.endswith(".json") else member.rpartition("/")[0]


def _packing(data: bytes) -> int:
    """Trained weights hardly shrink, and inflating them would be most of the time that a large model takes to load."""
    sample = data[:PACKING_SAMPLE]
    return zipfile.ZIP_DEFLATED if len(zlib.compress(sample)) < WORTH_PACKING * len(sample) else zipfile.ZIP_STORED


def _encode(name: str, part: Part) -> dict[str, bytes]:
    members: dict[str, bytes] = {}

    def array(value: np.ndarray | np.generic) -> Any:
        if isinstance(value, np.generic):
            return value.item()
        buffer = io.BytesIO()
        np.save(buffer, value, allow_pickle=False)
        member = f"{name}/{len(members)}.npy"
        members[member] = buffer.getvalue()
        return member

    members[f"{name}.json"] = msgspec.json.encode(part, enc_hook=array)
    return members

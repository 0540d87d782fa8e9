"""Sound that libsndfile cannot read or measure, through FFmpeg, behind the part of `SoundFile` that `audio` uses."""

import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any, BinaryIO

import av
import numpy as np
from av.container import InputContainer
from numpy.typing import NDArray

from personas.files import InputError

DEMUXERS = "mov,matroska,mp3,aac,wav,flac,ogg,aiff"  # none of them is a playlist, which could name other files
REMEMBERED = 64  # lengths of files
RUN_UP = 0.2  # seconds decoded before a part, because each compressed frame leans on the one before


class Track:
    """A container's first audio stream."""

    def __init__(self, container: InputContainer, length: int) -> None:
        self._container, self._stream, self._position = container, container.streams.audio[0], 0
        self._tick = self._stream.time_base or 1
        codec = self._stream.codec_context
        self.samplerate, self.channels = codec.sample_rate, codec.layout.nb_channels
        self.frames = round(length * self._tick * self.samplerate)

    def seek(self, frame: int) -> None:
        self._position = frame
        if (seconds := frame / self.samplerate - RUN_UP) > 0:
            self._container.seek(int(seconds / self._tick), stream=self._stream)

    def read(self, frames: int, **_: object) -> NDArray[np.float32]:
        """Up to this many frames, with a column for each channel."""
        blocks: list[NDArray[Any]] = []
        to_floats, skipped, count = av.AudioResampler("fltp"), 0, 0
        for decoded in self._container.decode(self._stream):
            if not blocks and self._position:
                first = (decoded.pts or 0) - (self._stream.start_time or 0)
                skipped = max(self._position - round(first * self._tick * self.samplerate), 0)
            blocks += [block.to_ndarray().T for block in to_floats.resample(decoded)]
            if (count := count + decoded.samples) >= skipped + frames:
                break
        return np.concatenate(blocks or [np.empty((0, 1))], dtype=np.float32)[skipped : skipped + frames]


@contextmanager
def opened(file: BinaryIO, unreadable: str) -> Iterator[Track]:
    """`unreadable` is the message for a file in which FFmpeg finds no sound that it can decode."""
    try:
        length = _length(file) if isinstance(file, io.BytesIO) else _length_of(file.name, _state(file))
        with _container(file) as container:
            yield Track(container, length)
    except InputError:
        raise
    except (av.FFmpegError, ValueError) as error:
        raise InputError(unreadable) from error


def _container(file: BinaryIO) -> InputContainer:
    file.seek(0)
    return av.open(file, "r", container_options={"format_whitelist": DEMUXERS})


def _state(file: BinaryIO) -> tuple[int, ...]:
    stat = os.fstat(file.fileno())
    return stat.st_ino, stat.st_size, stat.st_mtime_ns


@lru_cache(REMEMBERED)
def _length_of(path: str, state: tuple[int, ...]) -> int:
    """Remembered while `state` stays the same, as a manifest may list thousands of parts of one long recording."""
    with Path(path).open("rb") as file:
        return _length(file)


def _length(file: BinaryIO) -> int:
    """In the stream's ticks, by its packets: the stated duration may be missing or, as in MP3, a guess."""
    with _container(file) as container:
        stream = next(iter(container.streams.audio), None)
        if not (stream and stream.codec_context and stream.codec_context.sample_rate):
            raise ValueError("no sound")
        ends = [packet.pts + (packet.duration or 0) for packet in container.demux(stream) if packet.pts is not None]
        end = max(ends, default=0)
        if len(ends) < stream.frames and end < (stream.duration or 0):  # a trimmed M4A also skips packets, but is whole
            raise ValueError("cut off")
        return end - (stream.start_time or 0)

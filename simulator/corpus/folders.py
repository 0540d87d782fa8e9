"""Writing a folder all or nothing, and filling it with clips."""

import io
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

import msgspec

from dialogue_manager.log import Seconds
from personas.files import InputError
from simulator.corpus.guards import confined

PARTIAL = ".duologue-partial-"
CLIPS_A_FOLDER = 1_000

Encoding = Literal["flac", "wav"]


def contents(folder: Path) -> list[Path]:
    """What a folder holds, apart from the leavings of a killed run."""
    return [path for path in folder.iterdir() if not path.name.startswith(PARTIAL)] if folder.is_dir() else []


def nearest_existing(path: Path) -> Path:
    """The path itself or, if it is yet to be made, the closest folder above it."""
    return next(each for each in (path, *path.resolve().parents) if each.exists())


@contextmanager
def replacing_folder(folder: Path) -> Iterator[Path]:
    """An empty folder whose contents take the place of `folder`'s only if the block ends without an error."""
    folder = folder.resolve()
    # A folder that exists is kept, as it may be a mount point or someone's working folder.
    scratch = Path(tempfile.mkdtemp(prefix=PARTIAL, dir=nearest_existing(folder)))
    new, old = scratch / "new", scratch / "old"
    try:
        new.mkdir()
        yield new
        if folder.exists():
            old.mkdir()
            for source, target in ((folder, old), (new, folder)):
                for path in contents(source):
                    path.rename(target / path.name)
        else:
            folder.parent.mkdir(parents=True, exist_ok=True)
            new.rename(folder)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


class Clip(msgspec.Struct, frozen=True):
    """Mono 16-bit sound, and the relative path it goes by."""

    path: str
    data: bytes
    samples: int
    rate: int  # Hz

    @property
    def seconds(self) -> Seconds:
        return self.samples / self.rate

    def save(self, folder: Path) -> Clip:
        (folder / self.path).parent.mkdir(parents=True, exist_ok=True)
        (folder / self.path).write_bytes(self.data)
        return self


class Clips:
    """Takes sound from files inside `root`: never a file's own bytes, nor its tags. Names are relative to `folder`."""

    def __init__(self, folder: Path, root: Path | None = None) -> None:
        self._folder, self._root = folder, root or folder
        self.count, self.seconds = 0, 0.0

    def take(
        self, name: str, place: str, encoding: Encoding = "flac", start: Seconds = 0, duration: Seconds | None = None
    ) -> Clip:
        import soundfile

        from recognition.audio import SAMPLE_RATE, quantise, read_audio

        if (path := confined(self._folder / name, self._root)) is None:
            raise InputError(
                f"{place}: the clip {name!r} is not a file inside {self._root.resolve()}; if you trust the paths, "
                "give a folder that holds the clips as --audio-root, or leave them out with --no-audio"
            )
        try:
            samples = read_audio(path, start, duration)
        except InputError as error:
            raise InputError(f"{place}: {error}") from error
        if not len(samples):
            raise InputError(f"{place}: the clip {name!r} is empty")
        pcm = (quantise(samples) * 2**15).astype("int16")
        soundfile.write(file := io.BytesIO(), pcm, SAMPLE_RATE, format=encoding)
        # Clips go by number: Hugging Face would take an id such as dev12 in a file's name for a split.
        relative = f"audio/{self.count // CLIPS_A_FOLDER:03}/{self.count:06}.{encoding}"
        clip = Clip(relative, file.getvalue(), len(samples), SAMPLE_RATE)
        self.count, self.seconds = self.count + 1, self.seconds + clip.seconds
        return clip

"""A shard: the dialogues that are played together, and written whole or not at all."""

import sys
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from personas.files import InputError
from simulator.collector import rare_collections
from simulator.corpus.inputs import differing, fingerprints
from simulator.corpus.settings import Settings

if TYPE_CHECKING:
    from simulator.selfplay import SelfPlay

SHARD_DIALOGUES = {"text": 1_000, "fast": 1_000, "speech": 25}
BUFFER = 1 << 20  # bytes
AUDIO = "audio"

Counts = Counter[str]  # of dialogues, turns, and dialogues by result

_one_at_a_time = threading.Lock()  # a cluster's worker may have several threads, and they would share one game


class Job(msgspec.Struct, frozen=True):
    """All that a worker must know. `inputs` are the fingerprints that it must find too."""

    settings: Settings
    inputs: tuple[tuple[str, str], ...]

    @classmethod
    def of(cls, settings: Settings) -> Job:
        return cls(settings, tuple(fingerprints(settings).items()))

    @property
    def size(self) -> int:
        return SHARD_DIALOGUES[self.settings.channel]

    def shards(self, n: int) -> list[range]:
        return [range(start, min(start + self.size, n)) for start in range(0, n, self.size)]

    def file_name(self, numbers: range) -> str:
        return f"dialogues-{numbers.start // self.size:05}.jsonl"


class _Outcome(msgspec.Struct, gc=False):
    result: str


class _Line(msgspec.Struct, gc=False):
    turns: list[msgspec.Raw]
    outcome: _Outcome


def play_shard(job: Job, numbers: range, scratch: Path) -> Counts:
    """Write the shard's file and clips into a folder that holds nothing else."""
    results, turns, line, encode = [], 0, bytearray(), msgspec.json.Encoder().encode_into
    with _one_at_a_time, (scratch / job.file_name(numbers)).open("wb", BUFFER) as file:
        game = game_for(job)
        with _one_thread() if job.settings.channel == "speech" else rare_collections():
            for dialogue in game.stream(numbers, scratch):
                encode(dialogue, line)
                line += b"\n"
                file.write(line)
                results.append(dialogue.outcome.result)
                turns += len(dialogue.turns)
    return Counter(results) + Counter(dialogues=len(results), turns=turns)


def count_shard(path: Path) -> Counts:
    """What `play_shard` returned for this file. A missing or damaged one counts for nothing."""
    try:
        lines = msgspec.json.Decoder(_Line).decode_lines(path.read_bytes())
    except FileNotFoundError, msgspec.DecodeError:
        return Counter()
    totals = Counter(dialogues=len(lines), turns=sum(len(line.turns) for line in lines))
    return Counter(line.outcome.result for line in lines) + totals


@lru_cache(maxsize=1)
def game_for(job: Job) -> SelfPlay:
    from simulator.selfplay import SelfPlay

    if changed := differing(dict(job.inputs), fingerprints(job.settings)):
        raise InputError(
            f"a worker lacks the {changed[0]} that the run began with; each needs the same files and paths"
        )
    return SelfPlay(job.settings)


@contextmanager
def _one_thread() -> Iterator[None]:
    """Torch's sums, and so Whisper's scores, depend on how many threads share them."""
    if (torch := sys.modules.get("torch")) is None:
        yield
        return
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)

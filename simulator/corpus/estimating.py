"""A dry run: the time and disk that a corpus would take, from a small real sample."""

import shutil
import tempfile
import time
from pathlib import Path
from typing import Any

import msgspec

from dialogue_manager.log import Seconds
from simulator.corpus.folders import nearest_existing
from simulator.corpus.shards import Job, game_for, play_shard
from simulator.corpus.store import Store
from simulator.corpus.workers import default_workers
from simulator.corpus.writing import planned

SAMPLE_DIALOGUES = {"text": 300, "fast": 100, "speech": 8}
WARM_UP_SHARE = 4  # a sample this many times smaller is played first, to fill the caches


class Estimate(msgspec.Struct, frozen=True):
    """For the `dialogues` that the folder still lacks, from `sampled` ones. Sizes are in bytes."""

    folder: Path
    dialogues: int
    sampled: int
    turns: int
    workers: int
    seconds: Seconds
    size: int
    free: int


def estimate(
    n: int, output: str | Path, *, workers: int | None = None, overwrite: bool = False, **options: Any
) -> Estimate:
    """What `simulate` would take with these arguments, if each worker has a core. The folder is not touched."""
    dialogues = sampled = most_workers = 0
    turns = seconds = size = 0.0
    stores = [
        (job, Store(folder, job, count, overwrite)) for folder, job, count in planned(n, output, workers, options)
    ]
    for job, store in stores:
        if not (left := sum(map(len, store.missing))):
            continue
        count = min(left, SAMPLE_DIALOGUES[job.settings.channel])
        team = min(workers or default_workers(job.settings, left), len(store.missing))
        loading, playing, sample_turns, sample_size = _sample(job, count)
        busiest = min(left, -(-len(store.missing) // team) * job.size)  # dialogues of the worker that has most
        seconds += loading + playing * busiest / count
        turns, size = turns + sample_turns * left / count, size + sample_size * left / count
        dialogues, sampled, most_workers = dialogues + left, sampled + count, max(most_workers, team)
    folder = Path(output)
    free = shutil.disk_usage(nearest_existing(folder)).free
    return Estimate(folder, dialogues, sampled, round(turns), most_workers, round(seconds, 1), round(size), free)


def _sample(job: Job, count: int) -> tuple[Seconds, Seconds, int, int]:
    """The time to get going and the time to play, with the turns and bytes written."""
    start = time.perf_counter()
    game_for(job).play(range(count, count + max(1, count // WARM_UP_SHARE)))
    ready = time.perf_counter()
    with tempfile.TemporaryDirectory(prefix="duologue-") as name:
        turns = play_shard(job, range(count), Path(name))["turns"]
        playing = time.perf_counter() - ready
        return ready - start, playing, turns, sum(path.stat().st_size for path in Path(name).rglob("*.*"))

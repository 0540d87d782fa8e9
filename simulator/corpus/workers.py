"""Playing shards in this process, or in several on this machine. Workers write only to scratch folders."""

import tempfile
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, wait
from itertools import islice
from pathlib import Path

from simulator.corpus.settings import Settings
from simulator.corpus.shards import SHARD_DIALOGUES, Counts, Job, play_shard
from simulator.processes import affordable, pool

Played = tuple[range, Path, Counts]  # a shard, the folder that holds it, and its counts

WORTH_A_WORKER = 2_000  # dialogues with acts passed directly, which take about twice a worker's start-up
SPEECH_WORKER_BYTES = 2 << 30


def default_workers(settings: Settings, dialogues: int) -> int:
    """One for each core, if there is the work and the memory. A plug-in may need all of a GPU, so it gets one."""
    if settings.plug_ins:
        return 1
    if settings.channel == "text" and not (settings.parse or settings.user_language):
        wanted = dialogues // WORTH_A_WORKER
    else:
        wanted = round(dialogues / SHARD_DIALOGUES[settings.channel] + 0.25)  # a sliver of a shard is not worth one
    return affordable(wanted, SPEECH_WORKER_BYTES if settings.channel == "speech" else 1)


def play_locally(job: Job, shards: Sequence[range], scratch: Path, workers: int) -> Iterator[Played]:
    """Each shard as it is finished. Closing the iterator stops the workers."""
    if (workers := min(workers, len(shards))) <= 1:
        yield from (_play(job, numbers, scratch) for numbers in shards)
        return
    with pool(workers) as executor:
        tasks = (executor.submit(_play, job, numbers, scratch) for numbers in shards)
        running = set(islice(tasks, 2 * workers))
        while running:
            finished, running = wait(running, return_when=FIRST_COMPLETED)
            for task in sorted(finished, key=lambda task: task.exception() is not None):
                yield task.result()
            running.update(islice(tasks, len(finished)))


def _play(job: Job, numbers: range, scratch: Path) -> Played:
    folder = Path(tempfile.mkdtemp(dir=scratch))
    return numbers, folder, play_shard(job, numbers, folder)

"""Writing a corpus folder, one shard at a time, from wherever an earlier run stopped."""

import errno
from collections import Counter
from collections.abc import Callable, Generator
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any, get_args

import msgspec

from personas.files import InputError, checked
from simulator.corpus.logs import read_description
from simulator.corpus.settings import Settings, Split
from simulator.corpus.shards import Counts, Job, game_for
from simulator.corpus.store import Store, claimed
from simulator.corpus.workers import Played, default_workers, play_locally
from simulator.days import day_of
from simulator.processes import check_workers

MAX_DIALOGUES = 10**9
ALL = "all"  # as a split: a folder of train, dev and test corpora
HELD_OUT_EVERY = 10  # dialogues, for one in dev and one in test
NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class Summary(msgspec.Struct, frozen=True):
    """What the folder holds. `results` counts the dialogues by outcome; `kept` of them were there already."""

    folder: Path
    dialogues: int
    turns: int
    results: dict[str, int]
    kept: int = 0


def simulate(
    n: int,
    output: str | Path,
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    overwrite: bool = False,
    progress: Callable[[int, int], object] | None = None,
    **options: Any,
) -> Summary:
    """Make the folder hold `n` dialogues of self-play. `options` are the fields of `Settings`.

    A corpus with the same settings is resumed or extended. With `split="all"`, the folder gets train, dev and test.
    `progress` is told the dialogues done and `n`: once at the start, then after each shard.
    """
    if scheduler and workers:
        raise InputError("give --workers or --scheduler, not both")
    parts = planned(n, output, workers, options)
    game_for.cache_clear()
    with ExitStack() as stack:
        stack.callback(game_for.cache_clear)
        scratches = [stack.enter_context(claimed(folder)) for folder, _, _ in parts]
        stores = [Store(folder, job, count, overwrite) for folder, job, count in parts]
        kept = _total(stores)["dialogues"]
        if progress:
            progress(kept, n)
        try:
            for (_, job, _), store, scratch in zip(parts, stores, scratches, strict=True):
                with closing(_played(job, store.missing, scratch, workers, scheduler)) as shards:
                    for shard in shards:
                        for each, place in zip(stores, scratches, strict=True):
                            each.begin(place)  # all at once, or a finished train could pass for the whole set
                        store.add(*shard)
                        if progress:
                            progress(_total(stores)["dialogues"], n)
                store.finish(scratch)
        except OSError as error:
            if error.errno not in NO_ROOM:
                raise
            raise InputError(f"{output}: {error.strerror}; make room{_way_on(stores, n)}") from error
        except InputError as error:
            raise InputError(f"{error}{_way_on(stores, n)}") from error
    counts = _total(stores)
    return Summary(Path(output), counts.pop("dialogues"), counts.pop("turns"), dict(sorted(counts.items())), kept)


def planned(n: int, output: str | Path, workers: int | None, options: dict[str, Any]) -> list[tuple[Path, Job, int]]:
    """Each corpus to write: its folder, its job and its number of dialogues."""
    if not 1 <= n <= MAX_DIALOGUES:
        raise InputError(f"n must be from 1 to {MAX_DIALOGUES:,}, not {n}")
    check_workers(workers)
    options = {name: str(value) if isinstance(value, Path) else value for name, value in options.items()}
    if options.get("today") is not None:
        options["today"] = day_of(options["today"])
    folder, splits = Path(output), get_args(Split)
    if options.get("split") != ALL:
        return [(folder, Job.of(checked(options, Settings, "settings")), n)]
    if n < len(splits):
        raise InputError(f"train, dev and test need an n of {len(splits)} or more, not {n}")
    if folder.is_file() or read_description(folder):
        raise InputError(f"{folder}: is a file or a single corpus; give another folder for train, dev and test")
    held = [max(1, (n + offset) // HELD_OUT_EVERY) for offset in (0, 1)]  # staggered, so train never shrinks as n grows
    return [
        (folder / split, Job.of(checked(options | {"split": split, "hold_out_dev": True}, Settings, "settings")), count)
        for split, count in zip(splits, (n - sum(held), *held), strict=True)
    ]


def _played(
    job: Job, shards: list[range], scratch: Path, workers: int | None, scheduler: str | None
) -> Generator[Played]:
    if shards and scheduler:
        from simulator.corpus.cluster import play_on_cluster

        yield from play_on_cluster(job, shards, scratch, scheduler)
    else:
        yield from play_locally(job, shards, scratch, workers or default_workers(job.settings, sum(map(len, shards))))


def _total(stores: list[Store]) -> Counts:
    return sum((store.counts for store in stores), Counter())


def _way_on(stores: list[Store], n: int) -> str:
    done = _total(stores)["dialogues"]
    return f"\n{done:,} of {n:,} dialogues are kept; run again, without --overwrite, to resume" if done else ""

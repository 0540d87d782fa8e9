"""Worker processes on this machine, each on one thread."""

import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future
from contextlib import contextmanager, suppress
from typing import Any

from personas.files import InputError

ORPHAN_CHECK = 0.5  # seconds
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
# loky restarts a worker that grows by this many bytes, with a warning. Whisper's caches outgrow its default of 300 MB.
ROOM_TO_GROW = {"LOKY_MAX_MEMORY_LEAK_SIZE": "2e9"}


_made: list[Callable[[Any], Any]] = []  # in a worker, the function that it applies


def affordable(wanted: int, bytes_each: int = 1) -> int:
    """At least one worker, and no more than there are cores and memory for."""
    if wanted <= 1:
        return 1
    import psutil
    from loky import cpu_count

    return max(1, min(wanted, int(cpu_count()), psutil.virtual_memory().total // bytes_each))


def check_workers(workers: int | None) -> None:
    if workers is not None and workers < 1:
        raise InputError(f"workers must be at least 1, not {workers}")


@contextmanager
def pool(workers: int) -> Iterator[Executor]:
    """Leaving it stops the workers at once."""
    from loky import ProcessPoolExecutor

    executor = ProcessPoolExecutor(workers, initializer=_serve, initargs=(os.getpid(),), env=ONE_THREAD | ROOM_TO_GROW)
    try:
        yield executor
    except BrokenExecutor as error:
        raise InputError("a worker was killed; if memory ran out, give fewer --workers") from error
    finally:
        executor.shutdown(kill_workers=True)


def mapped[T, R](make: Callable[[], Callable[[T], R]], items: Iterable[T], workers: int) -> Iterator[R]:
    """`map(make(), items)`, with `make` called once in each worker. Items are read only a little ahead."""
    with pool(workers) as executor:
        running: deque[Future[R]] = deque()
        for item in items:
            running.append(executor.submit(_apply, make, item))
            if len(running) > 2 * workers:
                yield running.popleft().result()
        for task in running:
            yield task.result()


def _apply(make: Callable[[], Callable[[Any], Any]], item: object) -> Any:
    if not _made:
        _made.append(make())
    return _made[0](item)


def _serve(parent: int) -> None:
    """A worker leaves Ctrl-C to its parent, and does not outlive it."""
    import psutil

    def watch() -> None:
        with suppress(psutil.NoSuchProcess):
            process = psutil.Process(parent)
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(ORPHAN_CHECK)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()

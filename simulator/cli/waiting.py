"""How long a corpus will take: beforehand, and while it is written."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from simulator.cli.printing import note

if TYPE_CHECKING:
    from simulator.corpus.estimating import Estimate

LOG_INTERVAL = 10.0  # seconds between lines, where stderr is no terminal


@contextmanager
def long_progress(label: str) -> Iterator[Callable[[int, int], None]]:
    """Gives a function of the count done and the total, to be called at the start too."""
    start = shown = time.monotonic()
    first: int | None = None
    terminal, width = sys.stderr.isatty(), 0

    def show(done: int, total: int) -> None:
        nonlocal start, shown, first, width
        now, line = time.monotonic(), f"{label}: {done:,} of {total:,}"
        if first is None:
            first, start = done, now
        elif done > first and now > start:
            rate = (done - first) / (now - start)
            line += f", {rate:,.{2 if rate < 10 else 0}f} a second, {duration((total - done) / rate)} left"
        if terminal:
            print(f"\r{line:{width}}", end="", file=sys.stderr, flush=True)
            width = len(line)
        elif done > first and now - shown >= LOG_INTERVAL:
            note(line)
            shown = now

    try:
        yield show
    except KeyboardInterrupt:
        note("\nStopped. Run again, without --overwrite, to resume.")
        raise
    finally:
        if width:
            print(f"\r{'':{width}}\r", end="", file=sys.stderr, flush=True)


def estimated(estimate: Estimate) -> str:
    if not estimate.dialogues:
        return f"{estimate.folder}: is complete already"
    workers = "1 worker" if estimate.workers == 1 else f"{estimate.workers} workers"
    short = "; that is not enough" if estimate.size > estimate.free else ""
    return (
        f"{estimate.folder}: {estimate.dialogues:,} dialogues to write, judged by a sample of {estimate.sampled:,}\n"
        f"time: about {duration(estimate.seconds)} with {workers}, for about {estimate.turns:,} turns\n"
        f"disk: about {estimate.size / 1e6:,.1f} MB, of {estimate.free / 1e6:,.0f} MB free{short}"
    )


def duration(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    return f"{hours:,} h {minutes} min" if hours else f"{minutes} min {rest} s" if minutes else f"{rest} s"

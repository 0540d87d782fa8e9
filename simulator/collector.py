"""Keeping Python's garbage collector out of the way of long jobs."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

YOUNG_OBJECTS = 200_000  # made between two collections; Python's own number is 700 or 2,000


@contextmanager
def rare_collections() -> Iterator[None]:
    """Models and logs are many small objects that live long, and searching them for cycles takes a fifth of a job."""
    thresholds = gc.get_threshold()
    gc.set_threshold(YOUNG_OBJECTS)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)

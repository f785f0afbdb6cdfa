"""Tunes Python's garbage collector, in the processes that are ours alone."""

import gc

_NEW_OBJECTS = 50_000


def collect_seldom() -> None:
    """A run keeps millions of small objects, and by default a tenth of its time goes to them."""
    gc.set_threshold(_NEW_OBJECTS)

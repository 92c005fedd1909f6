"""Cuts what it costs to free memory."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_REUSED_BYTES = 16 << 20


@contextmanager
def no_collection() -> Iterator[None]:
    """Reading makes many objects and no cycles, so collecting garbage meanwhile only costs time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def keep_freed_memory() -> None:
    """Has the C library reuse large blocks, and not hand each back to the system and fault it in again.

    glibc does so up to the size of the largest block that it has seen freed. This one is never touched.
    """
    bytes(_REUSED_BYTES)

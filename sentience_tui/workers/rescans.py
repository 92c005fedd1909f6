"""Says when the board should go through all history again, for the sessions that no hook reports."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from sentience_engine.system import paths
from sentience_engine.system.hashing import file_stamp

LEAST_SECONDS = 30  # unless a record has come or gone
MOST_SECONDS = 300
REST_FACTOR = 200  # so rescans take half a percent of a core, however long the history is
REST_FACTOR_AFTER_NEWS = 30


class Rescans:
    def __init__(self) -> None:
        self._ended = time.monotonic()
        self._cost = 0.0
        self._records = file_stamp(paths.records_folder())

    @contextmanager
    def running(self) -> Iterator[None]:
        self._records = file_stamp(paths.records_folder())
        started = time.thread_time()
        try:
            yield
        finally:
            self._cost = time.thread_time() - started
            self._ended = time.monotonic()

    def is_due(self) -> bool:
        rest = max(self._cost * REST_FACTOR, LEAST_SECONDS)
        if file_stamp(paths.records_folder()) != self._records:
            rest = self._cost * REST_FACTOR_AFTER_NEWS
        return time.monotonic() - self._ended > min(rest, MOST_SECONDS)

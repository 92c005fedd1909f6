"""Lets a thread that reads stand aside for the screen, as only one of them can run at a time."""

import time
from asyncio import AbstractEventLoop
from contextlib import suppress
from threading import Event

QUIET_AFTER_KEY_SECONDS = 0.05
LONGEST_WAIT_SECONDS = 0.25


class Pace:
    def __init__(self) -> None:
        self.loop: AbstractEventLoop | None = None  # the screen's
        self.last_key = 0.0

    def note_key(self) -> None:
        self.last_key = time.monotonic()

    @property
    def since_key(self) -> float:
        return time.monotonic() - self.last_key

    def give_way(self) -> None:
        """Returns once the last key is answered and the screen has finished what it was drawing."""
        deadline = time.monotonic() + LONGEST_WAIT_SECONDS  # or a held key would stop the reading
        while (left := QUIET_AFTER_KEY_SECONDS - self.since_key) > 0 and time.monotonic() < deadline:
            time.sleep(left)
        if self.loop:
            with suppress(RuntimeError):  # the app has closed
                self.loop.call_soon_threadsafe((is_free := Event()).set)
                is_free.wait(LONGEST_WAIT_SECONDS)

"""Runs work in a process that outlives this one, so that whoever waits for us does not wait for it."""

from __future__ import annotations

import os
from _signal import SIG_DFL, SIGTERM, signal  # `signal` would load `enum` too

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_NICENESS = 5


def run_detached(work: Callable[[], object], is_urgent: bool = False) -> None:
    """Forks, and does the work in the child. Only for a process that has no threads, and ends soon after."""
    if os.fork():
        return
    try:
        os.setsid()
        signal(SIGTERM, SIG_DFL)  # a hook may have been started with it ignored
        nowhere = os.open(os.devnull, os.O_RDWR)
        for stream in (0, 1, 2):
            os.dup2(nowhere, stream)
        os.closerange(3, 256)
        if not is_urgent:
            os.nice(_NICENESS)
        work()
    finally:
        os._exit(0)

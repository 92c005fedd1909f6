"""Lets a command start the sweep: with no hook anywhere, commands are all that ever runs."""

import os

from sentience_engine.archive import schedule
from sentience_engine.system import paths
from sentience_engine.system.detach import run_detached


def sweep_if_due() -> None:
    """For a process that is about to end."""
    if schedule.keeps_every_project() and schedule.is_sweep_due() and os.access(paths.home(), os.W_OK):
        run_detached(_sweep)


def _sweep() -> None:
    from sentience_engine.history.upkeep import sweep

    sweep()

"""Where things are kept. Paths are strings here because the hook cannot afford to import pathlib."""

from __future__ import annotations

import os
from functools import lru_cache


def home(*parts: str) -> str:
    """A path under Sentience's own folder."""
    own = os.environ.get("SENTIENCE_HOME")
    folder = _absolute(own) if own else _usual_home(os.environ.get("HOME"))
    return os.path.join(folder, *parts)


def shared_record() -> str | None:
    """The one file that takes every session, if the user asked for that."""
    sink = os.environ.get("SENTIENCE_CLAUDE_CODE_SINK_PATH", "")
    return _absolute(sink) if sink.endswith(".jsonl") else None


def records_folder() -> str:
    if shared := shared_record():
        return os.path.dirname(shared)
    return _absolute(os.environ.get("SENTIENCE_CLAUDE_CODE_SINK_PATH") or home("traces", "claude-code"))


def running_folder() -> str:
    """Holds a marker for each session that has not ended."""
    return home("state", "running")


def spool_folder() -> str:
    """Holds a folder for each session whose events are waiting for its record."""
    return home("spool")


@lru_cache(1)
def _usual_home(_: str | None) -> str:
    """Worked out once for each value of HOME, as every session asks a few dozen times."""
    return _absolute("~/.sentience")


def _absolute(path: str) -> str:
    return os.path.abspath(os.path.expanduser(path))

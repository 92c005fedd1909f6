"""Where things are kept. Paths are strings here because the hook cannot afford to import pathlib."""

from __future__ import annotations

import os
from functools import lru_cache


def home(*parts: str) -> str:
    """A path under Sentience's own folder."""
    return os.path.join(_own_folder(os.environ.get("SENTIENCE_HOME"), os.environ.get("HOME")), *parts)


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
def _own_folder(chosen: str | None, _users_home: str | None) -> str:
    """Worked out again only if a variable has changed, as every hook and session asks dozens of times."""
    return _absolute(chosen or "~/.sentience")


def _absolute(path: str) -> str:
    return os.path.abspath(os.path.expanduser(path))

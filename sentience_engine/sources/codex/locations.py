"""Finds Codex's rollouts, and puts each subagent's with the session that started it."""

from __future__ import annotations

import os
import re
import time
from glob import escape, glob

from sentience_engine.sources.codex.own_files import codex_home
from sentience_engine.sources.codex.rollout_file import Rollout, identify
from sentience_engine.sources.interface import Discovery
from sentience_engine.sources.log_files import families, files_in

_LOG_FOLDERS = ("sessions", "archived_sessions")
_IN_A_HOME = re.compile(r"(.*)/(?:sessions/\d{4}/\d\d/\d\d|archived_sessions)/rollout-[^/]*")
_DAY = 24 * 3600


def sessions_in(place: str, found: Discovery) -> list[list[Rollout]]:
    """The rollouts of each session, its main thread's first."""
    if os.path.isfile(place):
        return _session_of(place, found)
    folders = [place]
    if place == codex_home():
        folders = [codex_home(name) for name in _LOG_FOLDERS]
    return _grouped([path for folder in folders for path in files_in(folder, found)], found)


def _session_of(path: str, found: Discovery) -> list[list[Rollout]]:
    rollout = identify(path, found)
    if not rollout:
        return []
    sessions = _grouped([path, *_possible_relatives(rollout)], Discovery())
    return [session for session in sessions if any(each.id == rollout.id for each in session)]


def _possible_relatives(rollout: Rollout) -> list[str]:
    at_home = _IN_A_HOME.fullmatch(rollout.path)
    if not at_home:
        return glob(os.path.join(escape(os.path.dirname(rollout.path)), "rollout-*"))
    # A subagent starts while its parent runs, and names begin with the local time of the start.
    first = "" if rollout.parent else os.path.basename(rollout.path)[: len("rollout-2026-01-31")]
    last = time.strftime("rollout-%Y-%m-%d~", time.gmtime(os.path.getmtime(rollout.path) + 2 * _DAY))
    home = escape(at_home[1])
    paths = glob(f"{home}/sessions/*/*/*/rollout-*") + glob(f"{home}/archived_sessions/rollout-*")
    return [path for path in paths if rollout.parent or first <= os.path.basename(path) <= last]


def _grouped(paths: list[str], found: Discovery) -> list[list[Rollout]]:
    threads: dict[str, Rollout] = {}
    for path in paths:
        rollout = identify(path, found)
        if rollout and (rollout.id not in threads or _is_fuller(path, threads[rollout.id].path)):
            threads[rollout.id] = rollout
    parents = {each.id: each.parent if each.parent in threads else each.root for each in threads.values()}
    return [[threads[each] for each in family] for family in families(parents).values()]


def _is_fuller(path: str, other_copy: str) -> bool:
    return os.path.getsize(path) > os.path.getsize(other_copy)

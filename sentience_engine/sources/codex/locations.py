"""Finds Codex's rollouts, and puts each subagent's with the session that started it."""

from __future__ import annotations

import os
import re
import time
from functools import lru_cache
from glob import escape, glob

from sentience_engine.sources.codex.own_files import codex_home
from sentience_engine.sources.codex.rollout_file import Rollout, identify
from sentience_engine.sources.interface import Discovery
from sentience_engine.sources.log_files import families, files_in
from sentience_engine.system.hashing import file_stamp

_LOG_FOLDERS = ("sessions", "archived_sessions")
_IN_A_HOME = re.compile(r"(.*)/(?:sessions/\d{4}/\d\d/\d\d|archived_sessions)/rollout-[^/]*")
_LOOK_AGAIN_SECONDS = 5


def sessions_in(place: str, found: Discovery) -> list[list[Rollout]]:
    """The rollouts of each session, its main thread's first."""
    if os.path.isfile(place):
        return _session_of(place, found)
    folders = [place]
    if place == codex_home():
        folders = [codex_home(name) for name in _LOG_FOLDERS]
    return _grouped([path for folder in folders for path in files_in(folder, found)], found)


def rollout_near(path: str, thread_id: str) -> str | None:
    """Another thread's rollout, going by its name."""
    patterns = [f"{folder}/rollout-*-{escape(thread_id)}.jsonl*" for folder in _folders_around(path)]
    return next((found for pattern in patterns for found in glob(pattern) if os.path.isfile(found)), None)


def _session_of(path: str, found: Discovery) -> list[list[Rollout]]:
    """Only its first line says whose subagent a rollout is, so all that lie around this one are looked at."""
    rollout = identify(path, found)
    if not rollout:
        return []
    growing = os.path.dirname(path)
    at_home = _IN_A_HOME.fullmatch(path)
    if at_home:
        growing = at_home[1] + time.strftime("/sessions/%Y/%m/%d")
    stamp = file_stamp(growing), time.monotonic() // _LOOK_AGAIN_SECONDS
    relatives = _sessions_by_thread(_folders_around(path), stamp).get(rollout.id, [])
    return _grouped([path, *(each.path for each in relatives)], Discovery())


def _folders_around(path: str) -> tuple[str, ...]:
    """Patterns for the folders where a rollout's relatives may be."""
    at_home = _IN_A_HOME.fullmatch(path)
    if at_home:
        return f"{escape(at_home[1])}/sessions/*/*/*", f"{escape(at_home[1])}/archived_sessions"
    return (escape(os.path.dirname(path)),)


@lru_cache(4)
def _sessions_by_thread(folders: tuple[str, ...], stamp: object) -> dict[str, list[Rollout]]:
    """Kept while `stamp` holds, or each of a thousand sessions would look at all the others."""
    paths = [path for folder in folders for path in glob(f"{folder}/rollout-*") if os.path.isfile(path)]
    return {rollout.id: session for session in _grouped(paths, Discovery()) for rollout in session}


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
